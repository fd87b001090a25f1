//! Reading, refusing and writing settings.

use belfry_checks::{MonitorType, Settings};
use belfry_domain::secret::{masked, reveal};
use belfry_domain::word::Word;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::servers::tls::Identity;
use crate::{parse, with};

#[test]
fn each_mistake_names_its_field() {
    let [one, other] = ["a", "b"].map(Identity::self_signed);
    let asserting =
        |assertion| json!({ "assertions": [{ "source": "status", "expected": 200 }, assertion] });
    let of_type = |monitor_type, target, more| {
        with(json!({ "monitor_type": monitor_type, "target": target }), more)
    };
    for (fields, expected) in [
        (json!({ "monitor_type": "smoke" }), "monitor_type: `smoke` is not one of http, keyword"),
        (json!({ "target": "example.com" }), "target: must be an http or https URL"),
        (
            json!({ "target": format!("http://a.test/{}", "a".repeat(2048)) }),
            "target: must be at most 2048",
        ),
        (json!({ "colour": null }), "colour: is not a known field"),
        (json!({ "keyword": "ok" }), "keyword: does not apply to http monitors"),
        (json!({ "monitor_type": "keyword" }), "keyword: is required"),
        (
            json!({ "monitor_type": "keyword", "keyword": "a", "http_method": "HEAD" }),
            "http_method: must not be HEAD",
        ),
        (json!({ "max_redirects": "ten" }), "max_redirects: must be a whole number"),
        (json!({ "accepted_status_codes": "2xx" }), "accepted_status_codes: must be codes"),
        (json!({ "http_headers": { "A": "b\r\nC: d" } }), "http_headers.A: must be one line"),
        (json!({ "http_headers": { "A b": "c" } }), "http_headers.A b: is not a valid header name"),
        (json!({ "http_body": "a=1" }), "http_body: must be JSON"),
        (json!({ "http_body": "1".repeat(70_000) }), "http_body: must be at most 64 KiB"),
        (json!({ "auth_method": "bearer" }), "secret: is required"),
        (json!({ "auth_method": "oauth2" }), "oauth_token_url: must be an http"),
        (json!({ "auth_method": "mtls" }), "tls_client_cert: is required"),
        (json!({ "tls_ca_cert": "junk" }), "tls_ca_cert: must hold a certificate"),
        (
            json!({ "tls_client_cert": one.pem, "tls_client_key": other.key.serialize_pem() }),
            "tls_client_key: is not the key of the certificate",
        ),
        (json!({ "proxy_url": "ftp://proxy.test" }), "proxy_url: must be an http"),
        (json!({ "target": "http://[::1]", "ip_family": "ipv4" }), "ip_family: must be auto or"),
        (asserting(json!({ "source": "header" })), "assertions[1].property: is required"),
        (
            asserting(json!({ "source": "body", "value": 1 })),
            "assertions[1].value: is not a known field",
        ),
        (
            asserting(json!({ "source": "time", "operator": "<", "expected": "1s" })),
            "assertions[1].expected: must be a number",
        ),
        (
            asserting(json!({ "source": "body", "operator": "matches", "expected": "(" })),
            "assertions[1].expected: must be a regular",
        ),
        (
            json!({ "monitor_type": "json_query", "json_path": "a[", "json_expected": 1 }),
            "json_path: must be a JSONPath",
        ),
        (
            json!({ "monitor_type": "json_query", "json_path": "$..*..*", "json_expected": 1 }),
            "json_path: must hold `..` no more",
        ),
        (of_type("tcp", "db.test", json!({})), "target: must be a host and a port"),
        (of_type("ping", "db.test:22", json!({})), "target: must be a name or an IP address"),
        (
            of_type("dns", "a.test", json!({ "dns_expected": "10.0" })),
            "dns_expected: must be one IP address",
        ),
        (of_type("group", "a.test", json!({})), "target: must be empty"),
        (of_type("push", "", json!({ "cron": "often" })), "cron: must be five fields"),
        (
            of_type("push", "", json!({ "cron": "0 0 * * *", "timezone": "Mars" })),
            "timezone: is not an IANA zone",
        ),
    ] {
        let problems = parse(with(json!({ "target": "https://a.test" }), fields)).unwrap_err();
        assert!(problems.to_string().starts_with(expected), "{problems}");
    }
}

#[test]
fn settings_show_masked_and_read_back_whole_among_the_defaults_of_other_types() {
    let settings = parse(json!({
        "monitor_type": "json_query", "target": "https://ann:hush@a.test/?key=hush",
        "json_path": "ok", "json_expected": true, "http_headers": { "X-Key": "hush" },
        "http_body": "\"hush\"", "proxy_url": "socks5://bob:hush@proxy.test", "dns_expected": "",
    }))
    .unwrap();
    assert!(!format!("{settings:?} {}", masked(&settings)).contains("hush"));
    assert_eq!(reveal(&settings).to_string().matches("hush").count(), 5);
    assert_eq!(settings.host().unwrap().to_string(), "a.test");
    assert_eq!(parse(with(Settings::defaults().clone().into(), reveal(&settings))), Ok(settings));
}

#[test]
fn the_brief_form_holds_only_what_was_set() {
    let fields = json!({ "monitor_type": "http", "target": "https://a.test", "max_redirects": 0 });
    let settings = parse(with(fields.clone(), json!({ "http_method": "GET" }))).unwrap();
    assert_eq!(settings.serialize_briefly(serde_json::value::Serializer).unwrap(), fields);
}

#[test]
fn every_field_has_a_flat_schema_with_a_description_and_a_default() {
    let schemas = Value::from(Settings::properties().clone()).to_string();
    assert!(!schemas.contains("$ref") && !schemas.contains("\"format\""), "{schemas}");
    for name in MonitorType::ALL.iter().flat_map(|monitor_type| monitor_type.fields()) {
        let schema = &Settings::properties()[name];
        assert!(schema["description"].is_string(), "{name}");
        assert_eq!(schema.get("default"), Settings::defaults().get(name), "{name}");
    }
}

proptest! {
    #[test]
    fn whatever_is_accepted_is_written_back_the_same(
        monitor_type in select(MonitorType::ALL),
        target in "(https?://)?(u:p@)?[a-z0-9.é]{0,8}(:[0-9]{1,5})?(/[ -~é]{0,12})?",
        name in select(Settings::defaults().keys().skip(2).collect::<Vec<_>>()),
        value in prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), (0..99).prop_map(Value::from), ".{0,9}".prop_map(Value::from)],
    ) {
        if let Ok(settings) = parse(json!({ "monitor_type": monitor_type, "target": target, name: value })) {
            prop_assert_eq!(parse(reveal(&settings)), Ok(settings));
        }
    }
}
