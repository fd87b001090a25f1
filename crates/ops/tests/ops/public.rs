use belfry_domain::id::{MonitorId, PageId};
use belfry_domain::monitor::Status;
use belfry_domain::status::Trouble;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_ops::Actor;
use belfry_ops::public::{Figure, Period, Reach};
use belfry_pages::snapshot::State::{self, Degraded, MajorOutage, Operational, Unknown};
use belfry_pages::{Badge, Document, Placement};
use serde_json::json;

use crate::acme::acme;
use crate::fixture::Fixture;

async fn states(fixture: &Fixture) -> Vec<State> {
    let snapshot = fixture.publication(Reach::Recent).await.snapshot;
    snapshot.components().map(|component| component.state).collect()
}

#[tokio::test]
async fn a_component_follows_its_monitor() {
    let fixture = acme().await;
    assert_eq!(states(&fixture).await, [Unknown, Unknown, Operational]);
    for (status, expected) in [
        (Status::Up, Operational),
        (Status::Degraded, Degraded),
        (Status::Down, MajorOutage),
        (Status::Maintenance, State::Maintenance),
        (Status::Pending, Unknown),
    ] {
        fixture.observe(1, status, |_| {}).await;
        assert_eq!(states(&fixture).await[0], expected, "{status}");
    }
    fixture.observe(1, Status::Pending, |state| state.raw_status_since += HOUR).await;
    assert_eq!(states(&fixture).await[0], Operational, "a blip is not yet news");
    fixture.observe(1, Status::Down, |state| state.trouble = Some(Trouble::MassFailure)).await;
    assert_eq!(states(&fixture).await[0], Unknown);
}

#[tokio::test]
async fn nothing_is_called_operational_while_paused_or_while_no_checks_are_run() {
    let fixture = acme().await;
    fixture.observe(1, Status::Up, |_| {}).await;
    fixture.observe(2, Status::Up, |_| {}).await;
    fixture.call("pause_monitor", json!({ "id": 2 })).await;
    let mut tx = fixture.ops.store.write().await.unwrap();
    tx.note_progress(fixture.clock.now(), 0).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(states(&fixture).await[..2], [Operational, Unknown]);

    fixture.clock.advance(MINUTE);
    assert_eq!(states(&fixture).await[..2], [Unknown, Unknown]);
}

#[tokio::test]
async fn a_person_can_say_that_things_are_worse_but_not_that_they_are_better() {
    let fixture = acme().await;
    fixture.observe(1, Status::Up, |_| {}).await;
    fixture.observe(2, Status::Down, |_| {}).await;
    let impact = |id| json!({ "id": id, "impact": "degraded_performance" });
    let incident = json!({
        "status_page_id": 1, "title": "Trouble", "severity": "danger",
        "components": [impact(1), impact(2), 3],
    });
    fixture.call_as(&Actor::responder(), "create_incident", incident.clone()).await.unwrap();
    assert_eq!(states(&fixture).await, [Operational, MajorOutage, Operational]);

    fixture.call("create_incident", incident).await;
    assert_eq!(states(&fixture).await, [Degraded, MajorOutage, MajorOutage]);

    let resolve = json!({ "status_page_id": 1, "incident_id": 2, "resolved": true });
    fixture.call("update_incident", resolve).await;
    assert_eq!(states(&fixture).await, [Operational, MajorOutage, Operational]);
}

#[tokio::test]
async fn no_format_holds_a_target_an_error_a_private_name_or_an_unlisted_monitor() {
    let fixture = acme().await;
    fixture.observe(1, Status::Down, |state| state.message = "refused by db-7".into()).await;
    let window = json!({ "title": "Work", "monitor_ids": [1, 3], "status_page_ids": [1] });
    fixture.call("start_maintenance", window).await;
    fixture.call("start_maintenance", json!({ "title": "Unannounced", "monitor_ids": [1] })).await;
    let incident = json!({ "status_page_id": 1, "title": "Trouble", "components": [1] });
    fixture.call("create_incident", incident).await;

    let snapshot = fixture.publication(Reach::Everything).await.snapshot;
    let render = |it: Document| it.render(&snapshot, Placement::Served).unwrap().body;
    let everything: String = Document::all(&snapshot).map(render).collect();
    assert!(everything.contains("Affects Checkout<"));
    for private in ["10.0.0.5", "db-7", "checkout-eu-1", "Unlisted", "Unannounced"] {
        assert!(!everything.contains(private), "{private}");
    }
}

#[tokio::test]
async fn a_recent_snapshot_drops_old_incidents_but_never_an_open_one() {
    let fixture = acme().await;
    for id in 1..=53 {
        fixture.call("create_incident", json!({ "status_page_id": 1, "title": "Trouble" })).await;
        let change = json!({ "status_page_id": 1, "incident_id": id, "resolved": id > 1 });
        fixture.call("update_incident", change).await;
    }
    fixture.clock.advance(100 * DAY);
    let recent = fixture.publication(Reach::Recent).await.snapshot.incidents;
    assert_eq!(recent.iter().rev().map(|it| it.id.0).take(2).collect::<Vec<_>>(), [1, 4]);
    assert_eq!(fixture.publication(Reach::Everything).await.snapshot.incidents.len(), 53);
}

#[tokio::test]
async fn an_unpublished_page_has_only_a_preview() {
    let fixture = acme().await;
    fixture.call("update_status_page", json!({ "id": 1, "published": false })).await;
    let ops = &fixture.ops;
    assert_eq!(ops.publication(PageId(1), Reach::Recent, "").await.unwrap(), None);
    assert!(ops.listings().await.unwrap().1.is_empty());
    assert!(ops.listed_monitors().await.unwrap().is_empty());
    assert_eq!(ops.preview(&Actor::local(), PageId(1)).await.unwrap().page.title, "Acme");
}

#[tokio::test]
async fn a_page_that_hides_uptime_has_none_in_its_badges() {
    let fixture = acme().await;
    fixture.observe(1, Status::Up, |_| {}).await;
    fixture.clock.advance(HOUR);
    for (is_shown, percent) in [(true, Some(100.0)), (false, None)] {
        fixture.call("update_status_page", json!({ "id": 1, "show_uptime": is_shown })).await;
        let shown = fixture.publication(Reach::Recent).await;
        let badge = fixture.ops.badge(&shown, MonitorId(1), Figure::Uptime, Period::Day).await;
        let expected = Badge::uptime(&shown.snapshot.page, "24h", percent);
        assert_eq!(badge.unwrap().to_string(), expected.to_string());
    }
}
