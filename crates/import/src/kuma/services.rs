//! Kuma's monitors of ports, names and services.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::escape;

use super::monitors::Surroundings;
use crate::fields::Fields;
use crate::item::{Fate, Item};
use crate::monitor::endpoint;

const LOST_CONDITIONS: &str = "Belfry has no equal of its conditions";

fn address(row: &mut Fields) -> Option<String> {
    Some(endpoint(&row.text("hostname")?, row.number("port")))
}

/// Kuma speaks TLS to a port only when it is to warn of the certificate.
pub fn port(monitor: &mut Item, row: &mut Fields) {
    let is_mail = [25, 587].iter().any(|port| row.0.get("port").is_some_and(|it| it == port));
    monitor.watch("tcp", address(row));
    let security = row.text("smtp_security").filter(|_| monitor.get("expiry_notify") == true);
    match security.as_deref() {
        _ if row.text("expected_tls_alert").is_some_and(|it| it != "none") => {
            monitor.note(Fate::Weaker, "Belfry connects, and does not wait for a TLS alert");
        }
        Some("secure") => drop(monitor.set("monitor_type", "tls")),
        Some("starttls") if is_mail => {
            monitor.set("monitor_type", "smtp").set("smtp_security", "starttls");
        }
        Some("starttls") => monitor.note(Fate::Weaker, "Belfry speaks STARTTLS only for SMTP"),
        _ => {}
    }
}

pub fn dns(monitor: &mut Item, row: &mut Fields) {
    monitor
        .watch("dns", row.text("hostname"))
        .copy(row, &[("dns_record_type", "dns_resolve_type")]);
    let servers = row.text("dns_resolve_server").unwrap_or_default();
    let servers: Vec<_> = servers.split(',').filter(|it| !it.trim().is_empty()).collect();
    monitor.set("dns_resolver", servers.first().map(|it| endpoint(it, row.number("port"))));
    if servers.len() > 1 {
        monitor.note(Fate::Changed, "it asks only the first of its resolvers");
    }
    let is_text = monitor.get("dns_record_type") == "TXT";
    match &conditions(row)[..] {
        [] => {}
        [(operator, value)] if operator == "equals" || operator == "contains" && is_text => {
            monitor.set("dns_expected", value);
        }
        _ => monitor.note(Fate::Weaker, LOST_CONDITIONS),
    }
}

/// Each one's operator and value. A group of conditions has neither.
fn conditions(row: &mut Fields) -> Vec<(String, String)> {
    let pair = |mut it: Fields| {
        (it.text("operator").unwrap_or_default(), it.text("value").unwrap_or_default())
    };
    row.unpack("conditions").parts("conditions").into_iter().map(pair).collect()
}

/// Turns a single condition into one on the service's answer.
fn expect(monitor: &mut Item, row: &mut Fields) {
    let (operator, value) = match &conditions(row)[..] {
        [] => return,
        [only] => only.clone(),
        _ => Default::default(),
    };
    let (operator, expected) = match operator.as_str() {
        "equals" => ("==", value),
        "not_equals" => ("!=", value),
        "contains" => ("contains", value),
        "not_contains" => ("not_contains", value),
        "starts_with" => ("matches", format!("^{}", escape(&value))),
        "not_starts_with" => ("not_matches", format!("^{}", escape(&value))),
        "ends_with" => ("matches", format!("{}$", escape(&value))),
        "not_ends_with" => ("not_matches", format!("{}$", escape(&value))),
        _ => return monitor.note(Fate::Weaker, LOST_CONDITIONS),
    };
    monitor.set("value_operator", operator).set("value_expected", expected);
}

pub fn docker(monitor: &mut Item, row: &mut Fields, around: &Surroundings) {
    let mut host = around.row("docker_host", row.number("docker_host")).unwrap_or_default();
    let daemon = host.text("docker_daemon").unwrap_or_default();
    let scheme = if daemon.starts_with('/') { "unix://" } else { "" };
    monitor.watch("docker", row.text("docker_container"));
    monitor.set("docker_host", format!("{scheme}{}", daemon.replacen("http://", "tcp://", 1)));
    if daemon.starts_with("https://") {
        monitor.note(Fate::Paused, "the certificates for its Docker host are not in kuma.db");
    }
}

