//! Which revision of the protocol a request speaks.
//!
//! The four legacy ones open with a handshake. The modern one has none: each request names its
//! version, and repeats its method and name in headers that must agree with the body.

use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::message::{Call, Fault, INVALID_PARAMS};

pub const MODERN: &str = "2026-07-28";
/// Newest first.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const VERSION_HEADER: &str = "MCP-Protocol-Version";
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Legacy,
    Modern,
}

impl Era {
    pub fn of(call: &Call, headers: &HeaderMap) -> Result<Self, Fault> {
        let meta = call.params.get("_meta").unwrap_or(&Value::Null);
        let version = meta[VERSION].as_str();
        if version.is_none() && header(headers, VERSION_HEADER).is_none_or(|it| it != MODERN) {
            return check_header(headers).map(|()| Self::Legacy);
        }
        let Some(version) = version.filter(|_| meta[CAPABILITIES].is_object()) else {
            let reason = format!("`params._meta` needs {VERSION} and {CAPABILITIES}");
            return Err(Fault::new(INVALID_PARAMS, reason).bad_request());
        };

        agree(headers, VERSION_HEADER, version)?;
        if version != MODERN {
            let data = json!({ "supported": supported(), "requested": version });
            return Err(Fault::new(-32022, "unsupported protocol version")
                .with_data(data)
                .bad_request());
        }
        agree(headers, "Mcp-Method", &call.method)?;
        let named_by = match call.method.as_str() {
            "tools/call" => call.params.get("name"),
            "resources/read" => call.params.get("uri"),
            _ => None,
        };
        named_by.and_then(Value::as_str).map_or(Ok(()), |name| agree(headers, "Mcp-Name", name))?;
        Ok(Self::Modern)
    }

    /// What every result carries in this era.
    pub fn members(self) -> Option<&'static Value> {
        static MODERN_MEMBERS: LazyLock<Value> = LazyLock::new(
            || json!({ "resultType": "complete", "_meta": { "io.modelcontextprotocol/serverInfo": server() } }),
        );
        (self == Self::Modern).then(|| &*MODERN_MEMBERS)
    }
}

pub fn server() -> Value {
    json!({ "name": "belfry", "title": "Belfry", "version": env!("CARGO_PKG_VERSION") })
}

pub fn supported() -> Vec<&'static str> {
    [MODERN].into_iter().chain(LEGACY).collect()
}

pub fn check_header(headers: &HeaderMap) -> Result<(), Fault> {
    match header(headers, VERSION_HEADER) {
        Some(version) if !supported().contains(&version.as_str()) => {
            let reason = format!("{VERSION_HEADER} must be one of {}", supported().join(", "));
            Err(Fault::refusal(StatusCode::BAD_REQUEST, reason))
        }
        _ => Ok(()),
    }
}

fn agree(headers: &HeaderMap, name: &str, in_body: &str) -> Result<(), Fault> {
    if header(headers, name).is_some_and(|value| value == in_body) {
        return Ok(());
    }
    Err(Fault::new(-32020, format!("the {name} header is missing, or differs from the body"))
        .bad_request())
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = String::from_utf8_lossy(headers.get(name)?.as_bytes());
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.into_owned()),
    }
}
