//! The Connect protocol, for unary calls: a POST in JSON or binary, or a GET that only reads.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{self, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use belfry_domain::access::Door;
use belfry_openstatus::rpc::{Encoding, Method};
use bytes::Bytes;
use serde_json::json;

use super::{authenticate, methods};
use crate::body;
use crate::mcp::Gate;
use crate::rest::Failure;

const LARGEST_BODY: usize = 256 << 10;
const JSON: &str = "application/json";
const BINARY: &str = "application/proto";

pub async fn serve(
    State(gate): State<Arc<Gate>>,
    Path((service, name)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Fault> {
    let (head, body) = request.into_parts();
    let Some(method) = Method::find(&service, &name) else {
        return Err(Fault::new(StatusCode::NOT_IMPLEMENTED, methods::absence(&service, &name)));
    };
    let (encoding, message) = match head.method {
        http::Method::POST => from_body(&head, body).await?,
        _ if method.only_reads() => from_query(head.uri.query().unwrap_or_default())?,
        _ => return Err(Fault::new(StatusCode::METHOD_NOT_ALLOWED, "this method needs a POST")),
    };
    let request =
        || method.request(encoding, &message).map_err(|it| Fault::new(StatusCode::BAD_REQUEST, it));
    let reply = if service == methods::HEALTH {
        request().map(|_| methods::health(&gate.ops))?
    } else {
        let actor = authenticate(&gate.ops, &head.headers, Door::Rest).await.map_err(Fault)?;
        let answer = Box::pin(methods::answer(&gate.ops, &actor, &method, request()?));
        answer.await.map_err(|error| Fault(error.into()))?
    };
    let reply = method.reply(encoding, reply).map_err(|error| {
        Fault::new(StatusCode::INTERNAL_SERVER_ERROR, format!("cannot write the reply: {error}"))
    })?;
    let media_type = if encoding == Encoding::Json { JSON } else { BINARY };
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")], reply).into_response())
}

async fn from_body(head: &Parts, body: Body) -> Result<(Encoding, Bytes), Fault> {
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    refuse_compression(header(CONTENT_ENCODING))?;
    let media_type = header(CONTENT_TYPE).and_then(|it| it.split(';').next()).unwrap_or_default();
    let encoding = match media_type.trim().to_lowercase().as_str() {
        JSON => Encoding::Json,
        BINARY => Encoding::Binary,
        _ => return Err(unsupported(&format!("Content-Type must be {JSON} or {BINARY}"))),
    };
    Ok((encoding, body::read(body, LARGEST_BODY).await.map_err(|it| Fault(it.into()))?))
}

fn from_query(query: &str) -> Result<(Encoding, Bytes), Fault> {
    let parameters: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
    let parameter = |name: &str| parameters.get(name).map(|value| &**value);
    refuse_compression(parameter("compression"))?;
    let encoding = match parameter("encoding") {
        Some("json") => Encoding::Json,
        Some("proto") => Encoding::Binary,
        _ => return Err(unsupported("`encoding` must be json or proto")),
    };
    let message = parameter("message").unwrap_or_default();
    let message = match parameter("base64") {
        Some("1") => BASE64_URL_SAFE_NO_PAD
            .decode(message.trim_end_matches('='))
            .map_err(|_| Fault::new(StatusCode::BAD_REQUEST, "`message` is not URL-safe base64"))?,
        _ => message.into(),
    };
    Ok((encoding, message.into()))
}

fn refuse_compression(compression: Option<&str>) -> Result<(), Fault> {
    match compression {
        None | Some("identity") => Ok(()),
        Some(_) => Err(Fault::new(StatusCode::NOT_IMPLEMENTED, "send the request uncompressed")),
    }
}

fn unsupported(reason: &str) -> Fault {
    Fault::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason)
}

/// It is JSON in either encoding.
pub struct Fault(Failure);

impl Fault {
    fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self(Failure::new(status, message))
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let Failure { status, message, .. } = self.0;
        let (status, code) = match status.as_u16() {
            400 | 422 => (StatusCode::BAD_REQUEST, "invalid_argument"),
            401 => (status, "unauthenticated"),
            403 => (status, "permission_denied"),
            404 => (status, "not_found"),
            405 | 415 | 501 => (status, "unimplemented"),
            408 => (StatusCode::GATEWAY_TIMEOUT, "deadline_exceeded"),
            409 => (StatusCode::BAD_REQUEST, "failed_precondition"),
            413 | 429 => (StatusCode::TOO_MANY_REQUESTS, "resource_exhausted"),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        };
        (status, Json(json!({ "code": code, "message": message }))).into_response()
    }
}
