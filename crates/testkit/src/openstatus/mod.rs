//! A stand-in for OpenStatus: the MCP tools, the one RPC method and `whoami` that Belfry calls.
//!
//! It keeps the real server's traps, such as dates to the second and timelines in no order.
//! `e2e/recordings/run` holds it to recorded exchanges with the real one.

mod arguments;
mod reports;
mod tools;
mod workspace;

use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Path, Request, State};
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use belfry_net::Clock;
use serde_json::{Value, json};
use tokio::sync::watch;

pub use self::reports::{Report, Update};
pub use self::workspace::{Component, Log, Maintenance, Monitor, Workspace};

pub const READ_KEY: &str = "os_stand_in_read";
pub const WRITE_KEY: &str = "os_stand_in_write";
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[derive(Clone)]
pub struct OpenStatus {
    /// The API's root, for `OPENSTATUS_API_URL`.
    pub url: String,
    server: Server,
}

#[derive(Clone)]
struct Server {
    workspace: Arc<Mutex<Workspace>>,
    clock: Clock,
    fault: watch::Sender<Option<Fault>>,
}

/// A way to misbehave, until it is lifted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Answers every request with 503.
    Down,
    /// Holds each write back, and carries it out when lifted even if its sender has gone.
    DelaysWrites,
    /// Takes each write and neither carries it out nor answers.
    SwallowsWrites,
    /// Carries each write out and does not answer.
    HoldsReplies,
    /// Carries each write out and answers 502.
    LosesReplies,
}

impl OpenStatus {
    pub async fn start(workspace: Workspace) -> Self {
        Self::start_with(workspace, Clock::system()).await
    }

    pub async fn start_with(workspace: Workspace, clock: Clock) -> Self {
        let server = Server { workspace: Arc::new(workspace.into()), clock, fault: <_>::default() };
        let router = Router::new()
            .route("/mcp", post(mcp).delete(async || ()))
            .route("/v1/whoami", get(whoami))
            .route("/rpc/{service}/{method}", post(rpc))
            .layer(from_fn_with_state(server.clone(), admit))
            .with_state(server.clone());
        Self { url: format!("http://{}", crate::serve(router).await), server }
    }

    pub fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.server.workspace()
    }

    pub fn set_fault(&self, fault: Option<Fault>) {
        self.server.fault.send_replace(fault);
    }

    /// Calls a tool as a person would, and returns its output.
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        tools::call(&mut self.workspace(), tool, &arguments, true, self.server.clock.now()).unwrap()
    }
}

