//! Every write has a step here: its name, its input, and perhaps a name for its reply.
//!
//! In an input, `@shop` is the id in the reply named `shop`, and `@drafts/data/0` is that of a part
//! of one. A step that reads a list waits until there is something in it.

use serde_json::{Value, json};

/// `host` fails every check, and takes webhooks under `/hook`.
pub fn set_up(host: &str) -> Value {
    let shop = json!({
        "name": "Shop",
        "target": format!("http://ann:PLANTED-login@{host}/?key=PLANTED-query"),
        "http_method": "POST",
        "http_headers": { "X-Key": "PLANTED-header" },
        "http_body": r#"{"password": "PLANTED-body"}"#,
        "retries": 0,
    });
    let hook = json!({ "url": format!("http://{host}/hook/PLANTED-hook") });
    let sections = json!([{ "name": "Services", "monitors": ["Shop"] }]);
    json!([
        ["create_channel", { "name": "Ops", "kind": "webhook", "config": hook, "is_default": true }, "channel"],
        ["create_monitor", shop, "shop"],
        ["create_monitor", { "name": "Spare", "target": format!("http://PLANTED-token@{host}") }, "spare"],
        ["test_monitor", shop],
        ["create_tag", { "name": "prod" }, "tag"],
        ["create_location", { "name": "fra" }, "location"],
        ["create_status_page", { "slug": "one", "title": "One", "password": "PLANTED-page" }, "one"],
        ["set_sections", { "id": "@one", "sections": sections }],
        ["list_components", { "status_page_id": "@one" }, "components"],
        ["create_status_page", { "slug": "two", "title": "Two", "sections": sections }, "two"],
        ["add_component", { "status_page_id": "@one", "name": "Support" }, "support"],
        ["update_settings", { "public_url": format!("http://{host}") }],
        ["set_subscription", { "id": "@one", "enabled": true, "webhooks": true }],
        ["create_incident", { "status_page_id": "@one", "title": "Phones", "components": ["@support"] }, "incident"],
        ["create_alert_source", { "name": "Grafana", "kind": "grafana" }, "source"],
        ["create_user", { "username": "ann", "role": "editor", "password": "PLANTED-password" }, "user"],
        ["create_invitation", { "invitee": "bob", "role": "viewer" }, "invitation"],
        ["update_oidc", { "client_secret": "PLANTED-oidc" }],
        ["update_settings", { "heartbeat_url": format!("http://{host}/PLANTED-heartbeat") }],
        ["check_now", { "id": "@shop" }],
        ["list_events", { "id": "@shop" }, "events"],
        // After the check, so that the first event is the shop's outage.
        ["start_maintenance", { "title": "Upgrade", "monitor_ids": ["@spare"] }, "upgrade"],
        ["list_drafts", { "status_page_id": "@one" }, "drafts_on_one"],
        ["list_drafts", { "status_page_id": "@two" }, "drafts_on_two"],
    ])
}

pub fn work() -> Value {
    let incident = json!({ "status_page_id": "@one", "incident_id": "@incident" });
    json!([
        ["discard_draft", { "draft_id": "@drafts_on_one/data/0" }],
        ["approve_draft", { "draft_id": "@drafts_on_two/data/0" }],
        ["acknowledge", { "id": "@shop" }],
        ["mute", { "minutes": 5 }],
        ["unmute", {}],
        ["test_channel", { "id": "@channel" }],
        ["update_channel", { "id": "@channel", "name": "On call" }],
        ["update_monitor", { "id": "@shop", "description": "The shop" }],
        ["replace_monitor", { "id": "@spare", "name": "Spare", "monitor_type": "push" }],
        ["set_monitor_tags", { "id": "@shop", "tags": ["prod"] }],
        ["bulk_edit", { "filter": {}, "set": { "tags": { "add": ["prod"] } } }],
        ["mark_false_outage", { "id": "@shop", "event_id": "@events/data/0", "false_outage": true }],
        ["pause_monitor", { "id": "@spare" }],
        ["resume_monitor", { "id": "@spare" }],
        ["update_tag", { "id": "@tag", "color": "#ff0000" }],
        ["update_location", { "id": "@location", "label": "Frankfurt" }],
        ["replace_location_token", { "id": "@location" }],
        ["update_status_page", { "id": "@one", "published": true }],
        ["update_component", { "status_page_id": "@one", "component_id": "@components/data/0", "name": "Store" }],
        ["add_incident_update", { "status_page_id": "@one", "incident_id": "@incident", "status": "identified", "body": "Found." }, "update"],
        ["update_incident", { "status_page_id": "@one", "incident_id": "@incident", "components": ["@components/data/0"] }],
        ["edit_incident", { "status_page_id": "@one", "incident_id": "@incident", "title": "The shop" }],
        ["hand_over_incident", incident],
        ["take_over_incident", incident],
        ["retract_incident", incident],
        ["schedule_maintenance", { "title": "Move", "strategy": "manual", "monitor_ids": ["@spare"] }, "move"],
        ["update_maintenance", { "id": "@upgrade", "title": "Big upgrade" }],
        ["end_maintenance", { "id": "@upgrade" }],
        ["approve_subscriber", { "status_page_id": "@one", "subscriber_id": "@subscriber" }],
        ["replace_alert_source_token", { "id": "@source" }],
        ["reset_alert_source", { "id": "@source" }],
        ["update_user", { "id": "@user", "password": "PLANTED-another" }],
        ["create_token", { "name": "brief", "scope": "read" }, "token"],
        ["apply_config", { "document": "tags: [{ name: more }]" }],
    ])
}

pub fn tear_down() -> Value {
    json!([
        ["revoke_token", { "id": "@token" }],
        ["revoke_invitation", { "id": "@invitation" }],
        ["delete_user", { "id": "@user" }],
        ["delete_alert_source", { "id": "@source" }],
        ["delete_subscriber", { "status_page_id": "@one", "subscriber_id": "@subscriber" }],
        ["delete_maintenance", { "id": "@upgrade" }],
        ["delete_maintenance", { "id": "@move" }],
        ["delete_incident_update", { "status_page_id": "@one", "incident_id": "@incident", "update_id": "@update" }],
        ["delete_incident", { "status_page_id": "@one", "incident_id": "@incident" }],
        ["delete_component", { "status_page_id": "@one", "component_id": "@support" }],
        ["delete_status_page", { "id": "@one" }],
        ["delete_status_page", { "id": "@two" }],
        ["delete_tag", { "id": "@tag" }],
        ["delete_location", { "id": "@location" }],
        ["delete_monitor", { "id": "@shop" }],
        ["delete_monitor", { "id": "@spare" }],
        ["delete_channel", { "id": "@channel" }],
    ])
}
