//! A server on SQLite with a shop that a test can break, and a service and a job that stay well.

use std::time::Duration;

use belfry_domain::access::Door;
use belfry_testkit::eventually;
use belfry_tour::{Caller, Outcome, operation, send};
use serde_json::{Value, json};

use crate::alerts::Receiver;
use crate::process::{Installation, Running};

pub struct Site {
    pub installation: Installation,
    variables: Vec<(&'static str, String)>,
    server: Option<Running>,
    token: String,
    operator: Receiver,
    shop: Receiver,
}

impl Site {
    pub async fn start(variables: &[(&'static str, String)]) -> Self {
        let installation = Installation::on_sqlite().await;
        let ok = || Receiver::start(Some(200));
        let (operator, shop, steady) = (ok().await, ok().await, ok().await);
        let (token, variables) = (installation.token("write").await, variables.to_vec());
        let mut site = Self { installation, variables, server: None, token, operator, shop };
        site.restart().await;

        let config = json!({ "url": site.operator.url });
        let channel =
            json!({ "name": "Ops", "kind": "webhook", "config": config, "is_default": true });
        site.call("create_channel", channel).await;
        for (name, target) in [("Shop", &site.shop.url), ("Steady", &steady.url)] {
            let monitor =
                json!({ "name": name, "target": target, "interval_seconds": 1, "retries": 1 });
            site.call("create_monitor", monitor).await;
        }
        let url = site.add_job("Job", 3).await;
        // As cron does, it makes a new connection each time, and gives up on a slow one.
        let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
        let client = client.timeout(Duration::from_secs(2)).build().unwrap();
        tokio::spawn(async move {
            loop {
                client.get(&url).send().await.ok();
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        for name in ["Shop", "Steady", "Job"] {
            site.until(name, "up").await;
        }
        site
    }

    /// A push monitor with five seconds' grace. Returns where to push.
    pub async fn add_job(&self, name: &str, seconds: u32) -> String {
        let job = json!({ "name": name, "monitor_type": "push", "interval_seconds": seconds, "grace_seconds": 5 });
        let token = self.call("create_monitor", job).await["push_token"].take();
        format!("{}/api/push/{}", self.server().url, token.as_str().unwrap())
    }

    pub async fn restart(&mut self) {
        let variables: Vec<_> = self.variables.iter().map(|(name, it)| (*name, &**it)).collect();
        self.server = Some(self.installation.start(&["serve"], &variables).await);
    }

    pub async fn stop(&mut self) {
        self.server.take().unwrap().stop().await;
    }

    pub fn server(&self) -> &Running {
        self.server.as_ref().unwrap()
    }

    /// As another program opens it.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.installation.folder().join("belfry.db")).unwrap()
    }

    pub fn shop_answers(&self, status: u16) {
        self.shop.status.send_replace(Some(status));
    }

    pub async fn try_call(&self, name: &str, input: Value) -> Outcome {
        let caller = Caller::new(&self.server().url, self.token.clone());
        send(caller.request(operation(name), Door::Rest, &input)).await
    }

    pub async fn call(&self, name: &str, input: Value) -> Value {
        serde_json::from_str(&self.try_call(name, input).await.unwrap()).unwrap()
    }

    pub async fn monitor(&self, name: &str) -> Value {
        let all = self.call("list_monitors", json!({})).await;
        all["data"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    pub async fn until(&self, name: &str, status: &str) {
        let has_it = async || (self.monitor(name).await["status"] == status).then_some(());
        eventually(&format!("{name} to be {status}"), has_it).await;
    }

    pub async fn healthz(&self) -> (u16, String) {
        let client = belfry_testkit::client();
        let reply = client.get(format!("{}/healthz", self.server().url)).send().await.unwrap();
        (reply.status().as_u16(), reply.text().await.unwrap())
    }

    /// Waits until the operator has had an alert of this event that holds `words`.
    pub async fn hears(&self, event: &str, words: &str) {
        let fits = |alert: &Value| alert["event"] == event && alert.to_string().contains(words);
        let has = async || self.operator.heard(0).await.iter().any(|it| fits(&it.1)).then_some(());
        eventually(&format!("a `{event}` alert with `{words}`"), has).await;
    }

    pub async fn outages(&self, name: &str) -> usize {
        let events =
            self.call("list_events", json!({ "id": self.monitor(name).await["id"] })).await;
        events["data"].as_array().unwrap().iter().filter(|event| event["kind"] == "down").count()
    }

    pub async fn had_no_false_outage(&self) {
        let heard = format!("{:?}", self.operator.heard(0).await);
        for name in ["Steady", "Job"] {
            self.until(name, "up").await;
            assert_eq!(self.outages(name).await, 0, "{name}");
            assert!(!heard.contains(&format!("{name} is down")), "{heard}");
        }
    }

    pub async fn recovers(&self) {
        self.hears("trouble_ended", "Over: Belfry").await;
        eventually("health", async || (self.healthz().await.0 == 200).then_some(())).await;
        self.call("create_tag", json!({ "name": "kept" })).await;
        self.had_no_false_outage().await;
    }
}
