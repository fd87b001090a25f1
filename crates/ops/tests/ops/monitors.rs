use belfry_domain::access::{Door, Role};
use belfry_domain::id::MonitorId;
use belfry_domain::secret::{self, MASK};
use belfry_domain::time::MINUTE;
use belfry_ops::Actor;
use belfry_ops::monitors::Private;
use serde_json::{Value, json};

use crate::fixture::Fixture;

async fn with_monitors(monitors: Value) -> Fixture {
    let it = Fixture::new().await;
    for mut monitor in monitors.as_array().unwrap().clone() {
        if monitor["monitor_type"].is_null() && monitor["target"].is_null() {
            monitor["target"] = "https://example.com".into();
        }
        it.call("create_monitor", monitor).await;
    }
    it
}

async fn with_secrets() -> Fixture {
    with_monitors(json!([{
        "name": "Shop",
        "target": "https://shop.example.com/health?key=k3y-k3y",
        "http_headers": { "X-Key": "h3ader" },
    }]))
    .await
}

async fn revealed(it: &Fixture) -> Value {
    let monitor = it.ops.store.read().await.unwrap().monitor(MonitorId(1)).await.unwrap().unwrap();
    secret::reveal(&it.ops.store.unseal::<Private>(&monitor.sealed).unwrap().settings)
}

