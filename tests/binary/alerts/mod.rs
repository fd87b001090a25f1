//! Alerts through the real server: across `kill -9`, from real checks, and from other systems.

#[cfg(feature = "alert-servers")]
mod servers;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use belfry_testkit::{eventually, serve};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::process::{Installation, Running};

/// A server with one alert source, of the kind `gatus`.
struct Site {
    installation: Installation,
    running: Option<Running>,
    token: String,
    source: String,
}

impl Site {
    async fn start() -> Self {
        let installation = Installation::new().await;
        let token = installation.token("write").await;
        let running = Some(installation.start(&["serve"], &[]).await);
        let mut site = Self { installation, running, token, source: String::new() };
        site.source = site.add_source("gatus").await;
        site
    }

    fn url(&self) -> &str {
        &self.running.as_ref().unwrap().url
    }

    async fn call(&self, method: Method, path: &str, body: Value) -> reqwest::Response {
        let request = belfry_testkit::client().request(method, format!("{}{path}", self.url()));
        let request = if body.is_null() { request } else { request.json(&body) };
        request.bearer_auth(&self.token).send().await.unwrap()
    }

    async fn get(&self, path: &str) -> Value {
        self.call(Method::GET, &format!("/api/v1{path}"), Value::Null).await.json().await.unwrap()
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let reply = self.call(Method::POST, &format!("/api/v1{path}"), body).await;
        assert!(reply.status().is_success(), "{path}: {}", reply.text().await.unwrap());
        reply.json().await.unwrap()
    }

    /// Returns its token.
    async fn add_source(&self, kind: &str) -> String {
        let source = self.post("/alert-sources", json!({ "name": kind, "kind": kind })).await;
        source["token"].as_str().unwrap().into()
    }

    async fn add_channel(&self, kind: &str, config: Value) {
        let channel = json!({ "name": kind, "kind": kind, "config": config, "is_default": true });
        self.post("/notification-channels", channel).await;
    }

    async fn add_external(&self, name: &str) {
        self.post("/monitors", json!({ "name": name, "monitor_type": "external" })).await;
    }

    async fn inbound(&self, token: &str, body: String) -> StatusCode {
        let request = belfry_testkit::client().post(format!("{}/api/inbound/{token}", self.url()));
        request.body(body).send().await.unwrap().status()
    }

    async fn report(&self, state: &str, name: &str) {
        assert_eq!(self.inbound(&self.source, format!("{state}\n\n{name}\nHTTP 503")).await, 200);
    }

    /// Waits until the value at `pointer` in the reply from `path` is `expected`.
    async fn until(&self, path: &str, pointer: &str, expected: Value) {
        let holds = async || (self.get(path).await.pointer(pointer)? == &expected).then_some(());
        eventually(&format!("{path} to have {expected} at {pointer}"), holds).await;
    }

    async fn kill_and_restart(&mut self) {
        self.running.take().unwrap().kill().await;
        self.running = Some(self.installation.start(&["serve"], &[]).await);
    }
}

/// A webhook's receiver, which answers with `status`, and not at all while that is none.
pub struct Receiver {
    pub url: String,
    pub status: watch::Sender<Option<u16>>,
    heard: Arc<std::sync::Mutex<Vec<(String, Value)>>>,
}

impl Receiver {
    pub async fn start(status: Option<u16>) -> Self {
        let (status, heard) =
            (watch::Sender::new(status), Arc::<std::sync::Mutex<Vec<_>>>::default());
        let (answer, log) = (status.clone(), heard.clone());
        let receive = async move |headers: HeaderMap, body: String| {
            let id = headers.get("webhook-id").map_or("", |id| id.to_str().unwrap()).to_owned();
            log.lock().unwrap().push((id, body.parse().unwrap_or_default()));
            let status = *answer.subscribe().wait_for(Option::is_some).await.unwrap();
            StatusCode::from_u16(status.unwrap()).unwrap()
        };
        Self {
            url: format!("http://{}", serve(Router::new().fallback(receive)).await),
            status,
            heard,
        }
    }

    /// Each request's id and body, once there are `count` of them.
    pub async fn heard(&self, count: usize) -> Vec<(String, Value)> {
        let enough =
            async || Some(self.heard.lock().unwrap().clone()).filter(|it| it.len() >= count);
        eventually(&format!("{count} requests"), enough).await
    }
}

fn gist(heard: &[(String, Value)]) -> Vec<String> {
    let gist = |body: &Value| format!("{} {}", body["monitor"], body["event"]).replace('"', "");
    heard.iter().map(|(_, body)| gist(body)).collect()
}

const CHANNEL: &str = "/notification-channels/1";

