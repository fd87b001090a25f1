//! The one shape of every REST error.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{AppendHeaders, IntoResponse, Response};
use belfry_ops::Error;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::bearer;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct ErrorReply {
    error: Failure,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Failure {
    #[serde(skip)]
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    /// What is wrong with each field at fault.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Value>,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let code = match status.as_u16() {
            401 => "unauthorized",
            403 => "forbidden",
            404 => "not_found",
            409 => "conflict",
            422 => "validation_failed",
            500 => "internal",
            502 => "delivery_failed",
            _ => "bad_request",
        };
        Self { status, code, message: message.into(), fields: Map::new() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::BadRequest(_) => StatusCode::BAD_REQUEST,
            Error::Unauthorized => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::Upstream(_) => StatusCode::BAD_GATEWAY,
            Error::Invalid(problems) => {
                let named = problems.0.iter().filter(|problem| !problem.field.is_empty());
                let fields = named.map(|it| (it.field.clone(), it.reason.clone().into())).collect();
                return Self {
                    fields,
                    ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
                };
            }
            Error::Store(cause) => {
                tracing::error!(error = %cause, "a request failed");
                let message = "the database failed, and Belfry's log says how; try again";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, message);
            }
        };
        Self::new(status, error.to_string())
    }
}

impl From<(StatusCode, String)> for Failure {
    fn from((status, message): (StatusCode, String)) -> Self {
        Self::new(status, message)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some((WWW_AUTHENTICATE, bearer::CHALLENGE));
        (self.status, AppendHeaders(challenge), Json(ErrorReply { error: self })).into_response()
    }
}
