//! The stand-in's data, which a test reads and changes directly.

use std::collections::BTreeMap;

use belfry_domain::Time;
use serde_json::{Value, json};

use super::Report;

#[derive(Debug, Clone, Default)]
pub struct Workspace {
    /// Each page's id, title and slug.
    pub pages: Vec<(i64, String, String)>,
    pub components: Vec<Component>,
    pub monitors: BTreeMap<i64, Monitor>,
    pub reports: Vec<Report>,
    pub maintenances: Vec<Maintenance>,
    pub is_on_free_plan: bool,
    /// A tool that fails.
    pub broken_tool: Option<&'static str>,
    /// The name of every tool and RPC method called, in order.
    pub calls: Vec<String>,
    /// How many writes asked for subscribers to be notified.
    pub notified: usize,
    pub(super) last_report: i64,
    pub(super) last_update: i64,
}

#[derive(Debug, Clone)]
pub struct Component {
    pub id: i64,
    pub name: String,
    pub page: i64,
    pub monitor: Option<i64>,
}

#[derive(Debug, Clone)]
pub struct Monitor {
    pub name: String,
    pub url: String,
    pub job_type: &'static str,
    pub active: bool,
    pub regions: Vec<&'static str>,
    pub private_locations: Vec<i64>,
    /// A region is missing until its state first changes.
    pub states: BTreeMap<&'static str, &'static str>,
    pub active_incidents: u32,
    /// Newest first.
    pub logs: Vec<Log>,
    /// Counts of successful, degraded and failed checks, then p50, p75, p90, p95 and p99.
    pub summary: [u32; 8],
}

#[derive(Debug, Clone)]
pub struct Log {
    pub region: &'static str,
    pub status: &'static str,
    pub status_code: Option<u16>,
    pub latency: u32,
    pub tick: Time,
    pub message: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Maintenance {
    pub page: i64,
    pub components: Vec<i64>,
    pub from: Time,
    pub to: Time,
}

impl Workspace {
    /// Page 1, whose components show the monitors that have the same ids, from 1.
    pub fn with_page<'a>(components: impl IntoIterator<Item = &'a str>) -> Self {
        let mut workspace = Self::default();
        workspace.pages.push((1, "Acme".into(), "acme".into()));
        for (id, name) in (1..).zip(components) {
            workspace.monitors.insert(id, Monitor::new(&format!("prod-{id}")));
            workspace.components.push(Component {
                id,
                name: name.into(),
                page: 1,
                monitor: Some(id),
            });
        }
        workspace
    }

    pub fn monitor(&mut self, id: i64) -> Result<&mut Monitor, String> {
        self.monitors.get_mut(&id).ok_or_else(|| format!("monitor {id} not found"))
    }

    pub fn count_calls(&self, name: &str) -> usize {
        self.calls.iter().filter(|call| *call == name).count()
    }
}

impl Monitor {
    /// An HTTP monitor in three regions, with no data yet.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            url: format!("https://{}.example.com/health", name.to_lowercase()),
            job_type: "http",
            active: true,
            regions: vec!["ams", "iad", "syd"],
            private_locations: Vec::new(),
            states: BTreeMap::new(),
            active_incidents: 0,
            logs: Vec::new(),
            summary: [0; 8],
        }
    }

    /// Sets the state of each region in turn: `active`, `degraded` or `error`.
    pub fn set_states(&mut self, states: [&'static str; 3]) {
        self.states = self.regions.iter().copied().zip(states).collect();
        self.active_incidents = (states.iter().filter(|it| **it == "error").count() > 1).into();
    }
}

impl Log {
    pub(super) fn as_row(&self, monitor: i64, index: usize) -> Value {
        let ttfb = self.latency.saturating_sub(43);
        let timing = json!({ "dns": 4, "connect": 12, "tls": 25, "ttfb": ttfb, "transfer": 2 });
        json!({
            "id": format!("log-{index}"),
            "monitorId": monitor.to_string(),
            "region": self.region,
            "requestStatus": self.status,
            "trigger": "cron",
            "statusCode": self.status_code,
            "latency": self.latency,
            "cronTimestamp": self.tick.millis(),
            "timestamp": self.tick.millis() + 900,
            "timing": self.status_code.map(|_| timing),
        })
    }
}
