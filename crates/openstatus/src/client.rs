//! The three ways of calling OpenStatus, with each failure sorted by whether the call may have had
//! an effect. Its MCP server keeps no session, so a tool call is one request with no handshake.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use belfry_domain::check::Outcome;
use belfry_domain::id::PageId;
use belfry_domain::secret::scrub;
use belfry_domain::text::shorten;
use belfry_domain::{Cause, Secret};
use belfry_net::{Chooser, Clock, Network, Outbound, Reply};
use belfry_responder::platform::PlatformError::{self, NotDone, Unanswered, Uncertain};
use futures_util::{StreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sse_stream::SseStream;
use url::Url;

use crate::wire::{List, Maintenance, WhoAmI};

pub(crate) const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_ERROR: usize = 300;
/// A list with more pages than this is refused rather than read in part.
const MOST_PAGES: u32 = 200;

#[derive(Clone)]
pub struct Client {
    root: String,
    key: HeaderValue,
    http: Outbound,
    pub(crate) clock: Clock,
    /// Each page's as last read, so that a read that fails ends no maintenance.
    pub(crate) maintenances: Arc<Mutex<HashMap<PageId, Vec<Maintenance>>>>,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidSetting {
    #[error("OPENSTATUS_API_URL must be an http or https URL, such as https://api.openstatus.dev")]
    Url,
    #[error("OPENSTATUS_API_KEY holds characters that cannot be sent in a header")]
    Key,
}

/// What OpenStatus makes of the key.
#[derive(Debug, PartialEq, Eq)]
pub enum Credentials {
    Rejected,
    Accepted { workspace: String, can_write: bool },
}

impl Client {
    /// `url` is the API's root. It may end in `/rpc`, as OpenStatus's SDK wants the same variable to.
    pub fn new(
        url: &str,
        key: &Secret,
        network: &Network,
        clock: Clock,
    ) -> Result<Self, InvalidSetting> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.filter(|url| url.query().or(url.fragment()).is_none());
        let url = url.ok_or(InvalidSetting::Url)?;
        let root = url.as_str().trim_end_matches('/').trim_end_matches("/rpc").to_owned();
        let mut key =
            HeaderValue::from_str(key.expose().trim()).map_err(|_| InvalidSetting::Key)?;
        key.set_sensitive(true);
        let http = network.http(Chooser::Operator).clone();
        Ok(Self { root, key, http, clock, maintenances: Arc::default() })
    }

    pub async fn credentials(&self) -> Result<Credentials, PlatformError> {
        let reply = self.send(self.http.get(&format!("{}/v1/whoami", self.root))).await?;
        if reply.status == StatusCode::UNAUTHORIZED {
            return Ok(Credentials::Rejected);
        }
        let WhoAmI { slug, actor } = read("whoami", json_of(&self.successful(reply)?.body))?;
        let can_write = actor.scopes.is_empty() || actor.scopes.iter().any(|it| it == "write");
        Ok(Credentials::Accepted { workspace: slug, can_write })
    }

    /// Calls an MCP tool. A failed tool answers with HTTP 200 and `isError`.
    pub(crate) async fn tool<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: Value,
    ) -> Result<T, PlatformError> {
        let mut result =
            self.mcp("tools/call", json!({ "name": name, "arguments": arguments })).await?;
        if result["isError"] == true {
            let text = result["content"][0]["text"].as_str().unwrap_or("no reason given");
            // A tool's own failure can come after its write; the protocol's come before the tool.
            let failure = if text.starts_with("MCP error -3260") { NotDone } else { Uncertain };
            return Err(failure(format!("OpenStatus refused {name}: {}", self.quote(text))));
        }
        read(name, result.get_mut("structuredContent").map(Value::take).unwrap_or_default())
    }

    /// Every item of a list, whether or not it comes in pages.
    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        name: &str,
        mut arguments: Value,
    ) -> Result<Vec<T>, PlatformError> {
        let mut items = Vec::new();
        for page in 1..=MOST_PAGES {
            let list: List<T> = self.tool(name, arguments.clone()).await?;
            items.extend(list.items);
            if list.pagination.is_none_or(|pagination| pagination.total_pages <= page) {
                return Ok(items);
            }
            arguments["page"] = (page + 1).into();
        }
        Err(NotDone(format!("OpenStatus's {name} has more than {MOST_PAGES} pages")))
    }

    pub(crate) async fn mcp(&self, method: &str, params: Value) -> Result<Value, PlatformError> {
        let request = (self.http.post(&format!("{}/mcp", self.root)))
            .header(ACCEPT, "application/json, text/event-stream")
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut answer = answer_in(self.successful(self.send(request).await?)?).await;
        match answer.get_mut("result") {
            Some(result) if result.is_object() => Ok(result.take()),
            _ => {
                let error = self.quote(&answer["error"].to_string());
                Err(Uncertain(format!("OpenStatus gave no result for {method} (error: {error})")))
            }
        }
    }

    /// Calls a Connect RPC method. `None` if what it asks for does not exist.
    pub(crate) async fn rpc<T: DeserializeOwned>(
        &self,
        method: &str,
        request: Value,
    ) -> Result<Option<T>, PlatformError> {
        let post = self.http.post(&format!("{}/rpc/{method}", self.root));
        let reply = self.send(post.header("connect-protocol-version", "1").json(&request)).await?;
        let body = json_of(&reply.body);
        if body["code"] == "not_found" {
            return Ok(None);
        }
        self.successful(reply).and_then(|_| read(method, body))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Reply, PlatformError> {
        let request = request.header("x-openstatus-key", self.key.clone()).timeout(CALL_TIMEOUT);
        self.http.send(request).await.map_err(|failure| {
            let message = format!("cannot reach OpenStatus: {failure}");
            match failure.outcome {
                Outcome::Failed(Cause::ResponseTimeout) => Unanswered(message),
                Outcome::Failed(Cause::ConnectionReset | Cause::ProtocolError) => {
                    Uncertain(message)
                }
                _ => NotDone(message),
            }
        })
    }

    fn successful(&self, reply: Reply) -> Result<Reply, PlatformError> {
        let answered = format!("OpenStatus answered {}", reply.status);
        match reply.status {
            status if status.is_success() && reply.is_whole => Ok(reply),
            status if status.is_success() => {
                Err(Unanswered("OpenStatus's reply was cut short, or is over 1 MiB".into()))
            }
            StatusCode::UNAUTHORIZED => {
                Err(NotDone(format!("{answered}; check OPENSTATUS_API_KEY")))
            }
            StatusCode::GATEWAY_TIMEOUT => Err(Unanswered(answered)),
            status if status.is_server_error() => Err(Uncertain(answered)),
            _ => Err(NotDone(format!("{answered}: {}", self.quote(&reply.text())))),
        }
    }

    /// OpenStatus's text, fit for a log.
    fn quote(&self, text: &str) -> String {
        let key = String::from_utf8_lossy(self.key.as_bytes()).into_owned();
        shorten(&scrub(text, &[key]), LONGEST_ERROR).into_owned()
    }
}

/// The JSON-RPC answer in a reply, which is either plain JSON or a stream of events.
async fn answer_in(reply: Reply) -> Value {
    let content_type = reply.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
    if !content_type.is_some_and(|it| it.starts_with(b"text/event-stream")) {
        return json_of(&reply.body);
    }
    let events = SseStream::from_bytes_stream(stream::iter([Ok::<_, Infallible>(reply.body)]));
    let events: Vec<_> = events.collect().await;
    let messages = events.into_iter().filter_map(|event| event.ok()?.data);
    messages.map(|data| json_of(data.as_bytes())).find(|it| it["id"] == 1).unwrap_or_default()
}

fn json_of(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_default()
}

fn read<T: DeserializeOwned>(call: &str, value: Value) -> Result<T, PlatformError> {
    belfry_domain::problem::parse(value).map_err(|problems| {
        Uncertain(format!("cannot read OpenStatus's reply to {call}: {problems}"))
    })
}
