//! Upptime's sites and its website.

use belfry_import::Section::{Monitors, Pages};
use serde_json::json;

use crate::{assert_has, assert_notes, read};

const FILE: &str = r#"
owner: acme
workflowSchedule: { uptime: "*/10 * * * *" }
sites:
  - name: API
    url: https://api.example.com/?$filter=a
    method: POST
    body: '{"a": 1}'
    headers: ["Authorization: Bearer $TOKEN", "Content-Type: application/json"]
    expectedStatusCodes: [200, 404]
    maxResponseTime: 5000
    __dangerous__body_down: Error
    __dangerous__body_degraded: Slow
  - { name: Site, url: example.com }
  - { name: Site, check: tcp-ping, url: "2001:db8::1", port: 53 }
  - { name: Secret, url: $SECRET_SITE }
status-website: { name: Acme, cname: status.example.com, navbar: [{ title: Home }] }
"#;

#[test]
fn sites_keep_upptimes_defaults_and_name_what_they_lose() {
    let import = read(FILE);
    assert_has(
        &import,
        Monitors,
        "API",
        json!({
            "target": "https://api.example.com/?$filter=a", "interval_seconds": 600, "retries": 2,
            "accepted_status_codes": "200,404", "degraded_after_ms": 5000, "max_redirects": 3,
            "http_headers": { "Authorization": "Bearer s3cret-t0ken", "Content-Type": "application/json" },
            "assertions": [{ "source": "body", "operator": "not_contains", "expected": "Error" }],
        }),
    );
    assert_has(&import, Monitors, "Site", json!({ "target": "http://example.com" }));
    assert_has(
        &import,
        Monitors,
        "Site (2)",
        json!({ "name": "Site", "target": "[2001:db8::1]:53" }),
    );
    assert_has(
        &import,
        Pages,
        "services",
        json!({
            "custom_domain": "status.example.com",
            "sections": [{ "name": "", "monitors": ["API", "Site", "Site (2)"] }],
        }),
    );
    assert_notes(
        &import,
        &[
            "Left out: Secret: the variable SECRET_SITE",
            "Left out: notifications",
            "Weaker: API: Belfry cannot be degraded",
            "Changed: services: Belfry has no use for `navbar`",
        ],
    );
}

#[test]
fn a_page_is_published_only_if_the_file_shows_that_it_was_public() {
    for (rest, is_public) in [
        ("", false),
        ("status-website: { name: Acme }", false),
        ("status-website: { publish: false }", false),
        ("status-website: { publish: true }\nskipGeneratingWebsite: true", false),
        ("status-website: { publish: true }", true),
    ] {
        let import = read(&format!("sites: [{{ name: Payroll, url: example.com }}]\n{rest}"));
        assert_has(&import, Pages, "services", json!({ "published": is_public }));
        let is_listed = crate::notes(&import).concat().contains("services: it is not published");
        assert_eq!(is_listed, !is_public, "{rest}");
    }
}
