//! From a service's answers to statuses, events and diagnoses.

use belfry_domain::id::MonitorId;
use belfry_domain::time::{HOUR, MINUTE};
use belfry_ops::health::Push;
use belfry_testkit::{TestDatabase, eventually};
use serde_json::json;

use crate::rig::{Node, Service};

#[tokio::test]
async fn an_outage_is_noticed_explained_in_one_call_and_closed() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let cart = node.watch("Cart", &service, json!({})).await;
    let shop = node.watch("Shop", &service, json!({ "depends_on": [cart["id"]] })).await;
    service.answer(503);
    assert_eq!(node.call("check_now", shop.clone()).await["heartbeat"]["cause"], "server_error");
    node.until(&cart, "down").await;

    let why = node.call("why_is_it_down", shop.clone()).await;
    let (diagnosis, outage) = (&why["diagnosis"], &why["ongoing_outage"]);
    assert_eq!(
        (&diagnosis["cause"], &diagnosis["detail"]["body"]),
        (&json!("server_error"), &json!("the body"))
    );
    let summary = diagnosis["summary"].as_str().unwrap();
    assert!(summary.contains("503") && summary.contains("It depends on Cart"), "{summary}");
    assert_eq!((&outage["kind"], &outage["ended_at"]), (&json!("down"), &json!(null)));
    assert_eq!(outage["started_at"], why["last_checks"][0]["checked_at"]);
    let check = json!({ "id": shop["id"], "heartbeat_id": why["last_checks"][0]["id"] });
    assert_eq!(node.call("get_heartbeat", check).await["detail"]["body"], "the body");
    let summary = node.call("instance_summary", json!({})).await;
    assert_eq!(summary["monitors"], json!({ "total": 2, "by_status": { "down": 2 } }));
    assert_eq!(summary["down_now"][1]["name"], "Shop");

    service.answer(200);
    assert_eq!(node.call("check_now", shop.clone()).await["status"], "up");
    assert_eq!(node.event_kinds(&shop).await, ["down", "up"]);
    assert_eq!(node.call("why_is_it_down", shop.clone()).await["diagnosis"], json!(null));
    let event = node.call("get_event", json!({ "id": shop["id"], "event_id": outage["id"] })).await;
    assert_eq!(event["diagnosis"]["status_code"], 503);
    node.stop().await;
}

#[tokio::test]
async fn a_restart_keeps_the_count_of_retries_and_the_outage() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    service.answer(500);
    let mut node = Node::start(&database).await;
    let id = node.watch("Shop", &service, json!({ "retries": 2 })).await;
    assert_eq!(node.call("why_is_it_down", id.clone()).await["diagnosis"]["cause"], "server_error");

    let mut statuses = vec![node.status(&id).await];
    for checks in 2..=4 {
        node.stop().await;
        node = Node::start(&database).await;
        let count = async || {
            node.call("list_heartbeats", id.clone()).await["data"].as_array().unwrap().len()
        };
        eventually("the check at start", async || (count().await == checks).then_some(())).await;
        statuses.push(node.call("list_heartbeats", id.clone()).await["data"][0]["status"].take());
    }
    assert_eq!(statuses, ["pending", "pending", "down", "down"]);
    assert_eq!(node.event_kinds(&id).await, ["down"]);
    node.stop().await;
}

#[tokio::test]
async fn pausing_and_maintenance_are_followed_and_listed() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let id = node.watch("Shop", &service, json!({})).await;
    let window = node
        .call("start_maintenance", json!({ "title": "Upgrade", "monitor_ids": [id["id"]] }))
        .await;
    node.until(&id, "maintenance").await;
    service.answer(503);
    let heartbeat = node.call("check_now", id.clone()).await["heartbeat"].take();
    assert_eq!([&heartbeat["status"], &heartbeat["raw_status"]], ["maintenance", "down"]);
    service.answer(200);
    node.call("end_maintenance", json!({ "id": window["id"] })).await;
    node.until(&id, "up").await;

    node.call("pause_monitor", id.clone()).await;
    let refusal = node.try_call("check_now", id.clone()).await.unwrap_err().to_string();
    assert!(refusal.contains("is paused"), "{refusal}");
    let is_listed =
        async || (node.event_kinds(&id).await == ["maintenance", "paused"]).then_some(());
    eventually("the pause", is_listed).await;
    node.stop().await;
}

#[tokio::test]
async fn a_group_follows_members_that_are_added_and_deleted() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let node = Node::start(&database).await;
    let group = json!({ "name": "Shop", "monitor_type": "group" });
    let group = json!({ "id": node.call("create_monitor", group).await["id"] });
    node.watch("Cart", &service, json!({ "parent_id": group["id"] })).await;
    node.until(&group, "up").await;
    let inverted = json!({ "parent_id": group["id"], "upside_down": true });
    let failing = node.watch("Old cart", &service, inverted).await;
    node.until(&group, "down").await;
    node.call("delete_monitor", failing).await;
    node.until(&group, "up").await;
    node.stop().await;
}

#[tokio::test]
async fn a_push_deadline_comes_from_the_stored_last_push() {
    let database = TestDatabase::new().await;
    let node = Node::start(&database).await;
    let backup = json!({ "name": "Backup", "monitor_type": "push", "interval_seconds": 3600 });
    let id = json!({ "id": node.call("create_monitor", backup).await["id"] });
    let monitor = MonitorId(id["id"].as_i64().unwrap());
    node.ops.push(monitor, Push::Started).await.unwrap();
    node.stop().await;
    let node = Node::start_ahead(&database, MINUTE * 2).await;
    let finished = Push::Finished { is_up: true, message: " 3 GB\n".into(), took_ms: None };
    node.ops.push(monitor, finished).await.unwrap();
    node.until(&id, "up").await;
    let heartbeat = node.call("list_heartbeats", id.clone()).await["data"][0].take();
    assert_eq!(heartbeat["message"], "3 GB");
    assert!(heartbeat["response_time_ms"].as_u64() >= Some(120_000), "{heartbeat}");
    node.stop().await;

    let node = Node::start_ahead(&database, HOUR + MINUTE * 9).await;
    node.until(&id, "down").await;
    let outage = node.call("why_is_it_down", id).await["ongoing_outage"].take();
    let time =
        |value: &serde_json::Value| value.as_str().unwrap().parse::<belfry_domain::Time>().unwrap();
    assert_eq!(time(&outage["started_at"]).since(time(&heartbeat["checked_at"])), MINUTE * 66);
    assert_eq!(outage["cause"], "push_missed");
    node.stop().await;
}

#[tokio::test]
async fn a_second_node_stands_by_serves_and_takes_over() {
    let (database, service) = (TestDatabase::new().await, Service::new().await);
    let first = Node::start(&database).await;
    let id = first.watch("Shop", &service, json!({})).await;
    // A node is known by a file in its data directory.
    std::fs::remove_file(database.options.data_dir.join("node")).unwrap();
    let second = Node::start(&database).await;

    service.answer(503);
    second.call("check_now", id.clone()).await;
    second.until(&id, "down").await;
    assert!(!second.ops.runtime.vitals().is_recording);
    // Where checks are shared, the monitor may have moved to the second, which then checks it.
    assert!(service.hits() == 2 || second.ops.store.is_shared());

    service.answer(200);
    first.stop().await;
    second.call("check_now", id.clone()).await;
    second.until(&id, "up").await;
    assert_eq!(second.event_kinds(&id).await, ["down", "up"]);
    second.stop().await;
}
