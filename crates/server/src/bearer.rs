//! Tokens arrive in the Authorization header, and in no other way.

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use belfry_domain::access::Door;
use belfry_ops::{Actor, Error, Ops, Result};

pub const CHALLENGE: &str = "Bearer realm=\"Belfry\"";

pub async fn authenticate(ops: &Ops, headers: &HeaderMap, door: Door) -> Result<Actor> {
    let given = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match given {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            ops.authenticate(token.trim(), door).await
        }
        _ => Err(Error::Unauthorized),
    }
}
