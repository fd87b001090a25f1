//! The protocol's methods.

use axum::http::StatusCode;
use belfry_ops::{Actor, Ops};
use serde::Serialize;
use serde_json::{Value, json};

use super::message::{Call, Fault};
use super::revision::{self, Era, LEGACY};
use super::{Dialect, resources, tools};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Plain(Value),
    Tool(tools::Outcome),
}

pub async fn answer(
    ops: &Ops,
    dialect: &Dialect,
    actor: &Actor,
    era: Era,
    call: Call,
) -> Result<Answer, Fault> {
    let Call { method, params, .. } = call;
    let capabilities = || {
        let mut capabilities = json!({ "tools": { "listChanged": false } });
        if dialect.has_resources {
            capabilities["resources"] = json!({ "subscribe": false, "listChanged": false });
        }
        capabilities
    };
    let mut answer = match (method.as_str(), era) {
        ("tools/call", _) => {
            return tools::call(ops, dialect, actor, params).await.map(Answer::Tool);
        }
        ("tools/list", _) => tools::list(dialect, actor),
        ("resources/list", _) if dialect.has_resources => resources::list(ops, actor).await?,
        ("resources/templates/list", _) if dialect.has_resources => resources::templates(),
        ("resources/read", _) if dialect.has_resources => {
            resources::read(ops, actor, era, &params).await?
        }
        ("ping", Era::Legacy) => json!({}),
        ("initialize", Era::Legacy) => {
            let asked = params.get("protocolVersion").and_then(Value::as_str);
            json!({
                "protocolVersion": asked.filter(|version| LEGACY.contains(version)).unwrap_or(LEGACY[0]),
                "capabilities": capabilities(),
                "serverInfo": revision::server(),
                "instructions": dialect.instructions,
            })
        }
        ("server/discover", Era::Modern) => json!({
            "supportedVersions": revision::supported(),
            "capabilities": capabilities(),
            "instructions": dialect.instructions,
        }),
        _ => {
            let status = if era == Era::Modern { StatusCode::NOT_FOUND } else { StatusCode::OK };
            return Err(Fault {
                status,
                ..Fault::new(-32601, format!("there is no method {method}"))
            });
        }
    };
    if era == Era::Modern {
        // What a caller may see depends on its token, and a monitor's status can change at once.
        answer["cacheScope"] = "private".into();
        answer["ttlMs"] = if method == "resources/read" { 0 } else { 60_000 }.into();
    }
    Ok(Answer::Plain(answer))
}