pub fn database(monitor: &mut Item, kind: &str, row: &mut Fields) {
    let url = row.text("database_connection_string").unwrap_or_default();
    let (url, options) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
    monitor.watch(kind, Some(url.into()));
    for (name, value) in url::form_urlencoded::parse(options.as_bytes()) {
        match (&*name, &*value) {
            ("ssl", "false" | "0") | ("sslmode", "disable") => {}
            ("ssl" | "sslmode", mode) if kind != "redis" => {
                let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
                monitor.set("target", format!("{kind}+tls://{rest}"));
                let is_trusting = mode == "no-verify" || mode.contains("false");
                monitor.set("ignore_tls", is_trusting);
            }
            _ => monitor.note(Fate::Changed, "its connection string loses all options but TLS"),
        }
    }
    if kind == "redis" {
        monitor.set("ignore_tls", row.flag("ignore_tls"));
        return;
    }
    monitor.set("query", row.text("database_query"));
    expect(monitor, row);
    // Kuma keeps MySQL's password, and SNMP's community, in this column.
    if kind == "mysql"
        && let Some(password) = row.text("radius_password")
    {
        let user = url::Url::parse(url).map(|url| url.username().to_owned()).unwrap_or_default();
        let user = percent_encoding::percent_decode_str(&user).decode_utf8_lossy();
        monitor.set("basic_auth_user", user).set("basic_auth_pass", password);
    }
}

pub fn mqtt(monitor: &mut Item, row: &mut Fields) {
    const IN_A_PATH: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'@').add(b'%').add(b' ');
    let host = row.text("hostname").unwrap_or_default();
    let (scheme, host) = host.trim().split_once("://").unwrap_or(("mqtt", &host));
    let (broker, topic) =
        (endpoint(host, row.number("port")), row.text("mqtt_topic").unwrap_or_default());
    monitor.watch(
        "mqtt",
        Some(format!("{scheme}://{broker}/{}", utf8_percent_encode(&topic, IN_A_PATH))),
    );
    monitor
        .copy(row, &[("basic_auth_user", "mqtt_username"), ("basic_auth_pass", "mqtt_password")]);
    expect(monitor, row);
    if !monitor.get("value_expected").is_null() {
        return;
    }
    if row.text("mqtt_check_type").is_some_and(|it| it == "json-query") {
        monitor.note(Fate::Weaker, "any message passes, since Belfry does not query its JSON");
    } else if let Some(keyword) = row.text("mqtt_success_message") {
        monitor.set("value_operator", "contains").set("value_expected", keyword);
    }
}

pub fn smtp(monitor: &mut Item, row: &mut Fields) {
    monitor.watch("smtp", address(row)).set(
        "smtp_security",
        match row.text("smtp_security").as_deref() {
            Some("secure") => "tls",
            Some("starttls") => "starttls",
            Some("nostarttls") => "none",
            _ => "auto",
        },
    );
}

pub fn snmp(monitor: &mut Item, row: &mut Fields) {
    let (agent, oid) = (address(row).unwrap_or_default(), row.text("snmp_oid").unwrap_or_default());
    let version = row.text("snmp_version").unwrap_or("2c".into());
    monitor.watch("snmp", Some(format!("snmp://{agent}/{}", oid.trim().trim_start_matches('.'))));
    monitor.set("snmp_version", format!("v{version}")).copy(
        row,
        &[match version.as_str() {
            "3" => ("basic_auth_user", "snmp_v3_username"),
            _ => ("basic_auth_pass", "radius_password"),
        }],
    );
    if row.text("json_path").is_none_or(|query| query.trim() == "$") {
        monitor.copy(
            row,
            &[("value_operator", "json_path_operator"), ("value_expected", "expected_value")],
        );
    } else {
        monitor.note(Fate::Weaker, "any value passes, since Belfry does not run its JSONata");
    }
}

pub fn ntp(monitor: &mut Item, row: &mut Fields) {
    monitor
        .watch("ntp", address(row))
        .set("ntp_max_offset_ms", row.number("ntp_time_offset_threshold"));
    monitor.note(Fate::Weaker, "Belfry sets no bound on stratum or root dispersion");
}
