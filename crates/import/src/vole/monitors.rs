//! Vigilant Vole's monitors.

use belfry_checks::MonitorType;
use belfry_domain::monitor::Rules;
use itertools::Itertools;
use serde_json::{Value, json};

use super::carry;
use crate::fields::Fields;
use crate::item::{Fate, Item};
use crate::monitor;

pub fn monitor(mut from: Fields, browsers: &[Fields]) -> Item {
    let mut monitor = monitor::named(from.text("name"));
    if let Some(key) = from.text("key") {
        monitor.name = key.trim().to_owned();
        monitor.set("key", key.trim());
    }
    let word = from.text("monitor_type").unwrap_or("http".into());
    let Ok(kind) = word.parse::<MonitorType>() else {
        monitor.note(Fate::LeftOut, format!("Belfry has no monitor of the type `{word}`"));
        return monitor;
    };
    monitor.set("monitor_type", kind).set("retries", 0);
    monitor.set("active", from.flag("active").filter(|active| !active));
    for name in ["target", "description", "parent"] {
        monitor.set(name, from.text(name));
    }
    carry(&mut monitor, &mut from, &["tags", "sort_order"]);
    for link in from.list("notifications") {
        monitor.push(
            "notifications",
            match &link["name"] {
                Value::Null => link,
                name => json!({ "channel": name, "escalation": link["escalation"] == true }),
            },
        );
    }

    adapt(&mut monitor, kind, &mut from, browsers);
    let rules = Fields::of(json!(Rules::default()));
    let names = rules.0.keys().chain(kind.fields()).map(String::as_str).collect_vec();
    carry(&mut monitor, &mut from, &names);

    if from.text("check_from").is_some() {
        let reason = "an agent checked it, and this server may not reach it; give it a location";
        monitor.note(Fate::Paused, reason);
    }
    if from.is_on("run_on_agents") | from.is_on("confirm_with_agents") {
        monitor.note(Fate::Changed, "only this server checks it, until you give it locations");
    }
    monitor.note_rest(Fate::Weaker, &from);
    monitor
}

/// Takes the fields that Belfry has under another name, or with another meaning.
fn adapt(monitor: &mut Item, kind: MonitorType, from: &mut Fields, browsers: &[Fields]) {
    from.unpack("http_headers");
    if kind.fields().iter().any(|name| name == "accepted_status_codes") {
        monitor.set("accepted_status_codes", from.text("accepted_status_codes").map(codes));
        if from.has_any(&["basic_auth_user"]) {
            monitor.set("auth_method", from.text("auth_method").unwrap_or("basic".into()));
        }
    }
    match kind {
        MonitorType::Push => match from.text("push_token") {
            Some(token) => drop(monitor.set("push_token", token)),
            None => monitor.note(Fate::Paused, "its token is not in the export, so its URL is new"),
        },
        MonitorType::Docker => drop(monitor.set("docker_host", "unix:///var/run/docker.sock")),
        MonitorType::Mqtt => expect(monitor, from),
        MonitorType::Snmp => {
            expect(monitor, from);
            snmp(monitor, from);
        }
        MonitorType::RealBrowser => {
            let name = from.text("remote_browser");
            let is_it = |it: &&Fields| name.is_none() || it.0.get("name") == Some(&json!(name));
            monitor.set("browser_url", browsers.iter().find(is_it).and_then(|it| it.0.get("url")));
        }
        _ => {}
    }
}

/// With each class, such as `2xx`, as a range.
fn codes(list: String) -> String {
    let range = |code: &str| match code.trim().to_lowercase().strip_suffix("xx") {
        Some(class) => format!("{class}00-{class}99"),
        None => code.to_owned(),
    };
    list.split(',').map(range).join(",")
}

fn expect(monitor: &mut Item, from: &mut Fields) {
    if let Some(keyword) = from.text("keyword") {
        let operator = if from.is_on("keyword_invert") { "not_contains" } else { "contains" };
        monitor.set("value_operator", operator).set("value_expected", keyword);
    } else if !from.has_any(&["json_path"]) {
        monitor.copy(
            from,
            &[("value_operator", "json_operator"), ("value_expected", "json_expected")],
        );
    }
}

/// Its options are in the target's query.
fn snmp(monitor: &mut Item, from: &mut Fields) {
    let target = monitor.get("target").as_str().unwrap_or_default().to_owned();
    let (target, query) = target.split_once('?').unwrap_or((&target, ""));
    let scheme = if target.contains("://") { "" } else { "snmp://" };
    monitor.set("target", format!("{scheme}{target}"));
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        match (&*name, &*value) {
            ("version", version) => monitor.set("snmp_version", format!("v{version}")),
            ("auth", "sha") | ("priv", "aes") => continue,
            ("auth", protocol) => monitor.set("snmp_auth_protocol", protocol),
            ("priv", protocol) => monitor.set("snmp_privacy_protocol", protocol),
            _ => {
                monitor.note(Fate::Paused, format!("Belfry has no SNMP option `{name}`"));
                continue;
            }
        };
    }
    let is_v3 = monitor.get("snmp_version") == "v3";
    monitor
        .copy(from, &[(if is_v3 { "snmp_privacy_password" } else { "basic_auth_pass" }, "secret")]);
}
