//! A monitor's checks, read back by location.

use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::history::{Entry, EntryResult};
use belfry_domain::id::{LocationId, MonitorId};
use belfry_domain::monitor::Status;
use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::locations::{shop, with_probes};

/// Three rounds of checks, each made by all at one instant. `fra` fails, and `nyc` is slow to answer
/// and has not been heard from.
async fn checked() -> Fixture {
    let it = with_probes().await;
    it.call("create_monitor", shop(json!({ "locations": ["server", "fra", "nyc"] }))).await;
    let now = it.ops.clock.now();
    let mut tx = it.ops.store.write().await.unwrap();
    tx.note_location_seen(LocationId(2), "1", now).await.unwrap();
    for (location, status, millis) in
        [("server", Status::Up, 10), ("fra", Status::Down, 40), ("nyc", Status::Up, 100)]
    {
        let result = EntryResult {
            location: location.into(),
            status,
            raw_status: status,
            cause: (status == Status::Down).then_some(Cause::ServerError),
            answered: true,
            status_code: None,
            address: None,
            message: String::new(),
        };
        for round in 0..3 {
            let (at, timing) = (now + Duration::from_secs(round), [0, 0, 0, millis, 0].into());
            let entry = Entry { at, timing, result: result.clone(), detail: None };
            tx.append_checks(&[(MonitorId(1), entry)], now).await.unwrap();
        }
    }
    tx.commit().await.unwrap();
    it
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[tokio::test]
async fn pages_of_heartbeats_hold_each_check_of_an_instant_once() {
    let it = checked().await;
    let (mut paged, mut cursor) = (Vec::new(), Value::Null);
    for _ in 0..5 {
        let page =
            it.call("list_heartbeats", json!({ "id": 1, "limit": 2, "cursor": cursor })).await;
        paged.extend(page["data"].as_array().unwrap().clone());
        cursor = page["next_cursor"].clone();
    }
    assert_eq!((paged.len(), cursor), (9, Value::Null));
    assert_eq!(it.call("list_heartbeats", json!({ "id": 1 })).await["data"], json!(paged));
    for listed in &paged {
        let got = it.call("get_heartbeat", json!({ "id": 1, "heartbeat_id": listed["id"] })).await;
        assert_eq!(got["location"], listed["location"]);
    }

    let own = it.call("list_heartbeats", json!({ "id": 1, "location": "FRA" })).await;
    assert_eq!(column(&own["data"], "location"), json!(["fra", "fra", "fra"]));
    let refusal = it.refusal("list_heartbeats", json!({ "id": 1, "location": "ams" })).await;
    assert!(refusal.starts_with("location: there is no location \"ams\""), "{refusal}");
}

#[tokio::test]
async fn latency_and_counts_are_split_by_location() {
    let it = checked().await;
    let all = it.call("latency_summary", json!({ "id": 1, "split": true })).await;
    assert_eq!((&all["avg_ms"], &all["checks"]), (&json!(50), &json!(9)));
    assert_eq!(column(&all["locations"], "location"), json!(["fra", "nyc", "server"]));
    assert_eq!(column(&all["locations"], "avg_ms"), json!([40, 100, 10]));
    assert_eq!(all["locations"][1]["series"][0]["max_ms"], 100);
    let one = it.call("latency_summary", json!({ "id": 1, "location": "nyc" })).await;
    assert_eq!((&one["avg_ms"], &one["checks"]), (&json!(100), &json!(3)));

    let uptime = it.call("get_uptime", json!({ "id": 1 })).await;
    assert_eq!(column(&uptime["locations"], "passed_pct"), json!([0.0, 100.0, 100.0]));
    assert_eq!(uptime["down_seconds"], 0);
}

#[tokio::test]
async fn a_location_that_is_not_heard_from_says_nothing_of_its_monitor() {
    let why = checked().await.call("why_is_it_down", json!({ "id": 1 })).await;
    assert_eq!(column(&why["locations"], "location"), json!(["server", "fra", "nyc"]));
    assert_eq!(column(&why["locations"], "status"), json!(["up", "down", "unknown"]));
}
