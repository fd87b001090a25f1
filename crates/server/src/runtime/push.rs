//! `/api/push/{token}`, as Uptime Kuma and Vigilant Vole take it. Only the query is read.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use belfry_domain::id::MonitorId;
use belfry_ops::health::Push;
use belfry_ops::{Error, Ops};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http::StatusCode;
use http::header::{CACHE_CONTROL, RETRY_AFTER};
use serde_json::json;

/// A little under a second, so that a job that pushes every second is never refused for jitter.
const SHORTEST_GAP: Duration = Duration::from_millis(800);

struct Door {
    ops: Ops,
    /// Starts are limited apart from finishes, since a job may take less than a second.
    limiter: DefaultKeyedRateLimiter<(MonitorId, bool)>,
}

pub fn router(ops: Ops) -> Router {
    let quota = Quota::with_period(SHORTEST_GAP).expect("the gap is not zero");
    let door = Arc::new(Door { ops, limiter: RateLimiter::keyed(quota) });
    Router::new().route("/api/push/{token}", get(serve).post(serve)).with_state(door)
}

async fn serve(
    State(door): State<Arc<Door>>,
    Path(token): Path<String>,
    Query(query): Query<HashMap<String, String>>,
) -> Response {
    let reply = match door.take(&token, &query).await {
        Ok(true) => Json(json!({ "ok": true })).into_response(),
        Ok(false) => {
            let refusal = refusal(StatusCode::TOO_MANY_REQUESTS, "at most one push a second");
            ([(RETRY_AFTER, "1")], refusal).into_response()
        }
        Err(Error::NotFound(why)) => refusal(StatusCode::NOT_FOUND, &why),
        Err(Error::BadRequest(why)) => refusal(StatusCode::BAD_REQUEST, &why),
        Err(error) => {
            tracing::error!(%error, "could not take a push");
            refusal(StatusCode::INTERNAL_SERVER_ERROR, "the push was not stored; send it again")
        }
    };
    ([(CACHE_CONTROL, "no-store")], reply).into_response()
}

impl Door {
    /// False when it came too soon after the last.
    async fn take(&self, token: &str, query: &HashMap<String, String>) -> Result<bool, Error> {
        match read(query) {
            push @ Ok(Push::Finished { is_up: true, .. }) => {
                self.ops.hearing(token, self.store(token, push)).await
            }
            push => self.store(token, push).await,
        }
    }

    async fn store(&self, token: &str, push: Result<Push, Error>) -> Result<bool, Error> {
        let (monitor, push) = (self.ops.pushed_monitor(token).await?, push?);
        if self.limiter.check_key(&(monitor, push == Push::Started)).is_err() {
            return Ok(false);
        }
        self.ops.push(monitor, push).await.map(|()| true)
    }
}

fn read(query: &HashMap<String, String>) -> Result<Push, Error> {
    let field = |name| query.get(name).map_or("", |value| value.trim());
    let is_up = match field("status").to_ascii_lowercase().as_str() {
        "start" => return Ok(Push::Started),
        "" | "up" | "ok" | "1" | "true" => true,
        "down" | "fail" | "failed" | "error" | "0" | "false" => false,
        _ => return Err(Error::BadRequest("status must be up, down or start".into())),
    };
    let ping = field("ping").parse().ok().filter(|millis: &f64| (0.0..1e9).contains(millis));
    let took_ms = ping.map(|millis| millis.round() as u32);
    Ok(Push::Finished { is_up, message: field("msg").to_owned(), took_ms })
}

fn refusal(status: StatusCode, why: &str) -> Response {
    (status, Json(json!({ "ok": false, "msg": why }))).into_response()
}
