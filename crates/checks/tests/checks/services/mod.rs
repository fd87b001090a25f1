//! The types that speak a service's own protocol, against servers that misbehave. `e2e/protocols`
//! runs them against the real ones.

mod datagrams;
mod dialogues;
mod docker;
mod domains;
mod flows;
mod ports;
mod settings;

use serde_json::{Value, json};

fn monitor(monitor_type: &str, target: impl ToString) -> Value {
    json!({ "monitor_type": monitor_type, "target": target.to_string() })
}
