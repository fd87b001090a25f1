use axum::routing::post;
use axum::{Json, Router};
use belfry_domain::Address;
use belfry_responder::model::Settings;
use belfry_responder::words::Author;
use belfry_store::Slice;
use belfry_testkit::model::{ScriptedModel, Turn};
use belfry_testkit::{eventually, serve};
use serde_json::{Value, json};

use super::Shop;

#[tokio::test]
async fn a_failure_is_published_under_its_public_name_and_resolved_with_a_run_for_each() {
    let shop = Shop::failing("publish").await;
    let opened = shop.incident("investigating").await;
    assert_eq!(
        (&opened["title"], &opened["severity"]),
        (&json!("Checkout: server errors"), &json!("danger"))
    );
    assert_eq!(opened["components"][0]["impact"], "major_outage");
    shop.answer(200).await;
    let resolved = shop.incident("resolved").await;
    assert_eq!(
        (&resolved["automatic"], &resolved["components"][0]["impact"]),
        (&json!(true), &json!("operational"))
    );

    let run = shop.call("get_responder_run", json!({ "run_id": 1 })).await;
    assert_eq!((&run["outcome"], &run["incident_id"]), (&json!("published"), &opened["id"]));
    assert_eq!(run["workings"]["evidence"][0]["found"]["diagnosis"]["status_code"], 503);
    let runs = shop.call("list_responder_runs", json!({ "status_page_id": 1 })).await;
    assert_eq!(runs["data"][0]["step"], "resolved");
    let deeds = shop.ops.store.read().await.unwrap().audit(None, Slice::ALL).await.unwrap();
    let by_it = deeds.iter().filter(|(_, deed)| deed.actor == "responder");
    assert_eq!(
        by_it.map(|(_, it)| &it.operation).collect::<Vec<_>>(),
        ["update_incident", "create_incident"]
    );
}

#[tokio::test]
async fn pausing_a_failing_monitor_holds_its_incident_and_tells_its_channel() {
    let (told, mut tellings) = tokio::sync::mpsc::unbounded_channel();
    let hook = post(async move |Json(body): Json<Value>| told.send(body.to_string()).unwrap());
    let url = format!("http://{}/", serve(Router::new().route("/", hook)).await);
    let shop = Shop::failing("publish").await;
    let channel = json!({ "name": "Ops", "kind": "webhook", "config": { "url": url } });
    shop.call("create_channel", channel).await;
    shop.call("update_monitor", json!({ "id": 1, "notifications": ["Ops"] })).await;
    shop.incident("investigating").await;

    shop.call("pause_monitor", json!({ "id": 1 })).await;
    let is_held = async || tellings.try_recv().ok().filter(|it| it.contains("cannot be observed"));
    eventually("the notice", is_held).await;
    assert_eq!(shop.incident("investigating").await["latest_update"], Value::Null);
}

#[tokio::test]
async fn a_person_takes_an_incident_over_and_hands_it_back() {
    let shop = Shop::failing("publish").await;
    let ids =
        json!({ "status_page_id": 1, "incident_id": shop.incident("investigating").await["id"] });
    let mut update = ids.clone();
    update["update"] = json!({ "status": "identified", "body": "We are on it." });
    shop.call("update_incident", update).await;
    assert_eq!(shop.incident("identified").await["automatic"], false);

    let hand_over = async || shop.attempt("hand_over_incident", ids.clone()).await.ok();
    assert_eq!(eventually("the hand-over", hand_over).await["automatic"], true);
    shop.answer(200).await;
    shop.incident("resolved").await;
    let refused = shop.attempt("hand_over_incident", ids).await.unwrap_err();
    assert!(refused.to_string().contains("is not open"), "{refused}");
}

#[tokio::test]
async fn an_incident_that_lists_a_monitor_which_never_failed_is_resolved_once_handed_over() {
    let shop = Shop::failing("draft").await;
    let target = format!("http://{}/", serve(Router::new().fallback(async || "ok")).await);
    shop.call("create_monitor", json!({ "name": "Search", "target": target })).await;
    shop.call("add_component", json!({ "status_page_id": 1, "monitor_id": 2 })).await;
    eventually("a check", async || shop.attempt("check_now", json!({ "id": 2 })).await.ok()).await;
    let incident = json!({ "status_page_id": 1, "title": "Trouble", "components": [1, 2] });
    let id = shop.call("create_incident", incident).await["id"].take();
    let ids = json!({ "status_page_id": 1, "incident_id": id });
    let hand_over = async || shop.attempt("hand_over_incident", ids.clone()).await.ok();
    eventually("the hand-over", hand_over).await;

    shop.answer(200).await;
    shop.incident("resolved").await;
}

#[tokio::test]
async fn a_model_reads_with_belfrys_own_tools() {
    let (title, words) = ("Checkout is returning errors", "Requests to Checkout are failing.");
    let turns = [Turn::call("get_monitor", json!({ "id": 1 })), Turn::Say("done".into())];
    let model = ScriptedModel::start(turns, [Turn::decide(title, words)]).await;
    let base_url = Address::new(&model.base_url);
    let settings = Settings { model: "m".into(), base_url, ..Settings::default() };
    let shop =
        Shop::failing_with("publish", |network| Author::new(&settings, network).unwrap()).await;

    assert_eq!(shop.incident("investigating").await["title"], title);
    let run = shop.call("get_responder_run", json!({ "run_id": 1 })).await;
    assert_eq!(run["workings"]["model_run"]["tool_calls"][0]["failed"], false, "{run}");
}
