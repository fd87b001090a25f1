//! A call of every operation that REST or MCP offers, with settings that are full of secrets and a
//! target that echoes them back.
//!
//! The tour removes what it makes and assumes no id, so it can be taken again and again on a busy
//! installation. It is apart from `testkit`, so that the lower crates' tests need not build `ops`.

mod caller;
mod steps;

use std::net::SocketAddr;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::routing::post;
use belfry_domain::Time;
use belfry_domain::id::PageId;
use belfry_ops::Entry;
use belfry_store::subscribers::{Subscriber, SubscriberKind};
use belfry_store::{Json, Store};
use belfry_testkit::eventually;
use serde_json::{Value, json};

pub use self::caller::{Caller, Outcome, send};

/// Every secret starts with this.
pub const PLANTED: &str = "PLANTED";

pub fn offered() -> impl Iterator<Item = &'static Entry> {
    belfry_ops::entries().filter(|entry| entry.about.route.is_some() || entry.about.tool.is_some())
}

pub fn operation(name: &str) -> &'static Entry {
    offered().find(|entry| entry.about.name == name).expect(name)
}

/// Every read with its input, where the first of everything exists and belongs to the others.
pub async fn reads(caller: &Caller) -> impl Iterator<Item = (&'static Entry, Value)> + use<> {
    let checks = caller.get("list_heartbeats", json!({ "id": 1 })).await;
    offered().filter(|entry| !entry.writes).map(move |entry| {
        let path = entry.about.route.map_or("", |route| route.path);
        let ids = path.split(['{', '}']).skip(1).step_by(2).map(|name| match name {
            "heartbeat_id" => (name, checks["data"][0]["id"].clone()),
            _ => (name, 1.into()),
        });
        (entry, ids.collect())
    })
}

/// It panics at a step that fails.
pub struct Tour<Call> {
    call: Call,
    /// The replies that later steps refer to.
    named: Value,
}

impl<Call: AsyncFnMut(&'static Entry, &Value) -> Outcome> Tour<Call> {
    /// Makes one of everything. `call` makes each call.
    pub async fn begin(store: &Store, call: Call) -> Self {
        let mut tour = Self { call, named: json!({}) };
        tour.take(steps::set_up(&echo().await.to_string())).await;
        let page = PageId(tour.named["one"]["id"].as_i64().unwrap());
        let mut tx = store.edit().await.unwrap();
        let id = tx.add_subscriber(&subscriber(store, page, 0)).await.unwrap();
        tx.commit().await.unwrap();
        tour.named["subscriber"] = json!({ "id": id });
        tour
    }

    /// Works on it all, and removes it.
    pub async fn finish(mut self) {
        self.take(steps::work()).await;
        self.take(steps::tear_down()).await;
    }

    async fn take(&mut self, steps: Value) {
        for step in steps.as_array().unwrap() {
            let (name, input) = (step[0].as_str().unwrap(), filled(&step[1], &self.named));
            let entry = operation(name);
            let answered = async || match (self.call)(entry, &input).await {
                // The responder works on the same pages meanwhile, and may ask for a moment.
                Err(error) if error.contains("is writing on that page") => None,
                Err(error) => panic!("{name}: {error}"),
                Ok(text) => Some(serde_json::from_str::<Value>(&text).unwrap_or_default())
                    .filter(|reply| entry.writes || reply["data"] != json!([])),
            };
            let reply = eventually(name, answered).await;
            if let Some(name) = step[2].as_str() {
                self.named[name] = reply;
            }
        }
    }
}

/// `input` with each `@name/path` replaced by that part of the `named` replies, or by its id.
pub fn filled(input: &Value, named: &Value) -> Value {
    match input {
        Value::String(text) if text.starts_with('@') => {
            let part = named.pointer(&text.replacen('@', "/", 1)).expect(text);
            part.get("id").unwrap_or(part).clone()
        }
        Value::Array(items) => items.iter().map(|item| filled(item, named)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name, filled(value, named))).collect()
        }
        plain => plain.clone(),
    }
}

/// Signing up is a visitor's deed, not an operation. Those with different numbers differ.
pub fn subscriber(store: &Store, page_id: PageId, number: u32) -> Subscriber {
    let mut digest = [0; 32];
    digest[..4].copy_from_slice(&number.to_le_bytes());
    let address = "http://127.0.0.1:9/?key=PLANTED-subscriber";
    let secrets = json!({ "address": address, "token": "PLANTED-link", "secret": "PLANTED-key" });
    Subscriber {
        page_id,
        kind: SubscriberKind::Webhook,
        address_digest: digest,
        token_digest: digest,
        sealed: store.seal(&secrets),
        component_ids: Json(Vec::new()),
        created_at: Time::MAX,
        confirmed_at: None,
    }
}

/// A server that takes webhooks, and otherwise fails and repeats all that it was sent.
async fn echo() -> SocketAddr {
    let fail = async |request: Request| {
        let (head, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let said = format!("{} {:?} {}", head.uri, head.headers, String::from_utf8_lossy(&body));
        (StatusCode::SERVICE_UNAVAILABLE, [("x-asked-for", head.uri.to_string())], said)
    };
    let routes = Router::new().route("/hook/{secret}", post(async || "ok")).fallback(fail);
    belfry_testkit::serve(routes).await
}
