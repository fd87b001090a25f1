//! What these types accept and refuse. Nothing here connects.

use belfry_domain::secret::{masked, reveal};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::monitor;
use crate::{parse, with};

#[test]
fn each_mistake_names_its_field() {
    let steps = |step: Value| json!({ "steps": [{ "extract": [{ "name": "a", "source": "json", "property": "a" }] }, step] });
    let none = || json!({});
    for (name, target, fields, expected) in [
        ("postgres", "mysql://db.test", none(), "target: must be host:port, or a URL that starts"),
        ("postgres", "postgres://db.test?sslmode=prefer", none(), "target: takes one option"),
        ("mysql", "mysql://ann:12/hush@db.test", none(), "target: takes no options"),
        ("mysql", "mysql://db.test/a%00b", none(), "target: must not hold control"),
        ("mysql", "db.test", json!({ "query": "1".repeat(9000) }), "query: must be at most 8192"),
        ("mysql", "db.test", json!({ "value_operator": "<" }), "value_expected: is required"),
        ("redis", "redis://db.test/one", none(), "target: must have a database's number"),
        ("redis", "db.test", json!({ "query": "FLUSHALL" }), "query: must start with one of PING"),
        ("redis", "db.test", json!({ "query": "GET a\r\nDEL a" }), "query: must be one line"),
        ("mqtt", "db.test", json!({ "value_expected": 1 }), "target: must have a topic"),
        ("mqtt", "mqtt://db.test/a/%23/b", none(), "target: must have a topic"),
        (
            "rabbitmq",
            "db.test",
            json!({ "basic_auth_pass": "a\0b" }),
            "basic_auth_pass: must not hold a NUL",
        ),
        ("ssh", "ssh://ann:hush@db.test", none(), "ssh_fingerprint: is required with a login"),
        (
            "ssh",
            "db.test",
            json!({ "ssh_fingerprint": "ab:cd" }),
            "ssh_fingerprint: must be SHA256",
        ),
        ("udp", "db.test", none(), "target: must be host:port"),
        (
            "udp",
            "db.test:9",
            json!({ "payload": "f", "payload_encoding": "hex" }),
            "payload: must be pairs",
        ),
        ("snmp", "snmp://db.test/sysName.0", none(), "target: must have a numeric OID"),
        ("snmp", "db.test", json!({ "snmp_version": "v3" }), "basic_auth_user: must not be empty"),
        (
            "snmp",
            "snmp://ann:hush@db.test",
            json!({ "snmp_version": "v3" }),
            "basic_auth_pass: must be at least 8",
        ),
        ("websocket", "https://a.test", none(), "target: must be a ws or wss URL"),
        ("domain_expiry", "https://a.test", none(), "target: must be a registered domain"),
        ("docker", "shop", none(), "docker_host: must be unix://"),
        (
            "docker",
            "../info",
            json!({ "docker_host": "tcp://a.test" }),
            "target: must be a container's",
        ),
        ("real_browser", "https://a.test", none(), "browser_url: must be a browser's"),
        (
            "real_browser",
            "file:///page.html",
            json!({ "browser_url": "ws://b.test" }),
            "target: must be an http",
        ),
        ("http_flow", "https://a.test", none(), "steps: must be from 1 to 10"),
        (
            "http_flow",
            "https://a.test",
            steps(json!({ "uri": "/" })),
            "steps[1]: is not a known field",
        ),
        (
            "http_flow",
            "https://a.test",
            steps(json!({ "url": "/{{b}}" })),
            "steps[1].url: uses {{b}}",
        ),
        (
            "http_flow",
            "https://a.test",
            steps(json!({ "url": "//b{{a}}.test" })),
            "steps[1].url: may hold values in its path",
        ),
        (
            "http_flow",
            "https://a.test",
            steps(json!({ "http_body": "{" })),
            "steps[1].http_body: must be JSON",
        ),
    ] {
        let problems = parse(with(monitor(name, target), fields)).unwrap_err().to_string();
        assert!(
            problems.starts_with(expected) && !problems.contains("hush"),
            "{target}: {problems}"
        );
    }
}

#[test]
fn secrets_are_masked_and_read_back() {
    let step =
        json!({ "url": "/?key=hush", "http_headers": { "A": "hush" }, "http_body": "\"hush\"" });
    let privacy = json!({ "snmp_version": "v3", "snmp_privacy_password": "hush-hush" });
    for (name, target, fields) in [
        ("postgres", "postgres://ann:hush@db.test/shop", json!({ "basic_auth_pass": "hush" })),
        ("snmp", "snmp://hush@db.test", json!({})),
        ("snmp", "snmp://ann:hush-hush@db.test", privacy),
        ("udp", "db.test:9", json!({ "payload": "hush" })),
        ("http_flow", "https://a.test", json!({ "steps": [step] })),
        ("real_browser", "https://a.test", json!({ "browser_url": "wss://b.test?token=hush" })),
    ] {
        let settings = parse(with(monitor(name, target), fields)).unwrap();
        assert!(!masked(&settings).to_string().contains("hush"), "{settings:?}");
        assert_eq!(parse(reveal(&settings)), Ok(settings));
    }
}

#[test]
fn an_edit_keeps_a_password_only_for_the_same_server_no_less_protected() {
    let key = |letter: &str| json!({ "ssh_fingerprint": format!("SHA256:{}A", letter.repeat(42)) });
    let target = |target| json!({ "target": target });
    let flow = |url| json!({ "steps": [{ "url": url }] });
    let browser = |url| json!({ "browser_url": url });
    for (name, start, before, after, may_keep) in [
        ("postgres", "db.test", json!({}), target("postgres+tls://db.test/other"), true),
        ("postgres", "postgres://db.test?sslmode=require", json!({}), target("db.test"), false),
        ("redis", "db.test", json!({}), target("db.test:6380"), false),
        ("smtp", "db.test", json!({}), json!({ "smtp_security": "none" }), false),
        ("ssh", "db.test", key("A"), key("B"), false),
        ("snmp", "snmp://ann@db.test", json!({ "snmp_version": "v3" }), json!({}), false),
        ("http_flow", "https://a.test", flow("/a"), flow("/b"), true),
        ("http_flow", "https://a.test", flow("/a"), flow("//b.test"), false),
        ("real_browser", "https://a.test", browser("ws://b.test"), browser("ws://c.test"), false),
    ] {
        let start = with(monitor(name, start), json!({ "basic_auth_pass": "hush-hush" }));
        let [old, new] = [before, after].map(|it| parse(with(start.clone(), it)).unwrap());
        assert_eq!(new.may_keep_secrets_of(&old), may_keep, "{old:?} to {new:?}");
    }
}

proptest! {
    #[test]
    fn an_accepted_target_names_the_host_that_was_written(
        (name, scheme) in select(&[
            ("postgres", "postgres"), ("mysql", "mysql+tls"), ("redis", "rediss"), ("mqtt", "mqtt"),
            ("rabbitmq", "amqp"), ("grpc", "grpcs"), ("snmp", "snmp"), ("websocket", "ws"),
        ][..]),
        login in "([a-z%0-9]{0,4}(:[a-z%0-9]{0,4})?@)?",
        host in select(&["db.test", "192.0.2.1", "[2001:db8::1]"][..]),
        rest in "(:[0-9]{1,5})?(/[ -~é]{0,12})?",
    ) {
        if let Ok(settings) = parse(monitor(name, format!("{scheme}://{login}{host}{rest}"))) {
            prop_assert_eq!(settings.host().unwrap().to_string(), host.trim_matches(['[', ']']));
        }
    }
}
