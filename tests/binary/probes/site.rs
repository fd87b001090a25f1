//! A server, its probes, and a target that can fail for each of them apart.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::{get, post};
use belfry_testkit::{eventually, serve};
use reqwest::Method;
use serde_json::{Value, json};

use crate::process::{Installation, Running};

/// Names and labels.
const PROBES: [(&str, &str); 2] = [("rack-7", "Frankfurt"), ("rack-9", "Tokyo")];

pub struct Site {
    pub installation: Installation,
    pub server: Option<Running>,
    token: String,
    world: Arc<Mutex<World>>,
}

#[derive(Default)]
pub struct World {
    /// The locations from which the target answers with an error.
    pub failing: HashSet<&'static str>,
    pub visits: HashMap<String, usize>,
    pub link: Link,
    pub lost_receipts: usize,
    /// All that the server has told probes.
    pub told: String,
    pub alerts: Vec<Value>,
    server: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Link {
    #[default]
    Open,
    Cut,
    /// Results arrive, and the reply does not.
    LosesReceipts,
}

pub fn token_of(location: &str) -> String {
    format!("the-token-of-the-probe-at-{location}")
}

impl Site {
    /// Monitor 1 is `Checkout` with these `fields`. Another is for the server alone.
    pub async fn start(mut fields: Value) -> Self {
        let world = Arc::new(Mutex::new(World::default()));
        let (visited, alerted) = (world.clone(), world.clone());
        let target = async move |Path(location): Path<String>| {
            let mut world = visited.lock().unwrap();
            let fails = world.failing.contains(location.as_str());
            *world.visits.entry(location).or_default() += 1;
            if fails { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
        };
        let hook =
            async move |alert: axum::Json<Value>| alerted.lock().unwrap().alerts.push(alert.0);
        let routes =
            Router::new().route("/from/{location}", get(target)).route("/hook", post(hook));
        let address = serve(routes).await;

        fields["name"] = "Checkout".into();
        fields["target"] = format!("http://{address}/from/server").into();
        fields["http_headers"] = json!({ "Authorization": "Bearer for-checkout" });
        fields["notifications"] = json!(["Ops"]);
        let probes = PROBES
            .map(|(name, label)| json!({ "name": name, "label": label, "token": token_of(name) }));
        let sections = json!([{ "name": "Services", "monitors": ["Checkout"] }]);
        let document = json!({
            "version": 1,
            "locations": [{ "name": "server", "label": "Virginia" }, probes[0], probes[1]],
            "notification_channels":
                [{ "name": "Ops", "kind": "webhook", "config": { "url": format!("http://{address}/hook") } }],
            "monitors": [fields, { "name": "Other", "target": format!("http://{address}/from/other") }],
            "status_pages": [{
                "slug": "acme", "title": "Acme", "published": true, "responder": "publish",
                "sections": sections,
            }],
        });
        let installation = Installation::new().await;
        installation.write("belfry.json", &document.to_string());
        let token = installation.token("write").await;
        let mut site = Self { installation, server: None, token, world };
        site.restart().await;
        site
    }

    /// Kills the server if it runs.
    pub async fn restart(&mut self) {
        if let Some(server) = self.server.take() {
            server.kill().await;
        }
        let server = self.installation.start(&["serve", "--config", "belfry.json"], &[]).await;
        self.world().server.clone_from(&server.url);
        self.server = Some(server);
    }

    /// The probe talks through a relay, which gives it a path of its own on the target, as DNS
    /// would give it a server nearby.
    pub async fn probe(&self, location: &'static str) -> Running {
        let world = self.world.clone();
        let relay = async move |uri: Uri, headers: HeaderMap, body: String| {
            let look = || world.lock().map(|it| (it.link, it.server.clone())).unwrap();
            let (link, server) = Some(look()).filter(|(link, _)| *link != Link::Cut).ok_or(GONE)?;
            let request = belfry_testkit::client().post(format!("{server}{uri}")).body(body);
            let request = request.header("authorization", &headers["authorization"]);
            let reply = request.send().await.map_err(|_| GONE)?;
            let (status, body) = (reply.status(), reply.text().await.map_err(|_| GONE)?);
            let mut world = world.lock().unwrap();
            if link == Link::LosesReceipts && uri.path().ends_with("/results") {
                world.lost_receipts += 1;
                return Err(GONE);
            }
            world.told += &body;
            Ok((status, body.replace("/from/server", &format!("/from/{location}"))))
        };
        let url = format!("http://{}", serve(Router::new().fallback(relay)).await);
        let (args, token) = (["probe", "--server", &url], token_of(location));
        let mut command = self.installation.command(&args, &[("BELFRY_PROBE_TOKEN", &token)]);
        let probe = Running::spawn(&mut command);
        probe.logged("connected").await;
        probe
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn visits(&self, location: &str) -> usize {
        self.world().visits.get(location).copied().unwrap_or(0)
    }

    pub async fn call(&self, method: Method, path: &str) -> Value {
        let request =
            belfry_testkit::client().request(method, format!("{}{path}", self.world().server));
        request.bearer_auth(&self.token).send().await.unwrap().json().await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call(Method::GET, path).await
    }

    pub async fn checks(&self) -> Vec<Value> {
        let mut checks = self.get("/api/v1/monitors/1/heartbeats?limit=200").await;
        serde_json::from_value(checks["data"].take()).unwrap()
    }

    pub async fn until(&self, status: &str) {
        let has_it =
            async || (self.get("/api/v1/monitors/1").await["status"] == status).then_some(());
        eventually(status, has_it).await;
    }

    /// Waits for as many alerts as `events` lists, which must be those, and returns the last.
    pub async fn alerted(&self, events: &[&str]) -> String {
        let enough =
            async || Some(self.world().alerts.clone()).filter(|it| it.len() >= events.len());
        let alerts = eventually(&events.join(", "), enough).await;
        assert_eq!(alerts.iter().map(|it| &it["event"]).collect::<Vec<_>>(), events, "{alerts:#?}");
        alerts.last().map(Value::to_string).unwrap_or_default()
    }
}

const GONE: StatusCode = StatusCode::BAD_GATEWAY;
