//! Vigilant Vole's export.

use belfry_import::Section::{Channels, Maintenance, Monitors, Pages, Tags};
use serde_json::json;

use crate::{assert_has, assert_notes, read};

#[test]
fn its_fields_keep_their_meaning_and_their_defaults() {
    let import = read(include_str!("vole.yaml"));
    assert_has(&import, Tags, "live", json!({ "color": "#16a34a" }));
    assert_has(&import, Channels, "Pager", json!({ "is_default": true }));
    assert_has(
        &import,
        Monitors,
        "shop",
        json!({
            "retries": 0, "accepted_status_codes": "200-299,401", "auth_method": "basic",
            "notifications": [{ "channel": "Pager", "escalation": true }],
        }),
    );
    assert_has(&import, Monitors, "NAS", json!({ "active": false }));
    assert_has(
        &import,
        Monitors,
        "Switch",
        json!({ "snmp_version": "v1", "basic_auth_pass": "hush" }),
    );
    assert_has(
        &import,
        Pages,
        "acme",
        json!({
            "published": true, "sections": [{ "name": "Services", "monitors": ["shop"] }],
        }),
    );
    assert_has(&import, Pages, "staff", json!({ "published": false }));
    assert_has(&import, Maintenance, "Move", json!({ "month_days": "1,last" }));
    assert_notes(
        &import,
        &[
            "Left out: Chat: its secrets are masked",
            "Left out: Queue: Belfry has no monitor of the type `kafka`",
            "Weaker: Cache: Belfry has no use for `keyword`",
        ],
    );
}
