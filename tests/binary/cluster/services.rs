//! What the cluster watches and alerts: services that fail on demand, and a webhook's receiver.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::{get, post};
use belfry_testkit::serve;
use serde_json::{Value, json};

pub struct Services {
    pub url: String,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
pub struct Record {
    pub broken: BTreeSet<String>,
    /// When each service was checked.
    pub checks: BTreeMap<String, Vec<Instant>>,
    pub alerts: Vec<Value>,
}

impl Services {
    pub async fn start() -> Self {
        let record = Arc::<Mutex<Record>>::default();
        let (checked, alerted) = (record.clone(), record.clone());
        let check = async move |Path(name): Path<String>| {
            let mut record = checked.lock().unwrap();
            record.checks.entry(name.clone()).or_default().push(Instant::now());
            if record.broken.contains(&name) { StatusCode::BAD_GATEWAY } else { StatusCode::OK }
        };
        let alert = async move |body: String| {
            alerted.lock().unwrap().alerts.push(body.parse().unwrap());
        };
        let router = Router::new().route("/{name}", get(check)).route("/", post(alert));
        Self { url: format!("http://{}", serve(router).await), record }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }

    pub fn monitor(&self, name: &str, interval_seconds: u32) -> Value {
        let target = format!("{}/{name}", self.url);
        json!({ "name": name, "target": target, "interval_seconds": interval_seconds, "retries": 1 })
    }

    /// The events told of a monitor, in order, with a repeat under the same id counted once.
    pub fn told(&self, monitor: &str) -> Vec<String> {
        let (record, mut ids) = (self.record(), BTreeSet::new());
        let about = record.alerts.iter().filter(|alert| alert["monitor"] == monitor);
        let firsts = about.filter(|alert| ids.insert(alert["id"].to_string()));
        firsts.map(|alert| alert["event"].as_str().unwrap().to_owned()).collect()
    }
}
