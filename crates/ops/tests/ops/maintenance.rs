use belfry_domain::time::{HOUR, MINUTE};
use belfry_ops::public::Reach;
use serde_json::json;

use crate::acme::acme;
use crate::fixture::Fixture;

async fn covered(fixture: &Fixture) -> Vec<i64> {
    let mut db = fixture.ops.store.read().await.unwrap();
    let maintenance = db.maintenance(fixture.clock.now()).await.unwrap();
    let mut monitors: Vec<_> = maintenance.monitors.keys().map(|id| id.0).collect();
    monitors.sort_unstable();
    monitors
}

#[tokio::test]
async fn manual_maintenance_covers_a_groups_members_until_it_is_ended() {
    let fixture = acme().await;
    fixture.call("create_monitor", json!({ "name": "All", "monitor_type": "group" })).await;
    let inner = json!({ "name": "Inner", "monitor_type": "group", "parent_id": 4 });
    fixture.call("create_monitor", inner).await;
    fixture.call("update_monitor", json!({ "id": 2, "parent_id": 5 })).await;

    let started =
        fixture.call("start_maintenance", json!({ "title": "Work", "monitor_ids": [4] })).await;
    assert_eq!([&started["strategy"], &started["state"]], ["manual", "active"]);
    assert_eq!(covered(&fixture).await, [2, 4, 5]);

    let ended = fixture.call("end_maintenance", json!({ "id": 1 })).await;
    assert_eq!(json!([ended["active"], ended["state"]]), json!([false, "ended"]));
    assert!(covered(&fixture).await.is_empty());
}

#[tokio::test]
async fn a_scheduled_window_opens_and_closes_by_the_clock_alone() {
    let fixture = acme().await;
    let window = json!({
        "title": "Backups", "strategy": "daily", "time_from": "14:00", "time_to": "15:00",
        "timezone": "Europe/Berlin", "monitor_ids": ["Search"], "status_page_ids": ["acme"],
    });
    let window = fixture.call("schedule_maintenance", window).await;
    assert_eq!([&window["state"], &window["opens_at"]], ["scheduled", "2030-01-01T13:00:00.000Z"]);
    assert_eq!(fixture.call("update_maintenance", window.clone()).await, window);

    fixture.clock.advance(HOUR - MINUTE / 2);
    let opens_at = fixture.clock.now() + MINUTE / 2;
    assert_eq!(fixture.publication(Reach::Recent).await.expires_at, opens_at);
    let mut db = fixture.ops.store.read().await.unwrap();
    assert_eq!(db.maintenance(fixture.clock.now()).await.unwrap().next_change, Some(opens_at));

    fixture.clock.advance(MINUTE);
    assert_eq!(covered(&fixture).await, [2]);
    let listed = fixture.call("list_maintenance", json!({ "state": "active" })).await;
    assert_eq!(listed["data"][0]["closes_at"], "2030-01-01T14:00:00.000Z");
    fixture.clock.advance(HOUR);
    assert!(covered(&fixture).await.is_empty());

    assert_eq!(fixture.call("end_maintenance", json!({ "id": 1 })).await["state"], "paused");
    assert!(fixture.publication(Reach::Recent).await.snapshot.maintenance.is_empty());
}

#[tokio::test]
async fn a_mistake_in_a_window_names_its_field() {
    let fixture = acme().await;
    for (field, value, expected) in [
        ("title", json!(" "), "title: must not be empty"),
        ("title", json!("Moving 10.0.0.5"), "title: would show the public"),
        ("monitor_ids", json!([1, 9]), "monitor_ids[1]: there is no monitor 9"),
        ("strategy", json!("weekly"), "weekdays: is required when the strategy is weekly"),
        ("start_at", json!("tomorrow"), "start_at: is not an RFC 3339 time"),
        ("time_form", json!("02:00"), "time_form: is not a known field"),
    ] {
        let mut window = json!({ "title": "Work", "status_page_ids": [1] });
        window[field] = value;
        let refusal = fixture.refusal("schedule_maintenance", window).await;
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[tokio::test]
async fn a_document_names_what_its_windows_cover_and_survives_a_round_trip() {
    let fixture = acme().await;
    let apply = async |document: String, mode| {
        let input = json!({ "document": document, "mode": mode, "confirm": true });
        fixture.call("apply_config", input).await["changes"].take()
    };
    let document = "
maintenance:
  - { title: Backups, strategy: cron, cron: 0 2 * * 0, duration_minutes: 30, monitors: [Search] }
  - { title: Backups, active: false, status_pages: [acme] }
settings: { public_url: 'https://acme.test' }
subscriptions: [{ status_page: acme, webhooks: true }]";
    apply(document.into(), "merge").await;
    assert_eq!(apply(document.into(), "merge").await, json!([]));

    let mut exported = fixture.call("export_config", json!({})).await;
    let expected =
        json!({ "title": "Backups", "active": false, "monitors": [], "status_pages": ["acme"] });
    assert_eq!(exported["maintenance"][1], expected);
    assert_eq!(exported["subscriptions"][0]["webhooks"], true);
    assert_eq!(apply(exported.to_string(), "replace").await, json!([]));

    exported["maintenance"].as_array_mut().unwrap().pop();
    exported["subscriptions"].take();
    let changes = apply(exported.to_string(), "replace").await;
    assert_eq!([&changes[0]["section"], &changes[1]["action"]], ["subscriptions", "delete"]);

    let mistaken = json!({ "document": document.replace("[Search]", "[Serch]") });
    let refusal = fixture.refusal("apply_config", mistaken).await;
    assert!(
        refusal.contains("maintenance[0].monitors[0]") && refusal.contains("line 3"),
        "{refusal}"
    );
}

#[tokio::test]
async fn merging_a_document_again_does_not_reopen_a_window_that_was_ended() {
    let fixture = acme().await;
    let document = json!({ "document": "maintenance: [{ title: Move, monitors: [Search] }]" });
    fixture.call("apply_config", document.clone()).await;
    fixture.call("end_maintenance", json!({ "id": 1 })).await;
    assert_eq!(fixture.call("apply_config", document).await["changes"], json!([]));
    assert_eq!(fixture.call("get_maintenance", json!({ "id": 1 })).await["active"], false);
}
