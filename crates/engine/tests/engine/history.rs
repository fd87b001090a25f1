//! What is read back about the past.

use belfry_domain::time::{DAY, MINUTE};
use belfry_testkit::{TestDatabase, eventually};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::rig::{Node, Service};

fn with(id: &Value, name: &str, value: impl Into<Value>) -> Value {
    json!({ "id": id["id"], name: value.into() })
}

#[tokio::test]
async fn heartbeats_come_a_page_at_a_time_and_add_up_to_the_totals() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let id = node.watch("Shop", &service, json!({})).await;
    for code in [200, 503, 503, 200] {
        service.answer(code);
        node.call("check_now", id.clone()).await;
    }

    let first = node.call("list_heartbeats", with(&id, "limit", 3)).await;
    let rest =
        node.call("list_heartbeats", with(&id, "cursor", first["next_cursor"].clone())).await;
    let all =
        [&first, &rest].into_iter().flat_map(|page| page["data"].as_array().unwrap()).collect_vec();
    assert_eq!(
        all.iter().map(|it| &it["status"]).collect_vec(),
        ["up", "down", "down", "up", "up"]
    );
    assert_eq!((&rest["next_cursor"], &all[0]["location"]), (&json!(null), &json!("server")));
    let since =
        node.call("list_heartbeats", with(&id, "since", all[1]["checked_at"].clone())).await;
    assert_eq!(since["data"].as_array().unwrap().len(), 2);

    let history = node.call("monitor_history", with(&id, "checks", 2)).await;
    let days = history["uptime"]["daily"].as_array().unwrap();
    let count = |status: &str| days.iter().map(|day| day[status].as_u64().unwrap()).sum::<u64>();
    assert_eq!((days.len(), count("up"), count("down")), (7, 3, 2));
    assert_eq!((&days[0]["uptime_pct"], &history["recent_checks"][1]), (&json!(null), all[1]));
    let latency = node.call("latency_summary", id.clone()).await;
    let slowest = all.iter().map(|it| it["response_time_ms"].as_u64()).max().unwrap();
    assert_eq!((&latency["answered"], latency["max_ms"].as_u64()), (&json!(5), slowest));

    for (operation, input, refusal) in [
        ("get_uptime", with(&id, "days", 0), "days: must be from 1 to 365"),
        ("monitor_history", with(&id, "checks", 101), "checks: must be from 0 to 100"),
        ("get_heartbeat", with(&id, "heartbeat_id", 1), "there is no heartbeat 1"),
        ("list_events", json!({ "id": 99 }), "there is no monitor 99"),
    ] {
        assert_eq!(node.try_call(operation, input).await.unwrap_err().to_string(), refusal);
    }
    node.stop().await;
}

#[tokio::test]
async fn uptime_follows_a_false_outage_which_is_audited() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let id = node.watch("Shop", &service, json!({})).await;
    for code in [503, 200] {
        service.answer(code);
        node.call("check_now", id.clone()).await;
    }
    let events = node.call("list_events", id.clone()).await["data"].take();
    let mark = |event: &Value, is_false| json!({ "id": id["id"], "event_id": event["id"], "false_outage": is_false });
    let is_perfect = async || node.call("get_uptime", id.clone()).await["uptime_pct"] == 100.0;

    assert!(!is_perfect().await);
    assert_eq!(node.call("mark_false_outage", mark(&events[1], true)).await["false_outage"], true);
    assert!(is_perfect().await);
    assert_eq!(
        node.call("list_audit", json!({})).await["data"][0]["operation"],
        "mark_false_outage"
    );
    node.call("mark_false_outage", mark(&events[1], false)).await;
    assert!(!is_perfect().await);
    assert!(node.try_call("mark_false_outage", mark(&events[0], true)).await.is_err());
    node.stop().await;
}

#[tokio::test]
async fn the_time_that_belfry_was_stopped_is_no_data_and_history_outlives_an_edit() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    service.answer(503);
    let id = node.watch("Shop", &service, json!({})).await;
    node.stop().await;

    service.answer(200);
    let node = Node::start_ahead(&database, MINUTE * 90).await;
    node.until(&id, "up").await;
    node.call("update_monitor", with(&id, "name", "Store")).await;
    while node.ops.store.pack_checks(node.ops.clock.now()).await.unwrap() {}
    let history = node.call("monitor_history", id.clone()).await;
    assert_eq!(history["recent_checks"][1]["status_code"], 503);
    assert!(history["uptime"]["down_seconds"].as_u64() < Some(60), "{history}");
    let outage = node.call("list_events", id).await["data"][1].take();
    assert!(outage["duration_seconds"].as_u64() >= Some(90 * 60), "{outage}");
    node.stop().await;
}

#[tokio::test]
async fn old_checks_are_packed_and_pruned_unasked_and_their_totals_stay() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let id = node.watch("Shop", &service, json!({})).await;
    node.call("pause_monitor", id.clone()).await;
    node.stop().await;
    let node = Node::start_ahead(&database, DAY * 91).await;

    let is_pruned = async || {
        (node.call("list_heartbeats", id.clone()).await["data"] == json!([])).then_some(())
    };
    eventually("pruning", is_pruned).await;
    assert_eq!(node.call("latency_summary", with(&id, "days", 100)).await["checks"], 1);
    node.stop().await;
}
