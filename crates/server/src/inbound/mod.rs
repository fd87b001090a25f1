//! The endpoint for other monitoring systems' webhooks. A sender is known before its body is read,
//! and is answered only once what it said is on disk.

mod parse;
#[cfg(test)]
mod tests;

use axum::extract::{Path, Request, State};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use belfry_ops::alerts::inbound::{PATH, Receipt};
use belfry_ops::{Error, Ops};
use http::HeaderMap;
use http::header::AUTHORIZATION;

use crate::body;
use crate::rest::Failure;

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
    let token = token.map(|Path(token)| token).or_else(|| credential(request.headers()));
    let source = ops.source_of(&token.unwrap_or_default()).await?;
    let body = body::read(request.into_body(), LARGEST_BODY).await?;
    let alerts = parse::parse(source.kind, &body).map_err(|problems| {
        Error::BadRequest(format!("this is not a webhook of the kind {}: {problems}", source.kind))
    })?;
    Ok(Json(ops.receive(&source, alerts).await?))
}

/// A bearer token, or the password of a Basic login.
fn credential(headers: &HeaderMap) -> Option<String> {
    let (scheme, credential) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return Some(credential.trim().into());
    }
    let login = String::from_utf8(BASE64_STANDARD.decode(credential.trim()).ok()?).ok()?;
    Some(login.split_once(':')?.1.into())
}
