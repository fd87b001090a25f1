//! OpenStatus's dialect: its MCP tools, its Connect services and `whoami`, onto Belfry's operations.
//!
//! A status report is an incident, a maintenance a window that opens once, a component group a
//! section, a notification a channel, and a region a location. Every write goes through `ops`.
//! What has no counterpart is refused by name, and never dropped.

mod audit;
mod connect;
mod maintenance;
mod methods;
mod monitors;
mod pages;
mod paging;
mod refusal;
mod reports;
mod tools;
mod workspace;

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use belfry_domain::access::{Door, Role, Scope};
use belfry_ops::{Actor, Ops};
use serde_json::{Map, Value, json};

use crate::mcp::Gate;
use crate::rest::Failure;

const KEY: &str = "x-openstatus-key";

pub fn router(gate: Arc<Gate>) -> Router {
    let elsewhere = async || {
        let reason = "of OpenStatus's API, Belfry has /mcp, /rpc and /v1/whoami under /openstatus";
        Rejection(Failure::new(StatusCode::NOT_FOUND, reason))
    };
    Router::new()
        .route("/mcp", post(tools::serve))
        .route("/rpc/{service}/{method}", get(connect::serve).post(connect::serve))
        .route("/v1/whoami", get(whoami))
        .fallback(elsewhere)
        .with_state(gate)
}

async fn authenticate(ops: &Ops, headers: &HeaderMap, door: Door) -> Result<Actor, Failure> {
    match headers.get(KEY).and_then(|value| value.to_str().ok()) {
        Some(token) => Ok(ops.authenticate(token.trim(), door).await?),
        None => {
            Err(Failure::new(StatusCode::UNAUTHORIZED, format!("send a Belfry token in {KEY}")))
        }
    }
}

async fn whoami(
    State(gate): State<Arc<Gate>>,
    headers: HeaderMap,
) -> Result<Json<Value>, Rejection> {
    let actor = authenticate(&gate.ops, &headers, Door::Rest).await.map_err(Rejection)?;
    let scope = if actor.role >= Role::Editor { Scope::Write } else { Scope::Read };
    let key_id = actor.token_id.map(|id| id.to_string());
    let actor = json!({ "type": "apiKey", "keyId": key_id, "scopes": [scope] });
    Ok(Json(json!({ "name": "Belfry", "slug": "belfry", "plan": null, "actor": actor })))
}

/// A failure outside both protocols.
struct Rejection(Failure);

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let Failure { status, code, message, .. } = self.0;
        (status, Json(json!({ "code": code.to_uppercase(), "message": message }))).into_response()
    }
}

/// The fields of `object` that are not null, for a write that keeps the others.
fn given(object: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = object else { return Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}
