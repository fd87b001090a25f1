//! Another system's webhook gives alerts that can be stored and shown.

use belfry_domain::alert::inbound::SourceKind::{self, *};
use belfry_server::inbound::parse::parse;

use crate::{Target, choosing, on_one_of};

pub const TARGET: Target = Target {
    name: "inbound",
    start: || on_one_of(USUAL.map(|(kind, _)| kind).into(), run),
    seeds: || USUAL.iter().enumerate().map(|(index, (_, body))| choosing(index, body)).collect(),
};

const USUAL: [(SourceKind, &str); 5] = [
    (
        Alertmanager,
        r#"{"alerts":[{"status":"firing","labels":{"alertname":"Down","severity":"warning"},
            "annotations":{"summary":"https://a:b@c.test/?d=e is down"}}]}"#,
    ),
    (
        OpenStatus,
        r#"{"monitor":{"id":2,"name":"Shop","url":"http://a.test"},"cronTimestamp":1900000000000,
            "status":"degraded","statusCode":200,"latency":1e3}"#,
    ),
    (
        UptimeKuma,
        r#"{"heartbeat":{"status":0,"time":"2030-01-01 12:00:00.123","msg":"timeout"},
            "monitor":{"id":2,"name":"Shop"}}"#,
    ),
    (
        VigilantVole,
        r#"{"monitor":"Shop","monitor_id":2,"status":"down","occurred_at":"2030-01-01T12:00:00Z"}"#,
    ),
    (Gatus, "TRIGGERED\ncore\nShop\n[STATUS] (500) == 200"),
];

fn run(kind: &SourceKind, body: &[u8]) {
    for alert in parse(*kind, body).unwrap_or_default() {
        assert!(alert.message.chars().count() <= 500 && !alert.message.contains(char::is_control));
        std::hint::black_box(alert.at.map(|at| at.to_string()));
    }
}
