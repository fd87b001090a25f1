//! What every tool's monitors need on their way over.

use belfry_checks::Settings;
use belfry_domain::monitor::Rules;
use belfry_domain::{Problems, problem};
use serde_json::{Map, Value, json};

use crate::item::{Fate, Item, Section};

pub const LONGEST_INTERVAL: u64 = 86_400;
const LONGEST_TIMEOUT: u64 = 300;
const MOST_RETRIES: u64 = 20;

/// A monitor without channels, since it would otherwise get Belfry's default ones.
pub fn named(name: Option<String>) -> Item {
    let mut monitor = Item::new(Section::Monitors, name);
    monitor.set("notifications", json!([]));
    monitor
}

impl Item {
    pub fn watch(&mut self, monitor_type: &str, target: Option<String>) -> &mut Self {
        self.set("monitor_type", monitor_type).set("target", target)
    }

    /// In seconds. Each is brought within Belfry's bounds.
    pub fn pace(&mut self, interval: u64, timeout: Option<u64>, retries: u64) {
        let interval = self.bounded("interval_seconds", interval.max(1), LONGEST_INTERVAL);
        if let Some(timeout) = timeout {
            self.bounded("timeout_seconds", timeout.max(1), interval.min(LONGEST_TIMEOUT));
        }
        self.bounded("retries", retries, MOST_RETRIES);
    }

    pub fn bounded(&mut self, field: &str, value: u64, most: u64) -> u64 {
        if value > most {
            self.note(Fate::Changed, format!("`{field}` is {most}, the most that it can be"));
        }
        self.set(field, value.min(most));
        value.min(most)
    }

    /// For a push monitor that is late after `seconds`, and `grace` more.
    pub fn expect_pushes(&mut self, seconds: u64, grace: u64) {
        const LONGEST_GRACE: u64 = 7 * 86_400;
        let interval = seconds.clamp(1, LONGEST_INTERVAL);
        let grace = grace.saturating_add(seconds.saturating_sub(interval));
        if grace > LONGEST_GRACE {
            self.note(Fate::Paused, "Belfry waits at most eight days for a push; give it a `cron`");
        }
        self.set("monitor_type", "push").set("interval_seconds", interval);
        self.set("grace_seconds", grace.min(LONGEST_GRACE));
    }

    /// `property` is empty for a source that has none.
    pub fn assert(&mut self, source: &str, property: &str, operator: &str, expected: &str) {
        let mut assertion = json!({ "source": source, "operator": operator });
        if !property.is_empty() {
            assertion["property"] = property.into();
        }
        if !matches!(operator, "exists" | "absent") {
            assertion["expected"] = expected.into();
        }
        self.push("assertions", assertion);
    }

    /// The first header of a name stands.
    pub fn header(&mut self, name: &str, value: &str) {
        let name = name.trim();
        let headers = self.fields.entry("http_headers").or_insert(json!({}));
        let Some(headers) = headers.as_object_mut() else { return };
        // Belfry works the length out from the body.
        let is_same = |it: &str| it.eq_ignore_ascii_case(name);
        if !is_same("content-length") && !headers.keys().any(|it| is_same(it)) {
            headers.insert(name.into(), value.trim().into());
        }
    }

    /// Belfry warns of a certificate or a domain that is about to expire, and stays up until it has.
    pub fn warn_of_expiry(&mut self, days: u64) {
        self.set("expiry_days", days.clamp(1, 365));
        self.note(Fate::Weaker, "a near expiry sends a warning, and does not make it down");
    }
}

/// `host:port`, with brackets around an IPv6 address.
pub fn endpoint(host: &str, port: Option<u64>) -> String {
    match (host.trim(), port) {
        (host, None) => host.into(),
        (host, Some(port)) if host.parse::<std::net::Ipv6Addr>().is_ok() => {
            format!("[{host}]:{port}")
        }
        (host, Some(port)) => format!("{host}:{port}"),
    }
}

/// Pauses it if it would fail wrongly, and checks it.
pub fn finish(monitor: &mut Item) -> Result<(), Problems> {
    if monitor.get("upside_down") == true && monitor.has(Fate::Weaker) {
        monitor
            .note(Fate::Paused, "it is upside down, so a weaker check could raise a false alarm");
    }
    if monitor.has(Fate::Paused) {
        monitor.set("active", false);
    }
    let rules = json!(Rules::default());
    let rules = fields_among(monitor, |name| rules.get(name).is_some());
    problem::parse::<Rules>(Value::from(rules))?.problems().into_result()?;
    settings(monitor).map(drop)
}

pub fn settings(monitor: &Item) -> Result<Settings, Problems> {
    Settings::parse(fields_among(monitor, |name| Settings::defaults().contains_key(name)))
}

fn fields_among(monitor: &Item, is_wanted: impl Fn(&str) -> bool) -> Map<String, Value> {
    let wanted = monitor.fields.iter().filter(|(name, _)| is_wanted(name));
    wanted.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The step of a JSONPath that leads to this key.
pub fn json_step(key: &str) -> String {
    let is_plain = key.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    match is_plain {
        true => format!(".{key}"),
        false => format!("['{}']", key.replace('\\', r"\\").replace('\'', r"\'")),
    }
}
