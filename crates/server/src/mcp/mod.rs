//! MCP at `POST /mcp`: stateless, plain JSON, for revisions 2024-11-05 to 2026-07-28.
//!
//! A request passes the [`Gate`], is read as one JSON-RPC message, and is answered at once. There
//! are no sessions and no streams, so any node can answer any request.

mod gate;
mod message;
mod methods;
mod resources;
mod revision;
mod tools;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use belfry_domain::access::Door;
use belfry_ops::Ops;

use self::gate::Gate;
use self::message::Fault;
use self::revision::Era;
use crate::{bearer, body};

const LARGEST_BODY: usize = 256 << 10;

/// `rate_limit` is the requests allowed to each token in a minute, or 0 for any number.
pub fn router(ops: &Ops, rate_limit: u32) -> Router {
    let gate = Arc::new(Gate::new(ops.clone(), rate_limit));
    Router::new().route("/mcp", post(answer)).with_state(gate)
}

async fn answer(State(gate): State<Arc<Gate>>, request: Request) -> Result<Response, Fault> {
    let (request, body) = request.into_parts();
    let body = body::read(body, LARGEST_BODY)
        .await
        .map_err(|(status, reason)| Fault::refusal(status, reason))?;
    gate.check_origin(&request).await?;
    let actor = bearer::authenticate(&gate.ops, &request.headers, Door::Mcp).await?;
    gate.count(&actor)?;

    let Some(call) = message::read(&body)? else {
        revision::check_header(&request.headers)?;
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    let id = call.id.clone();
    let era = Era::of(&call, &request.headers).map_err(|fault| fault.answering(id.clone()))?;
    match methods::answer(&gate.ops, &actor, era, call).await {
        Ok(answer) => Ok(message::reply(&id, answer, era.members())),
        Err(fault) => Err(fault.answering(id)),
    }
}
