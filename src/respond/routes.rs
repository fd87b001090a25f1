//! The endpoints of `belfry respond`.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use belfry_domain::Secret;
use belfry_net::random::digest;
use belfry_openstatus::webhook::Event;
use belfry_responder::Status;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::inbox::Inbox;
use super::{MOCK, REAL};

const LARGEST_BODY: usize = 64 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);

type Reply = (StatusCode, Json<Value>);

#[derive(Clone)]
struct Receiver {
    secret_digest: [u8; 32],
    inbox: Inbox,
    status: Arc<Status>,
}

pub fn router(secret: &Secret, inbox: Inbox, status: Arc<Status>) -> Router {
    Router::new()
        .route("/", get("ok"))
        .route("/healthz", get(health))
        .route("/webhook", post(webhook))
        .method_not_allowed_fallback(StatusCode::NOT_FOUND)
        .with_state(Receiver { secret_digest: digest(secret.expose()), inbox, status })
}

async fn webhook(
    State(receiver): State<Receiver>,
    headers: HeaderMap,
    body: Body,
) -> Result<Reply, Reply> {
    if headers.get("x-webhook-secret").map(digest) != Some(receiver.secret_digest) {
        return Err(refusal(StatusCode::UNAUTHORIZED, "unauthorized"));
    }
    let body = timeout(BODY_TIMEOUT, to_bytes(body, LARGEST_BODY)).await;
    let body =
        body.map_err(|_| refusal(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?;
    let body =
        body.map_err(|_| refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is over 64 KiB"))?;
    let event =
        Event::parse(&body).map_err(|problems| refusal(StatusCode::BAD_REQUEST, problems))?;

    let accepted = (StatusCode::ACCEPTED, Json(json!({ "status": "accepted" })));
    if event.is_test_ping() {
        tracing::info!("OpenStatus's test ping arrived");
        return Ok(accepted);
    }
    let (monitor, status, mock) = (event.monitor.id, event.status, event.mock);
    let stored = receiver.inbox.put(if mock { MOCK } else { REAL }, event.into_signal()).await;
    let unstored = || refusal(StatusCode::SERVICE_UNAVAILABLE, "the event could not be stored");
    let is_news = stored.ok_or_else(unstored)?;
    tracing::info!(%monitor, %status, mock, is_news, "event");
    Ok(if is_news { accepted } else { (StatusCode::OK, Json(json!({ "status": "duplicate" }))) })
}

/// Anyone may ask, so the reason stays in the log.
async fn health(State(receiver): State<Receiver>) -> Reply {
    match receiver.status.is_failing() {
        false => (StatusCode::OK, Json(json!({ "status": "ok" }))),
        true => refusal(StatusCode::SERVICE_UNAVAILABLE, "the last try failed; see the log"),
    }
}

fn refusal(status: StatusCode, reason: impl ToString) -> Reply {
    (status, Json(json!({ "error": reason.to_string() })))
}
