//! Monitors. The tools show every type; the Connect methods have messages for only three.

mod assertions;
mod logs;
mod read;
mod regions;
mod status;
mod summary;
mod write;

use belfry_domain::word_enum;
use belfry_ops::monitors::MonitorView;
use serde_json::Value;

pub use self::logs::{GetLog, ListLogs, log, logs};
pub use self::read::{GetMonitor, ListMonitors, get, list};
pub use self::status::{GetStatus, State, status};
pub use self::summary::{GetSummary, summary};
pub use self::write::{create, update};

/// With their seconds.
const PERIODICITIES: [(&str, u32); 6] =
    [("30s", 30), ("1m", 60), ("5m", 300), ("10m", 600), ("30m", 1800), ("1h", 3600)];

word_enum! {
    pub enum Job {
        Http = "http",
        Tcp = "tcp",
        Dns = "dns",
    }
}

/// OpenStatus's word for a type of monitor, or else Belfry's.
fn job_type(monitor_type: &str) -> &str {
    match monitor_type {
        "keyword" | "json_query" => "http",
        "ping" => "icmp",
        "tls" => "ssl",
        same => same,
    }
}

impl Job {
    fn of(monitor_type: &str) -> Option<Self> {
        job_type(monitor_type).parse().ok()
    }
}

/// Masked.
fn setting<'a>(monitor: &'a MonitorView, name: &str) -> &'a Value {
    monitor.settings.0.get(name).unwrap_or(&belfry_checks::Settings::defaults()[name])
}

fn text<'a>(monitor: &'a MonitorView, name: &str) -> &'a str {
    setting(monitor, name).as_str().unwrap_or_default()
}
