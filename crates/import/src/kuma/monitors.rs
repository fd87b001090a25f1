//! A row of Kuma's `monitor` table. It has the columns of every type, and keeps stale values in
//! those that its own type does not use.

use std::collections::HashMap;

use super::database::Database;
use super::{body, http, services};
use crate::Result;
use crate::fields::Fields;
use crate::item::{Fate, Item};
use crate::monitor::{self, LONGEST_INTERVAL};

const DEFAULT_EXPIRY_DAYS: u64 = 21;
const DEFAULT_PACKET_SIZE: u64 = 56;

/// What monitors refer to.
pub struct Surroundings {
    tables: HashMap<&'static str, HashMap<u64, Fields>>,
    expiry_days: u64,
}

impl Surroundings {
    pub fn load(database: &Database, settings: &mut Fields) -> Result<Self> {
        let mut tables = HashMap::new();
        for table in ["proxy", "docker_host", "remote_browser"] {
            tables.insert(table, database.rows(table)?.into_iter().collect());
        }
        let days = settings.texts("tlsExpiryNotifyDays");
        let earliest = days.iter().filter_map(|days| days.parse().ok()).max();
        Ok(Self { tables, expiry_days: earliest.unwrap_or(DEFAULT_EXPIRY_DAYS).clamp(1, 365) })
    }

    pub fn row(&self, table: &str, id: Option<u64>) -> Option<Fields> {
        self.tables[table].get(&id?).cloned()
    }
}

pub fn monitor(mut row: Fields, around: &Surroundings) -> Item {
    let mut monitor = monitor::named(row.text("name"));
    monitor.copy(&mut row, &[("description", "description")]);
    monitor.set("upside_down", row.is_on("upside_down").then_some(true));
    if let Some(checks) = row.number("resend_interval") {
        monitor.bounded("resend_interval", checks, 100_000);
    }
    let interval = row.number("interval").unwrap_or(60);
    let retry_interval = row.number("retry_interval").filter(|it| *it > 0).unwrap_or(interval);
    let retries = row.number("maxretries").unwrap_or(0);
    let kind = row.text("type").unwrap_or_default();
    match kind.as_str() {
        "group" => drop(
            monitor
                .watch("group", None)
                .set("interval_seconds", interval.clamp(1, LONGEST_INTERVAL)),
        ),
        "push" => {
            // Kuma waits a second, and then through its retries.
            monitor
                .expect_pushes(interval, retries.saturating_mul(retry_interval).saturating_add(1));
            monitor.copy(&mut row, &[("push_token", "push_token")]);
        }
        _ => {
            let timeout = row.number("timeout").filter(|it| *it > 0);
            monitor.pace(interval, timeout.or(Some((interval / 5 * 4).min(300))), retries);
            if retry_interval != interval {
                monitor.bounded("retry_interval_seconds", retry_interval, LONGEST_INTERVAL);
            }
            monitor.set("expiry_notify", row.is_on("expiry_notification"));
            monitor.set("expiry_days", around.expiry_days);
            poll(&mut monitor, &kind, &mut row, around);
        }
    }
    if row.is_on("domain_expiry_notification") && !matches!(kind.as_str(), "group" | "push") {
        monitor.note(Fate::Changed, "to be warned of its domain, add a `domain_expiry` monitor");
    }
    monitor
}

fn poll(monitor: &mut Item, kind: &str, row: &mut Fields, around: &Surroundings) {
    match kind {
        "http" => http::request(monitor, row, around),
        "keyword" => body::keyword(monitor, row, around),
        "json-query" => body::json_query(monitor, row, around),
        "real-browser" => http::browser(monitor, row, around),
        "websocket-upgrade" => http::websocket(monitor, row),
        "rabbitmq" => http::rabbitmq(monitor, row),
        "port" => services::port(monitor, row),
        "ping" => ping(monitor, row),
        "dns" => services::dns(monitor, row),
        "docker" => services::docker(monitor, row, around),
        "postgres" | "mysql" | "redis" => services::database(monitor, kind, row),
        "mqtt" => services::mqtt(monitor, row),
        "smtp" => services::smtp(monitor, row),
        "snmp" => services::snmp(monitor, row),
        "ntp" => services::ntp(monitor, row),
        _ => monitor.note(Fate::LeftOut, format!("Belfry has no monitor of the type `{kind}`")),
    }
}

fn ping(monitor: &mut Item, row: &mut Fields) {
    monitor.watch("ping", row.text("hostname"));
    if row.number("packet_size").is_some_and(|size| size != DEFAULT_PACKET_SIZE) {
        monitor.note(Fate::Weaker, "Belfry has no `packet_size`, and sends small packets");
    }
}
