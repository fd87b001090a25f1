//! Calling an operation as its line in the catalogue says.

use belfry_domain::access::Door;
use belfry_domain::word::Word;
use belfry_ops::{Body, Entry};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

/// The text of a reply, or of a refusal.
pub type Outcome = Result<String, String>;

pub struct Caller {
    pub client: Client,
    /// Without a closing slash.
    pub url: String,
    pub token: String,
}

impl Caller {
    pub fn new(url: &str, token: String) -> Self {
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Self { client: client.build().unwrap(), url: url.into(), token }
    }

    /// Through `door` if that leads to it, and otherwise through the one that does.
    pub fn request(&self, entry: &Entry, door: Door, input: &Value) -> RequestBuilder {
        let about = entry.about;
        let Some(route) = about.route.filter(|_| door != Door::Mcp || about.tool.is_none()) else {
            return self.mcp("tools/call", json!({ "name": about.name, "arguments": input }));
        };
        let fill = |path: String, (name, id): (&String, &Value)| {
            let id = id.as_str().map_or_else(|| id.to_string(), Into::into);
            path.replace(&format!("{{{name}}}"), &id)
        };
        let path = input.as_object().unwrap().iter().fold(route.path.to_owned(), fill);
        let method = route.method.as_str().parse().unwrap();
        let request = self.client.request(method, format!("{}/api/v1{path}", self.url));
        let request = request.bearer_auth(&self.token);
        match route.body {
            Body::None => request.query(input),
            Body::Fields => request.json(input),
            Body::Field(name) => request.json(&input[name]),
            Body::Text(name) => {
                let mut others = input.as_object().unwrap().clone();
                let text = others.swap_remove(name).unwrap();
                request.query(&others).body(text.as_str().unwrap().to_owned())
            }
        }
    }

    pub fn mcp(&self, method: &str, params: Value) -> RequestBuilder {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.client.post(format!("{}/mcp", self.url)).bearer_auth(&self.token).json(&call)
    }

    /// The output of an operation, which must succeed.
    pub async fn get(&self, name: &str, input: Value) -> Value {
        let reply = send(self.request(crate::operation(name), Door::Rest, &input)).await;
        serde_json::from_str(&reply.expect(name)).unwrap_or_default()
    }
}

/// Of an MCP tool it gives the text that REST would.
pub async fn send(request: RequestBuilder) -> Outcome {
    let response = request.send().await.map_err(|error| error.to_string())?;
    let (status, is_mcp) = (response.status(), response.url().path().ends_with("/mcp"));
    let text = response.text().await.map_err(|error| error.to_string())?;
    if !status.is_success() {
        return Err(format!("{status}: {text}"));
    }
    if !is_mcp {
        return Ok(text);
    }
    let result = serde_json::from_str::<Value>(&text).unwrap_or_default()["result"].take();
    if result.is_null() || result["isError"] == true {
        return Err(text);
    }
    Ok(result["content"][0]["text"].as_str().map_or(text, Into::into))
}
