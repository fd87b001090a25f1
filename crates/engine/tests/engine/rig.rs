//! An engine to start and stop, and a service whose answers a test chooses.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU16, AtomicU64};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use belfry_engine::Engine;
use belfry_net::{Clock, Network, Policy};
use belfry_ops::{Actor, Ops, Result};
use belfry_testkit::{TestDatabase, eventually, serve};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub struct Service {
    pub url: String,
    code: Arc<AtomicU16>,
    hits: Arc<AtomicU64>,
}

impl Service {
    pub async fn new() -> Self {
        let (code, hits) = (Arc::new(AtomicU16::new(200)), Arc::new(AtomicU64::new(0)));
        let (answer, count) = (code.clone(), hits.clone());
        let handler = move || async move {
            count.fetch_add(1, SeqCst);
            (StatusCode::from_u16(answer.load(SeqCst)).unwrap(), "the body")
        };
        let address = serve(Router::new().route("/", get(handler))).await;
        Self { url: format!("http://{address}/"), code, hits }
    }

    pub fn answer(&self, code: u16) {
        self.code.store(code, SeqCst);
    }

    pub fn hits(&self) -> u64 {
        self.hits.load(SeqCst)
    }
}

pub struct Node {
    pub ops: Ops,
    stop: CancellationToken,
    running: JoinHandle<()>,
}

impl Node {
    pub async fn start(database: &TestDatabase) -> Self {
        Self::start_ahead(database, Duration::ZERO).await
    }

    pub async fn start_ahead(database: &TestDatabase, by: Duration) -> Self {
        let clock = Clock::new(move || Clock::system().now() + by);
        let engine = Engine::new(database.open().await, clock, Network::new(Policy::default()));
        let (ops, stop) = (engine.ops(), CancellationToken::new());
        Self { ops, running: tokio::spawn(engine.run(stop.clone())), stop }
    }

    pub async fn stop(self) {
        let loops = self.ops.runtime.vitals().loops;
        assert!(loops.iter().all(|it| it.restarts == 0), "{loops:?}");
        self.stop.cancel();
        self.running.await.unwrap();
    }

    pub async fn try_call(&self, operation: &str, input: Value) -> Result<Value> {
        let entry = belfry_ops::entries().find(|it| it.about.name == operation).expect(operation);
        let input = input.as_object().unwrap().clone();
        Ok(entry.call(&self.ops, &Actor::local(), input).await?.value())
    }

    pub async fn call(&self, operation: &str, input: Value) -> Value {
        self.try_call(operation, input).await.unwrap_or_else(|error| panic!("{operation}: {error}"))
    }

    /// A monitor that is checked once by itself, and afterwards only on demand unless `fields` say
    /// otherwise. Returns `{ id }` when it has had that check.
    pub async fn watch(&self, name: &str, service: &Service, fields: Value) -> Value {
        let mut monitor =
            json!({ "name": name, "target": service.url, "interval_seconds": 3600, "retries": 0 });
        monitor.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let id = json!({ "id": self.call("create_monitor", monitor).await["id"] });
        let is_checked = async || (self.status(&id).await != "unknown").then_some(());
        eventually("the first check", is_checked).await;
        id
    }

    pub async fn status(&self, id: &Value) -> Value {
        self.call("get_monitor", id.clone()).await["status"].take()
    }

    pub async fn until(&self, id: &Value, status: &str) {
        eventually(status, async || (self.status(id).await == status).then_some(())).await;
    }

    /// Oldest first.
    pub async fn event_kinds(&self, id: &Value) -> Vec<String> {
        let events = self.call("list_events", id.clone()).await;
        let events = events["data"].as_array().unwrap().iter().rev();
        events.map(|event| event["kind"].as_str().unwrap().to_owned()).collect()
    }
}
