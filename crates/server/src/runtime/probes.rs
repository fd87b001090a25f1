//! Where probes call. A body is read only once its token is known.

use axum::extract::{Request, State};
use axum::http::header::CACHE_CONTROL;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use belfry_ops::probes::{CALL_PATH, RESULTS_PATH};
use belfry_ops::{Error, Ops};
use belfry_store::locations::Location;
use serde::de::DeserializeOwned;

use crate::rest::Failure;
use crate::{bearer, body};

/// A probe sends far less, unless one check has a screenshot this large.
const LARGEST: usize = 4 << 20;

pub fn router(ops: Ops) -> Router {
    Router::new().route(CALL_PATH, post(call)).route(RESULTS_PATH, post(results)).with_state(ops)
}

async fn call(State(ops): State<Ops>, request: Request) -> Result<impl IntoResponse, Failure> {
    let (location, call) = read(&ops, request).await?;
    Ok(([(CACHE_CONTROL, "no-store")], Json(ops.answer_probe(location, call).await?)))
}

async fn results(State(ops): State<Ops>, request: Request) -> Result<impl IntoResponse, Failure> {
    let (location, results) = read(&ops, request).await?;
    Ok(Json(ops.take_results(&location, results).await?))
}

async fn read<T: DeserializeOwned>(ops: &Ops, request: Request) -> Result<(Location, T), Failure> {
    let (head, body) = request.into_parts();
    let location = ops.probe(bearer::token(&head.headers).ok_or(Error::Unauthorized)?).await?;
    let said = serde_json::from_slice(&body::read(body, LARGEST).await?).map_err(|error| {
        Error::BadRequest(format!("{error}; run the same version of Belfry on probe and server"))
    })?;
    Ok((location, said))
}
