//! The endpoint for other monitoring systems' webhooks. A sender is known before its body is read,
//! and is answered only once what it said is on disk.

pub mod parse;
#[cfg(test)]
mod tests;

use axum::extract::{Path, Request, State};
use axum::routing::get;
use axum::{Json, Router};
use belfry_ops::alerts::inbound::{PATH, Receipt};
use belfry_ops::{Error, Ops};

use crate::rest::Failure;
use crate::{bearer, body};

const LARGEST_BODY: usize = 4 << 20;

pub fn router(ops: Ops) -> Router {
    // Gatus sends its body with GET unless told otherwise.
    let methods = get(receive).post(receive).put(receive);
    Router::new()
        .route(PATH, methods.clone())
        .route(&format!("{PATH}/{{token}}"), methods)
        .with_state(ops)
}

async fn receive(
    State(ops): State<Ops>,
    token: Option<Path<String>>,
    request: Request,
) -> Result<Json<Receipt>, Failure> {
    let token =
        token.map(|Path(token)| token).or_else(|| bearer::token_or_password(request.headers()));
    let source = ops.source_of(&token.unwrap_or_default()).await?;
    let body = body::read(request.into_body(), LARGEST_BODY).await?;
    let alerts = parse::parse(source.kind, &body).map_err(|problems| {
        Error::BadRequest(format!("this is not a webhook of the kind {}: {problems}", source.kind))
    })?;
    Ok(Json(ops.receive(&source, alerts).await?))
}
