//! One JSON-RPC message in, and one out.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::methods::Answer;
use crate::bearer;
use crate::rest::Failure;

pub const INVALID_PARAMS: i32 = -32602;
const INVALID_REQUEST: i32 = -32600;
const NO_STORE: [(axum::http::HeaderName, &str); 1] = [(CACHE_CONTROL, "no-store")];

pub struct Call {
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

/// None for what needs no answer: a notification, or a client's own response.
pub fn read(body: &[u8]) -> Result<Option<Call>, Fault> {
    let mut message = match serde_json::from_slice(body) {
        Ok(Value::Object(message)) => message,
        Ok(Value::Array(_)) => {
            return Err(Fault::new(INVALID_REQUEST, "send one message at a time, not a batch")
                .bad_request());
        }
        Ok(_) => return Err(Fault::new(INVALID_REQUEST, "a message must be a JSON object")),
        Err(error) => return Err(Fault::new(-32700, format!("the body is not JSON: {error}"))),
    };
    let is_response = message.contains_key("result") || message.contains_key("error");
    let [version, id, method, params] = ["jsonrpc", "id", "method", "params"]
        .map(|name| message.swap_remove(name).unwrap_or_default());
    let method = match method {
        Value::Null if is_response => return Ok(None),
        Value::String(_) if id.is_null() => return Ok(None),
        Value::String(method) if version == "2.0" && (id.is_string() || id.is_number()) => method,
        _ => {
            let reason =
                "a request needs `jsonrpc: \"2.0\"`, a `method`, and a text or number as `id`";
            return Err(Fault::new(INVALID_REQUEST, reason).answering(id));
        }
    };
    match params {
        Value::Null => Ok(Some(Call { id, method, params: Map::new() })),
        Value::Object(params) => Ok(Some(Call { id, method, params })),
        _ => Err(Fault::new(INVALID_PARAMS, "`params` must be an object").answering(id)),
    }
}

/// `members` join those of `answer` in the result.
pub fn reply(id: &Value, answer: &Answer, members: Option<&Value>) -> Response {
    #[derive(Serialize)]
    struct Reply<'a, R> {
        jsonrpc: &'a str,
        id: &'a Value,
        result: R,
    }

    #[derive(Serialize)]
    struct Joined<A, B> {
        #[serde(flatten)]
        answer: A,
        #[serde(flatten)]
        members: B,
    }

    let structure = match answer {
        Answer::Tool(outcome) => outcome.structure(),
        Answer::Plain(_) => None,
    };
    let mut body = Vec::with_capacity(256 + structure.map_or(0, |json| json.len() * 5 / 2));
    let reply = Reply { jsonrpc: "2.0", id, result: Joined { answer, members } };
    serde_json::to_writer(&mut body, &reply).expect("answers have only text keys");
    // Spliced in, since the library would parse ready-made JSON before it writes it.
    if let Some(json) = structure {
        body.truncate(body.len() - "}}".len());
        for part in [r#","structuredContent":"#, json, "}}"] {
            body.extend_from_slice(part.as_bytes());
        }
    }
    (NO_STORE, [(CONTENT_TYPE, "application/json")], body).into_response()
}

/// A JSON-RPC error, with the HTTP status that it travels under.
#[derive(Debug)]
pub struct Fault {
    pub status: StatusCode,
    /// Boxed to keep results small.
    pub reply: Box<Value>,
    pub retry_after: Option<u64>,
}

impl Fault {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        let reply = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code, "message": message.into() } });
        Self { status: StatusCode::OK, reply: reply.into(), retry_after: None }
    }

    /// Turned away before the message was read.
    pub fn refusal(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, ..Self::new(-32000, message) }
    }

    pub fn bad_request(self) -> Self {
        Self { status: StatusCode::BAD_REQUEST, ..self }
    }

    pub fn with_data(mut self, data: Value) -> Self {
        self.reply["error"]["data"] = data;
        self
    }

    pub fn answering(mut self, id: Value) -> Self {
        self.reply["id"] = id;
        self
    }
}

impl From<belfry_ops::Error> for Fault {
    fn from(error: belfry_ops::Error) -> Self {
        let Failure { status, message, .. } = error.into();
        Self::refusal(status, message)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some((WWW_AUTHENTICATE, bearer::CHALLENGE));
        let wait = self.retry_after.map(|seconds| (RETRY_AFTER, seconds));
        (self.status, NO_STORE, AppendHeaders(challenge), AppendHeaders(wait), Json(self.reply))
            .into_response()
    }
}
