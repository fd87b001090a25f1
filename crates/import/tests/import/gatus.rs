//! Gatus's endpoints, providers and dashboard.

use belfry_import::Section::{Channels, Maintenance, Monitors, Pages};
use serde_json::json;

use crate::{assert_has, assert_notes, notes, read};

const FILE: &str = include_str!("gatus.yaml");

#[test]
fn endpoints_become_monitors_of_their_type() {
    let import = read(FILE);
    let has = |name, fields| assert_has(&import, Monitors, name, fields);
    has(
        "prod/api",
        json!({
            "parent": "prod", "interval_seconds": 90, "timeout_seconds": 5, "retries": 1,
            "http_body": r#"{"query":"{ ping }"}"#, "max_redirects": 0, "accepted_status_codes": "200",
            "http_headers": {
                "Authorization": "Bearer s3cret-t0ken", "X-Version": "1.10", "Content-Type": "application/json",
            },
        }),
    );
    has("site", json!({ "accepted_status_codes": "100-999", "expiry_days": 3 }));
    has("site (domain)", json!({ "target": "example.com", "expiry_days": 30 }));
    has("closed", json!({ "monitor_type": "tcp", "upside_down": true, "active": null }));
    has("name", json!({ "dns_resolver": "192.0.2.53", "dns_expected": "192.0.2.1" }));
    has("mail", json!({ "monitor_type": "smtp", "smtp_security": "starttls" }));
    has("echo", json!({ "payload": "hi", "value_operator": "contains", "value_expected": "hi" }));
    has("backup", json!({ "push_token": "s3cret-t0ken", "grace_seconds": 6 * 3600 }));
}

#[test]
fn a_monitor_that_would_fail_wrongly_is_paused_and_every_loss_is_named() {
    let import = read(FILE);
    for name in ["gone", "inner", "backup"] {
        assert_has(&import, Monitors, name, json!({ "active": false }));
    }
    assert_notes(
        &import,
        &[
            "Left out: hidden: the variable HIDDEN_HOST is not set",
            "Left out: signal: Belfry has no monitor",
            "Left out: pagerduty: the variable PAGER_KEY",
            "Left out: messagebird: Belfry has no provider",
            "Left out: web:",
            "Weaker: prod/api: it alerted a channel that was left out",
            "Weaker: site: Belfry has no equal of its condition 1",
            "Changed: staging/api: Belfry has no use for `colour`",
            "Changed: services: it comes without logo_url: the variable CDN",
        ],
    );
    assert!(!notes(&import).concat().contains("s3cret"));
}

#[test]
fn an_override_becomes_a_channel_of_its_own() {
    let import = read(FILE);
    assert_has(&import, Monitors, "prod/api", json!({ "notifications": ["slack"] }));
    assert_has(&import, Monitors, "staging/api", json!({ "notifications": ["slack (staging)"] }));
    let has = |name, config| assert_has(&import, Channels, name, json!({ "config": config }));
    has("slack (staging)", json!({ "webhook_url": "https://hooks.example.com/quiet" }));
    has(
        "twilio",
        json!({
            "account_sid": "AC123", "auth_token": "abcdefgh", "from": "+15550100", "to": "+15550199",
        }),
    );
    has(
        "custom",
        json!({
            "url": "https://example.com/hook", "method": "POST",
            "body_template": r#"{"text": "{{monitor_name}} is {{event}}"}"#,
        }),
    );
}

#[test]
fn the_dashboard_becomes_a_page_that_is_public_only_if_it_was() {
    let import = read(FILE);
    let sections = &import.document.section(Pages)[0]["sections"];
    assert_eq!(
        sections[0],
        json!({ "name": "prod", "monitors": [{ "monitor": "prod/api", "name": "api" }] })
    );
    assert!(!sections.to_string().contains("hidden"));
    assert_has(
        &import,
        Maintenance,
        "Maintenance",
        json!({ "weekdays": "1,7", "time_to": "01:00" }),
    );
    assert_eq!(import.incidents[0].resolved_at, Some(import.incidents[1].created_at));

    assert_has(&import, Pages, "services", json!({ "title": "Acme", "published": true }));
    let private = read(&format!("{FILE}security: {{ basic: {{ username: ann }} }}"));
    assert_has(&private, Pages, "services", json!({ "published": false }));
}

#[test]
fn a_refused_word_is_not_repeated() {
    let import = crate::read(
        "endpoints: [{ name: It, url: 'https://example.com', method: SEKRET x, conditions: ['[STATUS] == 200'] }]",
    );
    crate::assert_notes(&import, &["Left out: It: http_method: must be one of"]);
    assert!(!crate::notes(&import).concat().to_uppercase().contains("SEKRET"));
}
