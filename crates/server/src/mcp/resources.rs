//! Resources: the API reference, and each monitor, masked.

use belfry_domain::id::MonitorId;
use belfry_ops::monitors::{GetMonitor, ListMonitors};
use belfry_ops::{Actor, Error, Limit, Ops};
use serde_json::{Map, Value, json};

use super::message::{Fault, INVALID_PARAMS};
use super::revision::Era;
use crate::describe::REFERENCE;

const API_REFERENCE: &str = "belfry://api-reference";
const MONITOR: &str = "belfry://monitor/";
const MARKDOWN: &str = "text/markdown";
const JSON: &str = "application/json";

/// The template reaches the rest.
const MONITORS_LISTED: u32 = 100;

pub async fn list(ops: &Ops, actor: &Actor) -> Result<Value, Fault> {
    let first = ListMonitors { limit: Limit(MONITORS_LISTED), ..ListMonitors::default() };
    let monitors = ops.query(actor, first).await?.data.into_iter().map(|monitor| {
        let (uri, name) = (format!("{MONITOR}{}", monitor.id), format!("monitor-{}", monitor.id));
        json!({ "uri": uri, "name": name, "title": monitor.name, "mimeType": JSON })
    });
    let reference = json!({ "uri": API_REFERENCE, "name": "api-reference", "title": "API reference", "mimeType": MARKDOWN });
    Ok(json!({ "resources": Value::from_iter([reference].into_iter().chain(monitors)) }))
}

pub fn templates() -> Value {
    json!({ "resourceTemplates": [{
        "uriTemplate": format!("{MONITOR}{{id}}"),
        "name": "monitor",
        "title": "A monitor's settings and status",
        "mimeType": JSON,
    }] })
}

pub async fn read(
    ops: &Ops,
    actor: &Actor,
    era: Era,
    params: &Map<String, Value>,
) -> Result<Value, Fault> {
    let uri = params.get("uri").and_then(Value::as_str);
    let uri = uri.ok_or_else(|| Fault::new(INVALID_PARAMS, "`uri` is required"))?;
    let not_found = || {
        let code = if era == Era::Modern { INVALID_PARAMS } else { -32002 };
        Fault::new(code, format!("there is no resource {uri}")).with_data(json!({ "uri": uri }))
    };
    let (media_type, text) = if uri == API_REFERENCE {
        (MARKDOWN, REFERENCE.clone())
    } else {
        let id = uri.strip_prefix(MONITOR).and_then(|id| id.parse().ok()).ok_or_else(not_found)?;
        match ops.query(actor, GetMonitor { id: MonitorId(id) }).await {
            Err(Error::NotFound(_)) => return Err(not_found()),
            monitor => (JSON, json!(monitor?).to_string()),
        }
    };
    Ok(json!({ "contents": [{ "uri": uri, "mimeType": media_type, "text": text }] }))
}
