//! REST: a route for each operation that names one. No operation is mentioned here.

mod failure;
mod input;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter};
use belfry_domain::access::Door;
use belfry_ops::{File, Method, Ops};
use itertools::Itertools;

pub use self::failure::{ErrorReply, Failure};
use self::input::Endpoint;
use crate::bearer;

pub const PREFIX: &str = "/api/v1";

pub fn router(ops: &Ops) -> Router {
    let mut paths: BTreeMap<String, MethodRouter> = BTreeMap::new();
    for endpoint in belfry_ops::entries().filter_map(Endpoint::of) {
        let methods = paths.entry(by_position(endpoint.route.path)).or_default();
        let method = match endpoint.route.method {
            Method::Get => MethodFilter::GET,
            Method::Post => MethodFilter::POST,
            Method::Put => MethodFilter::PUT,
            Method::Patch => MethodFilter::PATCH,
            Method::Delete => MethodFilter::DELETE,
        };
        let shared = Arc::new((ops.clone(), endpoint));
        let handler = move |request| async move { answer(&shared.0, &shared.1, request).await };
        *methods = std::mem::take(methods).on(method, handler);
    }
    let wrong_method = async || {
        Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
    };
    let no_route =
        async || Failure::new(StatusCode::NOT_FOUND, "no such route; /api-docs lists them");
    let api = paths.into_iter().fold(Router::new(), |api, (path, methods)| {
        api.route(&path, methods.fallback(wrong_method))
    });
    Router::new().nest(PREFIX, api.fallback(no_route))
}

/// Operations on one path may call its parameters by different names; the router may not.
fn by_position(path: &str) -> String {
    let segment = |(at, segment): (usize, &str)| match segment.starts_with('{') {
        true => format!("{{{at}}}"),
        false => segment.to_owned(),
    };
    path.split('/').enumerate().map(segment).join("/")
}

async fn answer(ops: &Ops, endpoint: &Endpoint, request: Request) -> Result<Response, Failure> {
    let Endpoint { entry, route, .. } = endpoint;
    let actor = bearer::authenticate(ops, request.headers(), Door::Rest).await?;
    entry.admit(&actor)?;
    let known = request.headers().get(IF_NONE_MATCH).cloned();
    let reply = entry.call(ops, &actor, endpoint.input(request).await?).await?;
    if !entry.has_output {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }

    let json = || File { media_type: "application/json", name: None, text: reply.json() };
    let File { media_type, name, text } = reply.file().unwrap_or_else(json);
    let download =
        name.map(|name| (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")));
    let about =
        ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")], AppendHeaders(download));
    if route.method != Method::Get {
        let status = if route.creates { StatusCode::CREATED } else { StatusCode::OK };
        return Ok((status, about, text).into_response());
    }
    let tag = tag(&text);
    let is_known = known
        .as_ref()
        .and_then(|it| HeaderValue::to_str(it).ok())
        .is_some_and(|it| it.contains(&tag));
    let etag = [(ETAG, format!("W/{tag}"))];
    Ok(match is_known {
        true => (StatusCode::NOT_MODIFIED, etag).into_response(),
        false => (etag, about, text).into_response(),
    })
}

fn tag(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("\"{:x}\"", hasher.finish())
}
