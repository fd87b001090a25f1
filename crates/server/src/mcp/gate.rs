//! What a request must pass besides its token: the Origin rule and the rate limit.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use axum::http::StatusCode;
use axum::http::header::{ORIGIN, REFERER};
use axum::http::request::Parts;
use belfry_domain::Time;
use belfry_domain::id::TokenId;
use belfry_domain::time::MINUTE;
use belfry_ops::{Actor, Ops};
use url::{Host, Url};

use super::message::Fault;
use crate::sender;

pub struct Gate {
    pub ops: Ops,
    rate_limit: u32,
    /// When each token's minute ends, and its requests in it.
    minutes: Mutex<HashMap<Option<TokenId>, (Time, u32)>>,
}

impl Gate {
    /// `rate_limit` is the requests allowed to each token in a minute, or 0 for any number.
    pub fn new(ops: Ops, rate_limit: u32) -> Self {
        Self { ops, rate_limit, minutes: Mutex::default() }
    }

    /// Keeps other sites' pages out, also when their name has been pointed at this machine.
    pub async fn check_origin(&self, request: &Parts) -> Result<(), Fault> {
        let Some(origin) = request.headers.get(ORIGIN).or(request.headers.get(REFERER)) else {
            return Ok(());
        };
        let public_url = self.ops.public_url().await?;
        let host = sender::authority(&request.headers, &request.uri);
        if is_own(
            origin.to_str().unwrap_or_default(),
            public_url.as_deref(),
            host.unwrap_or_default(),
        ) {
            return Ok(());
        }
        Err(Fault::refusal(StatusCode::FORBIDDEN, "this Origin is not Belfry's public URL"))
    }

    pub fn count(&self, actor: &Actor) -> Result<(), Fault> {
        let now = self.ops.clock.now();
        let mut minutes = self.minutes.lock().unwrap_or_else(PoisonError::into_inner);
        let (end, count) = minutes.entry(actor.token_id).or_default();
        if now >= *end || end.since(now) > MINUTE {
            (*end, *count) = (now + MINUTE, 0);
        }
        *count = count.saturating_add(1);
        if self.rate_limit == 0 || *count <= self.rate_limit {
            return Ok(());
        }
        let wait = end.since(now).as_millis().div_ceil(1000) as u64;
        let reason = format!("over {} requests a minute; try again in {wait} s", self.rate_limit);
        Err(Fault {
            retry_after: Some(wait),
            ..Fault::refusal(StatusCode::TOO_MANY_REQUESTS, reason)
        })
    }
}

fn is_own(origin: &str, public_url: Option<&str>, host: &str) -> bool {
    let Some(origin) =
        Url::parse(origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    else {
        return false;
    };
    let is_at = |url: &str| Url::parse(url).is_ok_and(|url| url.origin() == origin.origin());
    match (public_url, origin.host()) {
        (Some(public_url), _) => is_at(public_url),
        (None, Some(Host::Domain(name))) if name != "localhost" => false,
        (None, _) => is_at(&format!("{}://{host}", origin.scheme())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_the_public_url_or_else_this_very_address() {
        let public = Some("https://ops.example.com/belfry");
        for (origin, public_url, host, expected) in [
            ("http://localhost:3001", None, "localhost:3001", true),
            ("http://[::1]:3001/a/page", None, "[::1]:3001", true),
            ("http://localhost:5173", None, "localhost:3001", false),
            ("http://rebound.example:3001", None, "rebound.example:3001", false),
            ("null", None, "localhost:3001", false),
            ("https://ops.example.com:443", public, "10.0.0.2:3001", true),
            ("http://ops.example.com", public, "ops.example.com", false),
            ("http://localhost:3001", public, "localhost:3001", false),
        ] {
            assert_eq!(is_own(origin, public_url, host), expected, "{origin}");
        }
    }
}