async fn names(it: &Fixture, filter: Value) -> Vec<String> {
    let list = it.call("list_monitors", filter).await;
    list["data"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_new_monitor_is_unknown_and_shows_its_defaults() {
    let monitor = with_secrets().await.call("get_monitor", json!({ "id": 1 })).await;
    for (field, expected) in [
        ("status", json!("unknown")),
        ("monitor_type", json!("http")),
        ("interval_seconds", json!(60)),
        ("timeout_seconds", json!(10)),
        ("retries", json!(2)),
        ("http_method", json!("GET")),
        ("keyword", json!(null)),
        ("http_headers", json!({ "X-Key": MASK })),
    ] {
        assert_eq!(monitor.get(field), Some(&expected), "{field}");
    }
}

#[tokio::test]
async fn a_reply_sent_back_keeps_every_secret() {
    let it = with_secrets().await;
    let before = revealed(&it).await;
    for operation in ["update_monitor", "replace_monitor"] {
        it.call(operation, it.call("get_monitor", json!({ "id": 1 })).await).await;
        assert_eq!(revealed(&it).await, before);
    }
}

#[tokio::test]
async fn a_secret_does_not_follow_a_monitor_to_another_host() {
    let it = with_secrets().await;
    let moved = json!({ "id": 1, "target": "https://elsewhere.example.com/" });
    assert!(it.refusal("update_monitor", moved).await.starts_with("http_headers: holds a secret"));

    let target = format!("https://shop.example.com/other?key={MASK}");
    it.call("update_monitor", json!({ "id": 1, "target": target })).await;
    assert_eq!(revealed(&it).await["target"], "https://shop.example.com/other?key=k3y-k3y");
}

#[tokio::test]
async fn changing_the_type_drops_the_old_types_fields() {
    let it = with_secrets().await;
    let change = json!({ "id": 1, "monitor_type": "tcp", "target": "shop.example.com:443" });
    assert_eq!(it.call("update_monitor", change).await["monitor_type"], "tcp");
}

#[tokio::test]
async fn every_mistake_is_named_and_nothing_is_saved() {
    let it = Fixture::new().await;
    let wrong = json!({ "name": " ", "target": "https://example.com", "retries": 99, "colour": 1 });
    assert_eq!(
        it.refusal("create_monitor", wrong).await,
        "name: must not be empty; retries: must be from 0 to 20; colour: is not a known field"
    );
    let dangling = json!({ "name": "A", "target": "https://example.com", "depends_on": ["B"] });
    assert_eq!(
        it.refusal("create_monitor", dangling).await,
        "depends_on[0]: there is no monitor \"B\""
    );
    assert!(names(&it, json!({})).await.is_empty());
}

#[tokio::test]
async fn circles_and_members_of_what_is_no_group_are_refused() {
    let it = with_monitors(json!([
        { "name": "Group", "monitor_type": "group" },
        { "name": "A", "parent_id": 1 },
        { "name": "B", "depends_on": ["A"] },
    ]))
    .await;
    for (change, expected) in [
        (json!({ "id": 2, "depends_on": [3] }), "depends_on: leads to monitors that depend"),
        (json!({ "id": 1, "parent_id": 1 }), "parent_id: leads to a group that is inside itself"),
        (json!({ "id": 3, "parent_id": 2 }), "parent_id: must be a monitor of type group"),
        (json!({ "id": 1, "monitor_type": "push" }), "monitor_type: must stay group"),
    ] {
        let refusal = it.refusal("update_monitor", change).await;
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[tokio::test]
async fn lists_filter_and_page() {
    let it = with_monitors(json!([
        { "name": "Über 100%", "tags": ["Prod"] },
        { "name": "Search", "active": false, "tags": [{ "name": "prod", "value": "eu" }] },
        { "name": "Backup", "monitor_type": "push" },
    ]))
    .await;
    assert_eq!(names(&it, json!({ "tag": "PROD" })).await, ["Über 100%", "Search"]);
    assert_eq!(names(&it, json!({ "status": "paused" })).await, ["Search"]);
    assert_eq!(names(&it, json!({ "type": "push" })).await, ["Backup"]);
    assert_eq!(names(&it, json!({ "q": "üBER" })).await, ["Über 100%"]);
    assert_eq!(names(&it, json!({ "q": "%" })).await, ["Über 100%"]);

    let cursor = &it.call("list_monitors", json!({ "limit": 2 })).await["next_cursor"];
    let rest = it.call("list_monitors", json!({ "limit": 1, "cursor": cursor })).await;
    assert_eq!((&rest["data"][0]["name"], &rest["next_cursor"]), (&json!("Backup"), &json!(null)));
}

#[tokio::test]
async fn only_an_editor_outside_mcp_sees_a_push_token() {
    let it = with_monitors(json!([{ "name": "Backup", "monitor_type": "push" }])).await;
    let token_for = async |role, door| {
        let actor = Actor { role, door, ..Actor::local() };
        it.call_as(&actor, "get_monitor", json!({ "id": 1 })).await.unwrap()["push_token"].clone()
    };
    assert_eq!(token_for(Role::Editor, Door::Rest).await.as_str().unwrap().len(), 32);
    assert_eq!(token_for(Role::Viewer, Door::Rest).await, MASK);
    assert_eq!(token_for(Role::Admin, Door::Mcp).await, MASK);
}

#[tokio::test]
async fn bulk_edit_counts_real_changes_and_lists_what_it_skipped() {
    let it = with_monitors(json!([
        { "name": "Changes", "tags": ["old"] },
        { "name": "Already so", "interval_seconds": 20, "tags": ["new"] },
        { "name": "Patient", "timeout_seconds": 30 },
        { "name": "Group", "monitor_type": "group" },
    ]))
    .await;
    it.clock.advance(MINUTE);
    let set = json!({ "interval_seconds": 20, "tags": { "remove": ["OLD"], "add": ["new"] } });
    assert_eq!(
        it.call("bulk_edit", json!({ "filter": {}, "set": set })).await,
        json!({ "updated": 1, "skipped": [
            { "id": 3, "reason": "timeout_exceeds_interval" },
            { "id": 4, "reason": "timing_unsupported" },
        ] })
    );
    assert_eq!(names(&it, json!({ "tag": "new" })).await, ["Changes", "Already so"]);
    assert!(names(&it, json!({ "tag": "old" })).await.is_empty());
    let untouched = it.call("get_monitor", json!({ "id": 2 })).await;
    assert_eq!(untouched["updated_at"], untouched["created_at"]);
}

#[tokio::test]
async fn a_name_that_is_also_another_monitors_key_is_ambiguous_outside_a_document() {
    let it = with_monitors(json!([{ "name": "API" }, { "name": "Shop" }])).await;
    it.call("update_monitor", json!({ "id": 1, "name": "API old" })).await;
    it.call("create_monitor", json!({ "name": "API", "target": "https://example.com" })).await;
    let refusal = it.refusal("update_monitor", json!({ "id": 2, "depends_on": ["API"] })).await;
    assert!(refusal.contains("more than one monitor"), "{refusal}");

    let document = "monitors: [{ name: Shop, target: 'https://example.com', depends_on: [API] }]";
    it.call("apply_config", json!({ "document": document })).await;
    assert_eq!(it.call("get_monitor", json!({ "id": 2 })).await["depends_on"], json!([1]));
}
