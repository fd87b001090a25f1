//! The routes that machines call outside the API: pushes, probes, liveness and metrics.

mod metrics;
mod probes;
mod push;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use belfry_ops::Ops;
use belfry_ops::runtime::Vitals;
use http::StatusCode;
use itertools::Itertools;

pub fn router(ops: Ops) -> Router {
    Router::new()
        .route("/healthz", get(healthz))
        .route("/metrics", get(metrics::serve))
        .with_state(ops.clone())
        .merge(probes::router(ops.clone()))
        .merge(push::router(ops))
}

/// It needs no token, so it names the loops and the kind of fault, and not their errors.
async fn healthz(State(ops): State<Ops>) -> (StatusCode, String) {
    let Vitals { loops, fault, .. } = ops.runtime.vitals();
    let why = fault.map_or(String::new(), |fault| format!("; {}", fault.summary()));
    match loops.iter().filter(|it| !it.is_healthy).map(|it| it.name).join(", ") {
        sick if sick.is_empty() => (StatusCode::OK, "ok".into()),
        sick => (StatusCode::SERVICE_UNAVAILABLE, format!("stalled or failing: {sick}{why}")),
    }
}