#[tokio::test]
async fn killing_it_before_during_and_after_a_send_loses_nothing_and_a_repeat_has_the_same_id() {
    let (mut site, receiver) = (Site::start().await, Receiver::start(None).await);
    site.add_channel("webhook", json!({ "url": receiver.url })).await;
    for name in ["During", "Before"] {
        site.add_external(name).await;
    }
    site.report("TRIGGERED", "During").await;
    receiver.heard(1).await;
    site.report("TRIGGERED", "Before").await;
    site.running.take().unwrap().kill().await;

    receiver.status.send_replace(Some(200));
    site.running = Some(site.installation.start(&["serve"], &[]).await);
    site.until(CHANNEL, "/health/sent", json!(2)).await;
    site.kill_and_restart().await;
    site.report("RESOLVED", "During").await;

    let heard = receiver.heard(4).await;
    assert_eq!(gist(&heard), ["During down", "During down", "Before down", "During up"]);
    assert_eq!(heard[0], heard[1]);
    assert_ne!(heard[1].0, heard[2].0);
}

#[tokio::test]
async fn a_real_outage_behind_a_dependency_is_one_alert_with_its_diagnosis_and_link() {
    let (site, receiver) = (Site::start().await, Receiver::start(Some(200)).await);
    let service = Receiver::start(Some(200)).await;
    site.call(Method::PATCH, "/api/v1/settings", json!({ "public_url": "https://belfry.test" }))
        .await;
    site.add_channel("webhook", json!({ "url": receiver.url })).await;
    // Left to its own schedule, the gateway would not be checked again for an hour.
    let gateway =
        json!({ "name": "Gateway", "target": service.url, "interval_seconds": 3600, "retries": 0 });
    site.post("/monitors", gateway).await;
    site.until("/monitors/1", "/status", json!("up")).await;
    service.status.send_replace(Some(503));
    let shop = json!({ "name": "Shop", "target": service.url, "interval_seconds": 1, "retries": 0, "depends_on": [1] });
    site.post("/monitors", shop).await;

    site.until("/alerts", "/data/1/channels/0/reason", json!("dependency_down")).await;
    site.until(CHANNEL, "/health/queued", json!(0)).await;
    let heard = receiver.heard(1).await;
    assert_eq!(gist(&heard), ["Gateway down"]);
    let alert = &heard[0].1;
    assert_eq!((&alert["dependents"], &alert["cause"]), (&json!(["Shop"]), &json!("server_error")));
    assert!(alert["diagnosis"].as_str().unwrap().contains("503"), "{alert}");
    assert_eq!(alert["url"], "https://belfry.test/monitors/1");
}

#[tokio::test]
async fn a_failing_channel_shows_in_its_health_and_in_the_metrics() {
    let (site, receiver) = (Site::start().await, Receiver::start(Some(410)).await);
    site.add_channel("webhook", json!({ "url": receiver.url })).await;
    site.add_external("Shop").await;
    site.report("TRIGGERED", "Shop").await;

    site.until("/notification-channels?failing=true", "/data/0/health/failed", json!(1)).await;
    let metrics = site.call(Method::GET, "/metrics", Value::Null).await.text().await.unwrap();
    let failed = r#"belfry_alerts_failed_total{channel="webhook",kind="webhook"} 1"#;
    assert!(metrics.lines().any(|line| line == failed), "{metrics}");
    assert_eq!(
        site.call(Method::POST, &format!("/api/v1{CHANNEL}/test"), Value::Null).await.status(),
        502
    );
}

#[tokio::test]
async fn only_a_source_s_own_token_and_format_are_taken() {
    let site = Site::start().await;
    site.add_external("Shop").await;
    let body = || "TRIGGERED\n\nShop".to_owned();
    assert_eq!(site.inbound("bfs_wrong", body()).await, 401);
    assert_eq!(site.inbound(&site.token, body()).await, 401);
    assert_eq!(site.inbound(&site.source, "{}".into()).await, 400);
    assert_eq!(site.get("/monitors/1").await["status"], "unknown");

    let request = belfry_testkit::client().get(format!("{}/api/inbound", site.url()));
    let reply = request.basic_auth("gatus", Some(&site.source)).body(body()).send().await.unwrap();
    assert_eq!(reply.json::<Value>().await.unwrap(), json!({ "monitors": [1], "unmatched": 0 }));
    site.until("/monitors/1", "/status", json!("down")).await;
}

#[tokio::test]
async fn the_heartbeat_keeps_coming() {
    let (site, watcher) = (Site::start().await, Receiver::start(Some(200)).await);
    let heartbeat =
        json!({ "heartbeat_url": format!("{}/s3cret", watcher.url), "heartbeat_seconds": 1 });
    let settings =
        site.call(Method::PATCH, "/api/v1/settings", heartbeat).await.text().await.unwrap();
    assert!(!settings.contains("s3cret"));
    watcher.heard(2).await;
}
