//! The overview, the monthly report, and what is done with an incident afterwards.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::monitor::Status;
use belfry_domain::status::{Event, EventKind, State};
use belfry_domain::time::{DAY, HOUR};
use belfry_ops::dashboard::{GetReport, GetReportCsv};
use belfry_ops::{Actor, Operation};
use belfry_store::states::Kept;
use serde_json::{Value, json};

use crate::fixture::Fixture;

async fn with_monitors(names: &[&str]) -> Fixture {
    let fixture = Fixture::new().await;
    for name in names {
        fixture.call("create_monitor", json!({ "name": name, "monitor_type": "push" })).await;
    }
    fixture
}

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_overview_pages_by_status_and_then_name_and_counts_everything() {
    let fixture = with_monitors(&["alpha", "Delta", "charlie", "Bravo"]).await;
    fixture.call("pause_monitor", json!({ "id": 1 })).await;

    let page = fixture.call("get_overview", json!({ "limit": 2, "offset": 2 })).await;
    assert_eq!(names(&page["rows"]), ["Delta", "alpha"]);
    let counts = json!([{ "status": "unknown", "count": 3 }, { "status": "paused", "count": 1 }]);
    let found = fixture.call("get_overview", json!({ "q": "L", "status": "unknown" })).await;
    assert_eq!((names(&found["rows"]), &found["counts"]), (vec!["charlie", "Delta"], &counts));
    let beyond = fixture.call("get_overview", json!({ "offset": u32::MAX })).await;
    assert_eq!((&beyond["rows"], &beyond["matching"]), (&json!([]), &json!(4)));
}

#[tokio::test]
async fn those_that_are_up_come_between_the_unwell_and_the_paused_on_every_page() {
    let fixture = with_monitors(&["a paused", "b down", "e up", "D up", "c up", "f new"]).await;
    let mut tx = fixture.ops.store.write().await.unwrap();
    for (id, status) in (1..).zip([Status::Up, Status::Down, Status::Up, Status::Up, Status::Up]) {
        let mut state = State::new(Time::EPOCH);
        state.status = status;
        let kept = Kept { state, memory: Default::default(), expectation: None };
        tx.put_states(&[(MonitorId(id), &kept, None)]).await.unwrap();
    }
    tx.commit().await.unwrap();
    fixture.call("pause_monitor", json!({ "id": 1 })).await;

    let all = ["b down", "f new", "c up", "D up", "e up", "a paused"];
    for (offset, name) in all.into_iter().enumerate() {
        let page = fixture.call("get_overview", json!({ "limit": 1, "offset": offset })).await;
        assert_eq!((names(&page["rows"]), &page["matching"]), (vec![name], &json!(6)));
    }
    for (filter, expected) in [
        (json!({ "status": "up" }), vec!["c up", "D up", "e up"]),
        (json!({ "q": "d" }), vec!["b down", "D up", "a paused"]),
        (json!({ "q": "d", "status": "up", "type": "push" }), vec!["D up"]),
        (json!({ "tag": "none" }), vec![]),
        (json!({ "group": 1 }), vec![]),
    ] {
        let page = fixture.call("get_overview", filter).await;
        assert_eq!(page["matching"], expected.len());
        assert_eq!(names(&page["rows"]), expected);
    }
}

#[tokio::test]
async fn a_report_counts_only_its_own_month_and_no_name_becomes_a_formula() {
    let fixture = with_monitors(&["unwatched", "=SUM(1;2)"]).await;
    let december: Time = "2029-12-01T00:00:00Z".parse().unwrap();
    let mut state = State::new(december);
    state.watched_since = Some(december - DAY);
    let over_the_turn_of_the_month = Event {
        id: OutageId(1),
        monitor_id: MonitorId(2),
        kind: EventKind::Down,
        started_at: december - HOUR,
        ended_at: Some(december + HOUR),
        cause: None,
        message: String::new(),
    };
    let kept = Kept { state, memory: Default::default(), expectation: None };
    let mut tx = fixture.ops.store.write().await.unwrap();
    tx.put_states(&[(MonitorId(2), &kept, None)]).await.unwrap();
    tx.put_events(&[over_the_turn_of_the_month], &HashMap::new()).await.unwrap();
    tx.commit().await.unwrap();

    let ask = GetReportCsv(GetReport { month: Some("2029-12".into()), tag: None });
    let report = fixture.ops.query(&Actor::local(), ask).await.unwrap();
    let text = GetReportCsv::file(&report).unwrap().text;
    let rows: Vec<_> = text.lines().skip(1).collect();
    assert_eq!(
        rows,
        [r#"2,"'=SUM(1;2)",99.865,1,3600,0,0,0"#, r#"1,"unwatched","",0,0,0,0,2678400"#]
    );
    for month in ["2029-13", "1900-01", "December"] {
        let refusal = fixture.refusal("get_uptime_report", json!({ "month": month })).await;
        assert_eq!(refusal, "month: must be a month such as 2030-01");
    }
}

#[tokio::test]
async fn an_incident_is_outlined_from_its_timeline_and_a_retraction_clears_its_components() {
    let fixture = with_monitors(&["Shop"]).await;
    let page = json!({ "slug": "acme", "title": "Acme", "sections": [{ "monitors": ["Shop"] }] });
    fixture.call("create_status_page", page).await;
    let opening = json!({ "status_page_id": 1, "title": "Slow", "body": "Looking.\nMore.", "components": [1] });
    fixture.call("create_incident", opening).await;
    fixture.clock.advance(HOUR);

    let which = json!({ "status_page_id": 1, "incident_id": 1 });
    let outline = fixture.call("outline_postmortem", which.clone()).await["markdown"].to_string();
    assert!(outline.contains(
        r"It affected Shop.\n\n## Timeline (UTC)\n\n- **1 Jan 2030, 12:00**: Looking.\n"
    ));

    fixture.call("retract_incident", which.clone()).await;
    let twice = fixture.call("retract_incident", which).await;
    let shown = [&twice["title"], &twice["status"], &twice["components"]];
    assert_eq!(shown, [&json!("Retracted: Slow"), &json!("resolved"), &json!([])]);
}
