//! REST and MCP, through the router, on a real database.

mod mcp;
mod openstatus;
mod rest;

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request};
use belfry_net::{Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::tokens::CreateToken;
use belfry_ops::{Actor, Ops};
use belfry_server::{MCP_RATE_LIMIT, Options};
use belfry_testkit::{TestClock, TestDatabase};
use serde_json::{Value, json};
use tower::ServiceExt;

struct Api {
    ops: Ops,
    router: Router,
    clock: TestClock,
    /// An admin's, for writing.
    token: String,
    _database: TestDatabase,
}

#[derive(Debug)]
struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
    /// Null unless the text is JSON.
    json: Value,
}

impl Api {
    async fn new() -> Self {
        let (database, clock) = (TestDatabase::new().await, TestClock::default());
        let (store, network) = (database.open().await, Network::new(Policy::default()));
        let ops = Ops { store, clock: clock.clock(), network, runtime: Arc::new(Stopped) };
        let options = Options {
            origin: "http://localhost".into(),
            mcp_rate_limit: MCP_RATE_LIMIT,
            model: None,
        };
        let router = belfry_server::router(&ops, options);
        let api = Self { ops, router, clock, token: String::new(), _database: database };
        Self { token: api.new_token(json!({ "scope": "write" })).await, ..api }
    }

    async fn new_token(&self, mut fields: Value) -> String {
        fields["name"] = "test".into();
        let create: CreateToken = serde_json::from_value(fields).unwrap();
        self.ops.command(&Actor::local(), create).await.unwrap().token
    }

    /// `line` is a method and a path.
    async fn send(&self, token: &str, line: &str, headers: &[(&str, &str)], body: String) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(path);
        let request = request.header("authorization", format!("Bearer {token}"));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = self.router.clone().oneshot(request.body(Body::from(body)).unwrap()).await;
        let (head, body) = response.unwrap().into_parts();
        let text = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        let json = serde_json::from_str(&text).unwrap_or_default();
        Reply { status: head.status.as_u16(), headers: head.headers, text, json }
    }

    async fn rest_as(&self, token: &str, line: &str, body: Value) -> Reply {
        self.send(token, &line.replacen(' ', " /api/v1", 1), &[], body.to_string()).await
    }

    async fn rest(&self, line: &str, body: Value) -> Reply {
        self.rest_as(&self.token, line, body).await
    }

    async fn mcp_as(&self, token: &str, method: &str, params: Value) -> Value {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.send(token, "POST /mcp", &[], message.to_string()).await.json
    }

    async fn tool_as(&self, token: &str, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        self.mcp_as(token, "tools/call", params).await["result"].take()
    }
}

fn shop() -> Value {
    json!({ "name": "Shop", "target": "http://10.0.0.5/health?key=k3y-k3y-k3y" })
}