impl Server {
    fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.workspace.lock().unwrap()
    }

    async fn lifted(&self) {
        self.fault.subscribe().wait_for(Option::is_none).await.unwrap();
    }

    /// The answer to one JSON-RPC request, or `None` if it is lost.
    async fn answer(self, request: Value, may_write: bool) -> Option<Value> {
        let (id, params) = (&request["id"], &request["params"]);
        let result = match request["method"].as_str().unwrap_or_default() {
            "ping" => json!({}),
            "initialize" => json!({
                "protocolVersion": VERSIONS.into_iter()
                    .find(|known| params["protocolVersion"] == *known).unwrap_or(VERSIONS[0]),
                "capabilities": { "tools": { "listChanged": true } },
                "serverInfo": { "name": "openstatus", "version": "0.0.1" },
            }),
            "tools/list" => json!({ "tools": arguments::descriptions(may_write) }),
            "tools/call" => self.call_tool(params, may_write).await?,
            _ => return Some(rpc_error(id, -32601, "Method not found")),
        };
        Some(json!({ "result": result, "jsonrpc": "2.0", "id": id }))
    }

    async fn call_tool(&self, params: &Value, may_write: bool) -> Option<Value> {
        let name = params["name"].as_str().unwrap_or_default();
        self.workspace().calls.push(name.into());
        let fault = self.fault.borrow().filter(|_| arguments::is_write(name));
        if let Some(Fault::DelaysWrites | Fault::SwallowsWrites) = fault {
            self.lifted().await;
        }
        if fault == Some(Fault::SwallowsWrites) {
            return None;
        }
        let now = self.clock.now();
        let output = tools::call(&mut self.workspace(), name, &params["arguments"], may_write, now);
        if fault == Some(Fault::HoldsReplies) {
            self.lifted().await;
        }
        let text = |text: String| json!([{ "type": "text", "text": text }]);
        (fault != Some(Fault::LosesReplies)).then(|| match output {
            Ok(output) => {
                json!({ "content": text(output.to_string()), "structuredContent": output })
            }
            Err(reason) => json!({ "content": text(reason), "isError": true }),
        })
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn may_write(headers: &HeaderMap) -> bool {
    header(headers, "x-openstatus-key") == Some(WRITE_KEY)
}

async fn admit(State(server): State<Server>, request: Request, next: Next) -> Response {
    if *server.fault.borrow() == Some(Fault::Down) {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    let message = match header(request.headers(), "x-openstatus-key") {
        Some(READ_KEY | WRITE_KEY) => return next.run(request).await,
        Some(_) => "Invalid API Key",
        None => "Missing 'x-openstatus-key' header",
    };
    let code =
        if request.uri().path().starts_with("/rpc") { "unauthenticated" } else { "UNAUTHORIZED" };
    (StatusCode::UNAUTHORIZED, Json(json!({ "code": code, "message": message }))).into_response()
}

fn rpc_error(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

async fn mcp(State(server): State<Server>, headers: HeaderMap, body: String) -> Response {
    let body: Value = serde_json::from_str(&body).unwrap_or_default();
    let accept = header(&headers, ACCEPT.as_str()).unwrap_or_default();
    let is_well_framed = accept.contains("application/json")
        && accept.contains("text/event-stream")
        && header(&headers, CONTENT_TYPE.as_str()) == Some("application/json")
        && header(&headers, "mcp-protocol-version").is_none_or(|it| VERSIONS.contains(&it));
    if body.is_null() || !is_well_framed {
        return Json(rpc_error(&body["id"], -32603, "")).into_response();
    }
    let requests = body.as_array().cloned().unwrap_or_else(|| vec![body]);
    let mut events = String::new();
    for request in requests.into_iter().filter(|request| !request["id"].is_null()) {
        // A task of its own, since a real server does not stop for a client that hangs up.
        let answering = tokio::spawn(server.clone().answer(request, may_write(&headers)));
        let Some(answer) = answering.await.unwrap() else {
            return StatusCode::BAD_GATEWAY.into_response();
        };
        events += &format!("event: message\ndata: {answer}\n\n");
    }
    if events.is_empty() {
        return (StatusCode::ACCEPTED, Json(Value::Null)).into_response();
    }
    ([(CONTENT_TYPE, "text/event-stream")], events).into_response()
}

async fn whoami(State(server): State<Server>, headers: HeaderMap) -> Json<Value> {
    let (key, scope) = if may_write(&headers) { ("2", "write") } else { ("1", "read") };
    let plan = if server.workspace().is_on_free_plan { "free" } else { "team" };
    let actor = json!({ "type": "apiKey", "keyId": key, "scopes": [scope] });
    Json(json!({ "name": "Acme", "slug": "acme", "plan": plan, "actor": actor }))
}

async fn rpc(
    State(server): State<Server>,
    Path((service, method)): Path<(String, String)>,
    Json(request): Json<Value>,
) -> (StatusCode, Json<Value>) {
    let mut workspace = server.workspace();
    workspace.calls.push(method.clone());
    let failure = |code, message| json!({ "code": code, "message": message });
    let (status, body) = match (service.as_str(), method.as_str(), request["id"].as_str()) {
        ("openstatus.status_report.v1.StatusReportService", "GetStatusReport", Some(id)) => {
            match workspace.report(id.parse().unwrap_or_default()) {
                Ok(report) => (StatusCode::OK, json!({ "statusReport": report.as_rpc() })),
                Err(message) => (StatusCode::NOT_FOUND, failure("not_found", message)),
            }
        }
        (_, "GetStatusReport", None) => {
            (StatusCode::BAD_REQUEST, failure("invalid_argument", "expected string".into()))
        }
        _ => (StatusCode::NOT_FOUND, json!({ "error": "Not found" })),
    };
    (status, Json(body))
}
