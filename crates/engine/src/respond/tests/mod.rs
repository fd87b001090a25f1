//! The whole engine on real checks of a loopback service, with one page that shows it.

mod drafts;
mod publishing;

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use belfry_net::{Clock, Network, Policy};
use belfry_ops::{Actor, Error, Ops};
use belfry_responder::words::Author;
use belfry_testkit::{TestDatabase, eventually, serve};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::Engine;

struct Shop {
    ops: Ops,
    status: Arc<AtomicU16>,
    _engine: AbortOnDropHandle<()>,
    _database: TestDatabase,
}

impl Shop {
    /// Its monitor, `shop-prod`, is failing from the start. The page calls it Checkout.
    async fn failing(mode: &str) -> Self {
        Self::failing_with(mode, |_| Author::default()).await
    }

    async fn failing_with(mode: &str, author: impl FnOnce(&Network) -> Author) -> Self {
        let status = Arc::new(AtomicU16::new(503));
        let answered = status.clone();
        let answer = async move || StatusCode::from_u16(answered.load(Ordering::SeqCst)).unwrap();
        let target = format!("http://{}/", serve(Router::new().route("/", get(answer))).await);
        let (database, network) = (TestDatabase::new().await, Network::new(Policy::default()));
        let author = author(&network);
        let engine =
            Engine::new(database.open().await, Clock::system(), network).with_author(author);
        let ops = engine.ops();
        let engine = AbortOnDropHandle::new(tokio::spawn(engine.run(CancellationToken::new())));
        let shop = Self { ops, status, _engine: engine, _database: database };

        let monitor =
            json!({ "name": "shop-prod", "target": target, "interval_seconds": 600, "retries": 0 });
        shop.call("create_monitor", monitor).await;
        let page = json!({
            "slug": "acme", "title": "Acme", "responder": mode,
            "sections": [{ "monitors": [{ "monitor": 1, "name": "Checkout" }] }],
        });
        shop.call("create_status_page", page).await;
        shop.answer(503).await;
        shop
    }

    /// Changes what the service answers, and has it checked.
    async fn answer(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
        let check = async || self.attempt("check_now", json!({ "id": 1 })).await.ok();
        eventually("a check", check).await;
    }

    async fn attempt(&self, operation: &str, input: Value) -> Result<Value, Error> {
        let entry = belfry_ops::entries().find(|it| it.about.name == operation).expect(operation);
        let input = serde_json::from_value(input).unwrap();
        Ok(entry.call(&self.ops, &Actor::local(), input).await?.value())
    }

    async fn call(&self, operation: &str, input: Value) -> Value {
        self.attempt(operation, input).await.unwrap_or_else(|error| panic!("{operation}: {error}"))
    }

    async fn incidents(&self) -> Vec<Value> {
        let listed = self.call("list_incidents", json!({})).await;
        serde_json::from_value(listed["incidents"].clone()).unwrap()
    }

    /// Waits for the only incident to have this status.
    async fn incident(&self, status: &str) -> Value {
        let has_it = async || {
            Some(self.incidents().await).filter(|all| all.iter().any(|it| it["status"] == status))
        };
        let mut incidents = eventually(status, has_it).await;
        assert_eq!(incidents.len(), 1);
        incidents.remove(0)
    }

    async fn drafts(&self, state: &str) -> Vec<Value> {
        let listed = self.call("list_drafts", json!({ "state": state })).await;
        serde_json::from_value(listed["data"].clone()).unwrap()
    }

    /// Waits for a draft in this state, and returns the newest.
    async fn draft(&self, state: &str) -> Value {
        eventually(state, async || self.drafts(state).await.into_iter().next()).await
    }
}
