//! OpenStatus's dialect: tools from their list, and methods from their definitions.

use std::fs;

use anyhow::{Context, Result};
use belfry_tour::Caller;
use regex::Regex;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

const DEFINITIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/openstatus/proto");

/// A tool or a method.
pub struct Call {
    pub name: String,
    pub is_read: bool,
    /// A method's, with its package.
    service: Option<String>,
    /// The ids that it needs as a read.
    ids: Vec<String>,
}

impl Call {
    pub fn request(&self, caller: &Caller, input: &Value) -> RequestBuilder {
        match &self.service {
            Some(service) => post(caller, &format!("rpc/{service}/{}", self.name), input),
            None => mcp(caller, "tools/call", json!({ "name": self.name, "arguments": input })),
        }
    }
}

pub async fn calls(caller: &Caller) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    let list: Value = mcp(caller, "tools/list", json!({})).send().await?.json().await?;
    for tool in list["result"]["tools"].as_array().context("a list of tools")? {
        calls.push(Call {
            name: tool["name"].as_str().unwrap_or_default().into(),
            is_read: tool["annotations"]["readOnlyHint"] == true,
            service: None,
            ids: serde_json::from_value(tool["inputSchema"]["required"].clone())
                .unwrap_or_default(),
        });
    }

    let service = Regex::new(r"(?ms)^package ([\w.]+);.*?^service (\w+)")?;
    let request = Regex::new(r"(?s)message (\w+)Request \{(.*?)\}")?;
    let id = Regex::new(r"string (id|page_id|log_id) =")?;
    for file in fs::read_dir(DEFINITIONS)? {
        let text = fs::read_to_string(file?.path())?;
        let (_, [package, service]) = service.captures(&text).context("a service")?.extract();
        for (_, [name, fields]) in request.captures_iter(&text).map(|it| it.extract()) {
            calls.push(Call {
                name: name.into(),
                is_read: ["Get", "List", "Check"].iter().any(|verb| name.starts_with(verb)),
                service: Some(format!("{package}.{service}")),
                ids: id.captures_iter(fields).map(|it| it[1].to_owned()).collect(),
            });
        }
    }
    Ok(calls)
}

/// Each with its name, and about the first of everything.
pub async fn reads(caller: &Caller) -> Result<Vec<(String, RequestBuilder)>> {
    let check =
        caller.get("list_heartbeats", json!({ "id": 1 })).await["data"][0]["id"].to_string();
    let read = |call: Call| {
        let id = |name: &String| match (name.as_str(), &call.service) {
            ("logId" | "log_id", _) => json!(check),
            (_, Some(_)) => json!("1"),
            (_, None) => json!(1),
        };
        let request = call.request(caller, &call.ids.iter().map(|it| (it, id(it))).collect());
        (call.name, request)
    };
    Ok(calls(caller).await?.into_iter().filter(|call| call.is_read).map(read).collect())
}

fn mcp(caller: &Caller, method: &str, params: Value) -> RequestBuilder {
    post(caller, "mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

fn post(caller: &Caller, path: &str, body: &Value) -> RequestBuilder {
    let request = caller.client.post(format!("{}/openstatus/{path}", caller.url));
    request.header("x-openstatus-key", &caller.token).json(body)
}
