//! A monitor's settings, and what every type must show.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use belfry_checks::{Checker, MonitorType, Settings};
use belfry_domain::check::Outcome;
use belfry_domain::{Cause, Check, Time};
use belfry_net::{Network, Policy};
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use crate::server::{PASSWORD, Server};

const AMPLE: Duration = Duration::from_secs(60);
const BRIEF: Duration = Duration::from_secs(2);
const TO_START: Duration = Duration::from_secs(120);
const AT_ONCE: usize = 4;
/// Over a thousand checks, a leak of about 250 bytes each.
const MOST_GROWTH_KIB: i64 = 256;

static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new(Network::new(Policy::default())));

#[derive(Clone)]
pub struct Monitor {
    fields: Map<String, Value>,
    timeout: Duration,
}

impl Monitor {
    pub fn new(monitor_type: &str, target: impl Into<String>) -> Self {
        Self { fields: Map::new(), timeout: AMPLE }
            .with(json!({ "monitor_type": monitor_type, "target": target.into() }))
    }

    pub fn with(&self, more: Value) -> Self {
        let mut monitor = self.clone();
        monitor.fields.extend(more.as_object().unwrap().clone());
        monitor
    }

    pub fn at(&self, target: impl Into<String>) -> Self {
        self.with(json!({ "target": target.into() }))
    }

    pub fn logged_in(&self) -> Self {
        self.with(json!({ "basic_auth_user": "ann", "basic_auth_pass": PASSWORD }))
    }

    pub fn mistyped(&self) -> Self {
        self.with(json!({ "basic_auth_pass": "hush-wrong" }))
    }

    pub fn trusting(&self, server: &Server) -> Self {
        self.with(json!({ "tls_ca_cert": server.certificate }))
    }

    pub fn within(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    pub fn briefly(&self) -> Self {
        self.within(BRIEF)
    }

    fn settings(&self) -> Settings {
        Settings::parse(self.fields.clone()).unwrap()
    }

    async fn check(&self) -> Check {
        let check = CHECKER.run(&self.settings(), self.timeout, Time::EPOCH).await;
        assert!(!format!("{check:?}").contains("hush-"), "{check:#?}");
        check
    }

    pub async fn passes(&self) -> Check {
        let check = self.check().await;
        assert_eq!(check.outcome, Outcome::Passed, "{:?}: {check:#?}", self.fields);
        check
    }

    pub async fn fails(&self, cause: Cause, saying: &str) -> Check {
        let check = self.check().await;
        let is_right = check.outcome == Outcome::Failed(cause) && check.message.contains(saying);
        assert!(is_right, "{:?}: not {cause}, saying {saying}: {check:#?}", self.fields);
        check
    }

    pub async fn cannot_look(&self, saying: &str) {
        let check = self.check().await;
        let is_right = matches!(check.outcome, Outcome::Blind(_)) && check.message.contains(saying);
        assert!(is_right, "{:?}: not blind, saying {saying}: {check:#?}", self.fields);
    }

    /// Waits for a server that is starting.
    pub async fn comes_up(&self, server: &mut Server) {
        let started = Instant::now();
        while self.check().await.outcome != Outcome::Passed && started.elapsed() < TO_START {
            server.assert_running();
            sleep(Duration::from_millis(100)).await;
        }
        self.passes().await;
    }

    /// For a target with TLS. The certificate is read whether or not it is trusted.
    pub async fn verifies(&self, server: &Server) {
        let refused = self.fails(Cause::TlsUntrusted, "").await;
        let passed = self.trusting(server).passes().await;
        assert!(passed.seen.certificate.is_some());
        assert_eq!(refused.seen.certificate, passed.seen.certificate);
    }

    pub async fn leaks_nothing(&self) {
        self.leaks_nothing_in(1000).await;
    }

    pub async fn leaks_nothing_in(&self, count: usize) {
        let kept = self.settings();
        let pass = async |_| {
            // The same settings of this type would answer from memory.
            let is_domain = kept.monitor_type() == MonitorType::DomainExpiry;
            let settings = if is_domain { &self.settings() } else { &kept };
            let check = CHECKER.run(settings, self.timeout, Time::EPOCH).await;
            assert_eq!(check.outcome, Outcome::Passed, "{check:#?}");
        };
        let repeat = async |count| {
            stream::iter(0..count).for_each_concurrent(AT_ONCE, &pass).await;
            tokio::task::yield_now().await;
            Usage::now()
        };
        let (before, started) = (repeat(AT_ONCE.max(count / 10)).await, Instant::now());
        let after = repeat(count).await;
        let (name, growth) = (kept.monitor_type(), after.memory_kib - before.memory_kib);
        println!("{name}: {count} checks in {:.1?}, memory {growth:+} KiB", started.elapsed());
        assert_eq!((after.files, after.tasks), (before.files, before.tasks));
        assert!(growth <= MOST_GROWTH_KIB);
    }

    /// Stops the server, and then puts a silent port in its place.
    pub async fn goes_down_with(&self, server: &mut Server) {
        server.stop();
        let started = Instant::now();
        let silent = loop {
            let address = ("127.0.0.1", server.port);
            match (TcpListener::bind(address), UdpSocket::bind(address)) {
                (Ok(tcp), Ok(udp)) => break (tcp, udp),
                _ => assert!(started.elapsed() < AMPLE, "the server's port is still in use"),
            }
            sleep(Duration::from_millis(50)).await;
        };
        let monitor = if self.timeout == AMPLE { self.briefly() } else { self.clone() };
        let (before, started) = (Usage::now(), Instant::now());
        monitor.fails(Cause::ResponseTimeout, "in time").await;
        assert!(started.elapsed() < monitor.timeout + BRIEF);
        tokio::task::yield_now().await;
        let after = Usage::now();
        assert_eq!((after.files, after.tasks), (before.files, before.tasks));
        drop(silent);
        self.fails(Cause::ConnectionRefused, "").await;
    }
}

struct Usage {
    files: usize,
    tasks: usize,
    memory_kib: i64,
}

impl Usage {
    fn now() -> Self {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        Self {
            files: fs::read_dir("/proc/self/fd").unwrap().count(),
            tasks: tokio::runtime::Handle::current().metrics().num_alive_tasks(),
            memory_kib: memory.trim_end_matches("kB").trim().parse().unwrap(),
        }
    }
}
