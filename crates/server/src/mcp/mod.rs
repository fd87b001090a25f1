//! MCP at `POST /mcp`: stateless, plain JSON, for revisions 2024-11-05 to 2026-07-28.
//!
//! A request passes the [`Gate`], is read as one JSON-RPC message, and is answered at once. There
//! are no sessions and no streams, so any node can answer any request. Another
//! endpoint speaks the same protocol with a [`Dialect`] of its own.

mod dialect;
mod gate;
mod message;
mod methods;
mod resources;
mod revision;
mod tools;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use belfry_domain::access::Door;
use belfry_ops::Actor;
use bytes::Bytes;

pub use self::dialect::Dialect;
pub use self::gate::Gate;
pub use self::message::Fault;
use self::revision::Era;
use crate::{bearer, body};

const LARGEST_BODY: usize = 256 << 10;

pub fn router(gate: Arc<Gate>) -> Router {
    Router::new().route("/mcp", post(serve)).with_state(gate)
}

async fn serve(State(gate): State<Arc<Gate>>, request: Request) -> Result<Response, Fault> {
    let (headers, body) = receive(&gate, request).await?;
    let actor = bearer::authenticate(&gate.ops, &headers, Door::Mcp).await?;
    answer(&gate, &dialect::OWN, &actor, &headers, &body).await
}

/// All that comes before the token is looked at.
pub async fn receive(gate: &Gate, request: Request) -> Result<(HeaderMap, Bytes), Fault> {
    let (request, body) = request.into_parts();
    let body = body::read(body, LARGEST_BODY)
        .await
        .map_err(|(status, reason)| Fault::refusal(status, reason))?;
    gate.check_origin(&request).await?;
    Ok((request.headers, body))
}

pub async fn answer(
    gate: &Gate,
    dialect: &Dialect,
    actor: &Actor,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Response, Fault> {
    gate.count(actor)?;
    let Some(call) = message::read(body)? else {
        revision::check_header(headers)?;
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    let id = call.id.clone();
    let era = Era::of(&call, headers).map_err(|fault| fault.answering(id.clone()))?;
    match methods::answer(&gate.ops, dialect, actor, era, call).await {
        Ok(answer) => Ok(message::reply(&id, &answer, era.members())),
        Err(fault) => Err(fault.answering(id)),
    }
}
