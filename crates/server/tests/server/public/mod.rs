//! A published page, `acme`, that shows monitor 1 and not monitor 2.

mod access;
mod serving;

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use belfry_net::{Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::{Actor, Ops};
use belfry_testkit::{TestClock, TestDatabase};
use bytes::Bytes;
use http::{HeaderMap, Request};
use serde_json::{Value, json};
use tower::ServiceExt;

struct Site {
    ops: Ops,
    clock: TestClock,
    router: Router,
    _database: TestDatabase,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: Bytes,
}

impl Site {
    async fn new() -> Self {
        let (database, clock) = (TestDatabase::new().await, TestClock::default());
        let (store, network) = (database.open().await, Network::new(Policy::default()));
        let ops = Ops { store, clock: clock.clock(), network, runtime: Arc::new(Stopped) };
        let app = Router::new().fallback(async || "the app");
        let router =
            belfry_server::public::around(app, ops.clone(), "http://localhost:3001".into());
        let site = Self { ops, clock, router, _database: database };
        for name in ["Checkout", "Unlisted"] {
            site.call("create_monitor", json!({ "name": name, "target": "https://a.test" })).await;
        }
        let sections = json!([{ "monitors": [1] }]);
        let page =
            json!({ "slug": "acme", "title": "Acme", "published": true, "sections": sections });
        site.call("create_status_page", page).await;
        site
    }

    async fn call(&self, operation: &str, input: Value) {
        let entry = belfry_ops::entries().find(|it| it.about.name == operation).expect(operation);
        let input = serde_json::from_value(input).unwrap();
        entry.call(&self.ops, &Actor::local(), input).await.expect(operation);
    }

    async fn set(&self, field: &str, value: impl Into<Value>) {
        self.call("update_status_page", json!({ "id": 1, field: value.into() })).await;
    }

    async fn get(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        self.send(Request::get(path), headers, "").await
    }

    async fn post(&self, path: &str, form: &str) -> Reply {
        self.send(Request::post(path), &[], form).await
    }

    async fn send(
        &self,
        to: http::request::Builder,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Reply {
        let request =
            headers.iter().fold(to, |request, (name, value)| request.header(*name, *value));
        let request = request.body(Body::from(body.to_owned())).unwrap();
        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }
}

impl Reply {
    fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
