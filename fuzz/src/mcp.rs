//! Any message to `/mcp` gets a JSON-RPC answer, and never a server error. The token only reads, so
//! nothing is dialled and one input leaves nothing behind for the next.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use belfry_net::{Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::{Actor, Ops};
use belfry_server::Options;
use belfry_testkit::{TestClock, TestDatabase};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::{Run, Target};

pub const TARGET: Target = Target { name: "mcp", start, seeds };

fn start() -> Run {
    let runtime = crate::runtime();
    let database = runtime.block_on(TestDatabase::new());
    let (router, token) = runtime.block_on(async {
        let (store, network) = (database.open().await, Network::new(Policy::default()));
        let clock = TestClock::default().clock();
        let ops = Ops { store, clock, network, runtime: Arc::new(Stopped) };
        call(&ops, "create_monitor", json!({ "name": "Job", "monitor_type": "push" })).await;
        call(&ops, "create_status_page", json!({ "slug": "acme", "title": "Acme" })).await;
        let mut made = call(&ops, "create_token", json!({ "name": "a", "scope": "read" })).await;
        let options = Options { origin: "http://localhost".into(), mcp_rate_limit: 0, model: None };
        (belfry_server::router(&ops, options), made["token"].take())
    });
    let bearer = format!("Bearer {}", token.as_str().unwrap());
    Box::new(move |input| {
        let _in_use = &database;
        let request = Request::post("/mcp").header("authorization", &bearer);
        let request = request.body(Body::from(input.to_vec())).unwrap();
        let (head, body) = runtime.block_on(router.clone().oneshot(request)).unwrap().into_parts();
        assert!(matches!(head.status.as_u16(), 200 | 202 | 400 | 404), "{}", head.status);
        if head.status != 202 {
            let body = runtime.block_on(to_bytes(body, usize::MAX)).unwrap();
            assert!(body.starts_with(br#"{"jsonrpc":"2.0","#), "{body:?}");
        }
    })
}

async fn call(ops: &Ops, operation: &str, input: Value) -> Value {
    let entry = belfry_ops::entries().find(|it| it.about.name == operation).unwrap();
    entry.call(ops, &Actor::local(), serde_json::from_value(input).unwrap()).await.unwrap().value()
}

fn seeds() -> Vec<Vec<u8>> {
    let arguments = json!({ "id": 1, "status_page_id": 1, "limit": 5, "days": 7, "cursor": "1" });
    let tools = belfry_ops::entries().filter(|it| it.about.tool.is_some() && !it.writes);
    let calls = tools.flat_map(|it| {
        [&arguments, &json!({ "id": 1 }), &json!({})].map(|arguments| {
            ("tools/call", json!({ "name": it.about.name, "arguments": arguments }))
        })
    });
    let others = [
        ("initialize", json!({ "protocolVersion": "2025-11-25" })),
        ("resources/read", json!({ "uri": "belfry://monitors/1" })),
        ("ping", json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } })),
    ];
    let message =
        |(method, params)| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    calls.chain(others).map(|call| message(call).to_string().into_bytes()).collect()
}
