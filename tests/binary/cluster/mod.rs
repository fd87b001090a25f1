//! Several servers on one PostgreSQL. These tests crash that server, so `e2e/cluster/run` starts one
//! for them and runs them one at a time.

mod chaos;
mod link;
mod services;
mod sharing;

use std::net::SocketAddr;

use belfry_domain::Secret;
use belfry_testkit::eventually;
use serde_json::{Value, json};
use tokio::process::Command;
use url::Url;

use self::link::Link;
use self::services::Services;
use crate::process::{Installation, Running};

pub const SECRET_KEY: (&str, &str) =
    ("SECRET_KEY", "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff");

struct Cluster {
    nodes: Vec<Node>,
    services: Services,
    token: String,
    http: reqwest::Client,
}

struct Node {
    installation: Installation,
    /// To the database.
    link: Link,
    running: Option<Running>,
}

impl Cluster {
    /// Three nodes, with `document` and a default webhook channel applied.
    async fn start(services: Services, mut document: Value) -> Self {
        let first = Installation::new().await;
        let database = first.database.options.database_url.as_ref().expect("it needs PostgreSQL");
        let mut nodes = Vec::new();
        for _ in 0..3 {
            nodes.push(Node::new(database.expose().parse().unwrap()).await);
        }
        let hook = json!({ "url": services.url });
        document["notification_channels"] =
            json!([{ "name": "Hook", "kind": "webhook", "config": hook, "is_default": true }]);
        first.write("belfry.json", &document.to_string());
        let applied = first.run(&["config", "apply", "belfry.json"], &[SECRET_KEY]).await;
        assert_eq!(applied.code, Some(0), "{}", applied.stderr);
        let made = first.run(&["token", "create", "--scope", "write"], &[SECRET_KEY]).await;
        for node in &mut nodes {
            node.start().await;
        }
        let http = belfry_testkit::client();
        let cluster = Self { nodes, services, token: made.stdout.trim().into(), http };
        cluster.until_whole().await;
        cluster
    }

    /// None unless the node answers with success.
    async fn get(&self, node: usize, path: &str) -> Option<Value> {
        let request = self.http.get(format!("{}{path}", self.nodes[node].url()));
        let reply = request.bearer_auth(&self.token).send().await.ok()?;
        reply.error_for_status().ok()?.json().await.ok()
    }

    /// Waits until all three take a share, and returns the one that records.
    async fn until_whole(&self) -> usize {
        let recorder = async || {
            let mut recorder = None;
            for node in 0..self.nodes.len() {
                let health = self.get(node, "/api/v1/health").await?;
                (health["nodes"].as_array()?.len() == self.nodes.len()).then_some(())?;
                recorder = recorder.or((health["is_recording"] == true).then_some(node));
            }
            recorder
        };
        eventually("all nodes to take a share", recorder).await
    }

    async fn until_told(&self, monitor: &str, events: usize) {
        let is_told = async || (self.services.told(monitor).len() >= events).then_some(());
        eventually(&format!("alert {events} about {monitor}"), is_told).await;
    }
}

impl Node {
    async fn new(mut database: Url) -> Self {
        let link = Link::to(database.socket_addrs(|| None).unwrap()).await;
        database.set_port(Some(link.address.port())).unwrap();
        let mut installation = Installation::new().await;
        installation.database.options.database_url = Some(Secret::new(database.as_str()));
        Self { installation, link, running: None }
    }

    async fn start(&mut self) {
        self.running = Some(self.installation.start(&["serve"], &[SECRET_KEY]).await);
    }

    fn running(&self) -> &Running {
        self.running.as_ref().expect("it runs")
    }

    fn url(&self) -> &str {
        &self.running().url
    }

    fn address(&self) -> SocketAddr {
        self.url().trim_start_matches("http://").parse().unwrap()
    }
}

/// As a power cut would: what it had not yet synced is lost.
async fn crash_database() {
    pg_ctl(&["stop", "--mode", "immediate"]).await;
}

async fn restart_database() {
    pg_ctl(&["restart", "--log", "log"]).await;
}

async fn pg_ctl(args: &[&str]) {
    let program = std::env::var("TEST_PG_CTL").expect("e2e/cluster/run sets TEST_PG_CTL");
    assert!(Command::new(program).args(args).status().await.unwrap().success());
}

fn page(slug: &str, monitors: &[String]) -> Value {
    let sections = json!([{ "name": "Services", "monitors": monitors }]);
    json!({ "slug": slug, "title": slug, "published": true, "responder": "publish", "sections": sections })
}
