use belfry_domain::id::MonitorId;
use belfry_domain::signal::{Condition, Signal, Source};
use belfry_ops::Error;
use belfry_ops::responder::platform::KEY;
use belfry_testkit::eventually;
use serde_json::{Value, json};

use super::Shop;

impl Shop {
    /// The responder may be saving the same ledger, in which case one tries again.
    async fn decide(&self, operation: &str, input: Value) -> Value {
        eventually(operation, async || self.attempt(operation, input.clone()).await.ok()).await
    }
}

#[tokio::test]
async fn an_approved_draft_is_published_and_its_incident_then_resolves_by_itself() {
    let shop = Shop::failing("draft").await;
    let draft = shop.draft("waiting").await;
    assert!(shop.incidents().await.is_empty());
    let incident = shop.decide("approve_draft", json!({ "draft_id": draft["id"] })).await;
    for field in ["title", "body", "components"] {
        assert_eq!(incident[field], draft[field]);
    }
    assert_eq!(shop.draft("approved").await["incident_id"], incident["id"]);
    let again = shop.attempt("approve_draft", json!({ "draft_id": draft["id"] })).await;
    assert!(matches!(again, Err(Error::Conflict(_))));

    shop.answer(200).await;
    shop.incident("resolved").await;
}

#[tokio::test]
async fn edited_words_are_checked_as_a_persons_and_the_incident_still_resolves() {
    let shop = Shop::failing("draft").await;
    let id = shop.draft("waiting").await["id"].clone();
    let leak =
        shop.attempt("approve_draft", json!({ "draft_id": id, "body": "127.0.0.1 is down" }));
    assert!(matches!(leak.await, Err(Error::Invalid(_))));

    let edited = json!({ "draft_id": id, "title": " Payments fail ", "body": "We are sorry." });
    assert_eq!(shop.decide("approve_draft", edited).await["body"], "We are sorry.");
    shop.answer(200).await;
    assert_eq!(shop.incident("resolved").await["title"], "Payments fail");
}

#[tokio::test]
async fn a_draft_that_is_no_longer_true_cannot_be_approved_even_before_it_is_withdrawn() {
    let shop = Shop::failing("draft").await;
    let id = shop.draft("waiting").await["id"].clone();
    let now = shop.ops.clock.now();
    let recovery = Signal::new(MonitorId(1), Condition::Well, now, Source::Checks);
    let mut tx = shop.ops.store.event().await.unwrap();
    tx.record_signals(KEY, vec![recovery], now).await.unwrap();
    tx.commit().await.unwrap();

    let refused = shop.attempt("approve_draft", json!({ "draft_id": id })).await;
    assert!(matches!(refused, Err(Error::Conflict(_))));
    assert_eq!(shop.draft("withdrawn").await["id"], id);
    assert!(shop.incidents().await.is_empty());
}

#[tokio::test]
async fn a_discarded_draft_stays_discarded_for_that_outage_only() {
    let shop = Shop::failing("draft").await;
    let id = shop.draft("waiting").await["id"].clone();
    assert_eq!(shop.decide("discard_draft", json!({ "draft_id": id })).await["state"], "discarded");
    shop.call("update_status_page", json!({ "id": 1, "responder": "publish" })).await;

    for (status, condition) in [(200, Condition::Well), (429, Condition::Down)] {
        shop.answer(status).await;
        let is_heard = async || {
            let signals = shop.ops.store.read().await.unwrap().all_signals(KEY).await.unwrap();
            (signals[&MonitorId(1)].condition() == condition).then_some(())
        };
        eventually("the signal", is_heard).await;
    }
    let incident = shop.incident("investigating").await;
    assert!(incident["body"].as_str().unwrap().contains("HTTP 429"), "{incident}");
}

#[tokio::test]
async fn one_switch_makes_a_publishing_page_draft_until_it_is_turned_back() {
    let shop = Shop::failing("off").await;
    shop.call("update_settings", json!({ "drafts_only": true })).await;
    shop.call("update_status_page", json!({ "id": 1, "responder": "publish" })).await;
    shop.draft("waiting").await;
    assert!(shop.incidents().await.is_empty());

    shop.call("update_settings", json!({ "drafts_only": false })).await;
    shop.incident("investigating").await;
    shop.draft("withdrawn").await;
}

#[tokio::test]
async fn a_persons_incident_is_offered_a_draft_that_keeps_their_title() {
    let shop = Shop::failing("off").await;
    let theirs = json!({ "status_page_id": 1, "title": "Trouble", "components": [1] });
    let theirs = shop.call("create_incident", theirs).await;
    shop.call("update_status_page", json!({ "id": 1, "responder": "publish" })).await;
    let draft = shop.draft("waiting").await;
    assert_eq!(draft["incident_id"], theirs["id"]);
    assert_eq!(shop.incident("investigating").await["latest_update"], Value::Null);

    let approved = shop.decide("approve_draft", json!({ "draft_id": draft["id"] })).await;
    assert_eq!(approved["latest_update"]["body"], draft["body"]);
    shop.answer(200).await;
    assert_eq!(shop.incident("resolved").await["title"], "Trouble");
}
