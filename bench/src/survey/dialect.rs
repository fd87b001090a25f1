//! The reads of OpenStatus's dialect: tools from their list, and methods from their definitions.

use std::fs;

use anyhow::{Context, Result};
use belfry_tour::Caller;
use regex::Regex;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

const DEFINITIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/openstatus/proto");

/// Each with its name.
pub async fn reads(caller: &Caller) -> Result<Vec<(String, RequestBuilder)>> {
    let post = |path: &str, body: Value| {
        let request = caller.client.post(format!("{}/openstatus/{path}", caller.url));
        request.header("x-openstatus-key", &caller.token).json(&body)
    };
    let mcp = |method, params: Value| {
        post("mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    };
    let check =
        caller.get("list_heartbeats", json!({ "id": 1 })).await["data"][0]["id"].to_string();

    let mut reads = Vec::new();
    let list: Value = mcp("tools/list", json!({})).send().await?.json().await?;
    let tools = list["result"]["tools"].as_array().context("a list of tools")?;
    for tool in tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true) {
        let required = tool["inputSchema"]["required"].as_array().into_iter().flatten();
        let id = |name| (name, if name == "logId" { json!(check) } else { json!(1) });
        let arguments: Value = required.filter_map(Value::as_str).map(id).collect();
        let name = tool["name"].as_str().unwrap_or_default();
        reads.push((
            name.into(),
            mcp("tools/call", json!({ "name": name, "arguments": arguments })),
        ));
    }

    let service = Regex::new(r"(?ms)^package ([\w.]+);.*?^service (\w+)")?;
    let request = Regex::new(r"(?s)message ((?:Get|List)\w+)Request \{(.*?)\}")?;
    let id = Regex::new(r"string (id|page_id|log_id) =")?;
    for file in fs::read_dir(DEFINITIONS)? {
        let text = fs::read_to_string(file?.path())?;
        let (_, [package, service]) = service.captures(&text).context("a service")?.extract();
        for (_, [method, fields]) in request.captures_iter(&text).map(|it| it.extract()) {
            let names = id.captures_iter(fields).map(|it| it.extract().1);
            let ids =
                names.map(|[name]| (name, if name == "log_id" { check.as_str() } else { "1" }));
            reads.push((
                method.into(),
                post(&format!("rpc/{package}.{service}/{method}"), ids.collect()),
            ));
        }
    }
    Ok(reads)
}
