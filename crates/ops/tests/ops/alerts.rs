use axum::Router;
use axum::http::{StatusCode, Uri};
use belfry_domain::alert::inbound::{Incoming, NAME};
use belfry_domain::check::Outcome;
use belfry_domain::id::ChannelId;
use belfry_domain::monitor::Status;
use belfry_domain::secret::{self, MASK};
use belfry_domain::status::Report;
use belfry_domain::time::{HOUR, MINUTE};
use belfry_domain::{Cause, Time};
use belfry_notify::Settings;
use belfry_testkit::serve;
use serde_json::{Value, json};

use crate::fixture::Fixture;

async fn with_webhook(url: &str) -> (Fixture, Value) {
    let it = Fixture::new().await;
    let config = json!({ "url": url, "headers": { "X-Key": "h3ader" } });
    let channel = it
        .call("create_channel", json!({ "name": "Ops", "kind": "webhook", "config": config }))
        .await;
    (it, channel)
}

async fn stored_config(it: &Fixture) -> Value {
    let channel = it.ops.store.read().await.unwrap().channel(ChannelId(1)).await.unwrap().unwrap();
    secret::reveal(&it.ops.store.unseal::<Settings>(&channel.fields.sealed).unwrap())["config"]
        .take()
}

#[tokio::test]
async fn a_channel_is_read_masked_and_can_be_sent_back_as_it_came() {
    let (it, mut channel) = with_webhook("http://127.0.0.1:1/s3cret").await;
    assert_eq!([&channel["config"]["url"], &channel["config"]["headers"]["X-Key"]], [MASK; 2]);
    let before = stored_config(&it).await;

    channel["name"] = "On call".into();
    assert_eq!(it.call("update_channel", channel).await["name"], "On call");
    assert_eq!(stored_config(&it).await, before);
}

#[tokio::test]
async fn secrets_are_kept_through_an_edit_but_do_not_follow_a_new_destination() {
    let (it, _) = with_webhook("http://127.0.0.1:1/s3cret").await;
    it.call("update_channel", json!({ "id": 1, "config": { "method": "PUT" } })).await;
    assert_eq!(stored_config(&it).await["headers"]["X-Key"], "h3ader");

    let mut moved = json!({ "id": 1, "config": { "url": "http://127.0.0.1:2/" } });
    let refusal = it.refusal("update_channel", moved.clone()).await;
    assert!(refusal.starts_with("config.headers.X-Key: holds the mask"), "{refusal}");
    moved["config"]["headers"] = Value::Null;
    it.call("update_channel", moved).await;
    assert_eq!(stored_config(&it).await["headers"], json!({}));
}

#[tokio::test]
async fn mistakes_are_named() {
    let (it, _) = with_webhook("http://127.0.0.1:1/").await;
    let slack = |name| json!({ "name": name, "kind": "slack", "config": { "webhook_url": "http://127.0.0.1:1/" } });
    for (operation, input, expected) in [
        ("create_channel", slack("Ops"), "there is already a channel named \"Ops\""),
        ("create_channel", slack(" "), "name: must not be empty"),
        (
            "create_channel",
            json!({ "name": "a", "kind": "slack", "config": {} }),
            "config.webhook_url: is required",
        ),
        (
            "update_channel",
            json!({ "id": 1, "kind": "slack" }),
            "kind: cannot be changed; add another channel",
        ),
        ("mute", json!({ "minutes": 0 }), "minutes: must be from 1 to 43200"),
        ("mute", json!({ "minutes": 1, "monitor_id": 9 }), "there is no monitor 9"),
    ] {
        assert_eq!(it.refusal(operation, input).await, expected);
    }
}

#[tokio::test]
async fn a_paging_service_takes_only_urgent_alerts_and_can_be_given_to_every_monitor() {
    let it = Fixture::new().await;
    it.call("create_monitor", json!({ "name": "Shop", "monitor_type": "external" })).await;
    let config = json!({ "webhook_url": "http://127.0.0.1:1/" });
    let pager = json!({ "name": "Pager", "kind": "grafana_oncall", "config": config, "apply_existing": true });
    let channel = it.call("create_channel", pager).await;
    assert_eq!((&channel["urgent_only"], &channel["monitors"]), (&json!(true), &json!(1)));
}

#[tokio::test]
async fn a_test_message_says_why_it_was_refused_without_the_secret() {
    let answer = async |uri: Uri| match uri.path() {
        "/right" => (StatusCode::OK, String::new()),
        path => (StatusCode::NOT_FOUND, format!("no hook at {path}")),
    };
    let server = serve(Router::new().fallback(answer)).await;
    let (right, _) = with_webhook(&format!("http://{server}/right")).await;
    assert_eq!(right.call("test_channel", json!({ "id": 1 })).await, json!({ "ok": true }));

    let (wrong, _) = with_webhook(&format!("http://{server}/mistyped-token")).await;
    assert_eq!(
        wrong.refusal("test_channel", json!({ "id": 1 })).await,
        format!("the test was not delivered: The server answered 404 Not Found: no hook at {MASK}")
    );
}

#[tokio::test]
async fn a_mute_is_replaced_by_the_next_and_ends_by_itself() {
    let it = Fixture::new().await;
    it.call("mute", json!({ "minutes": 600 })).await;
    let mute = it.call("mute", json!({ "minutes": 60 })).await;
    assert_eq!(it.call("list_mutes", json!({})).await["data"], json!([mute]));
    it.clock.advance(HOUR);
    assert_eq!(it.call("list_mutes", json!({})).await["data"], json!([]));
}

#[tokio::test]
async fn a_document_sets_channels_by_name_and_its_export_changes_nothing() {
    let (it, _) = with_webhook("http://127.0.0.1:1/s3cret").await;
    let apply = async |document: &Value, mode: &str| {
        let input = json!({ "document": document.to_string(), "mode": mode, "confirm": true });
        it.call("apply_config", input).await["changes"].take()
    };
    let mut revealed = it.call("export_config", json!({ "secrets": true })).await;
    let masked = it.call("export_config", json!({})).await;
    assert!(revealed.to_string().contains("s3cret") && !masked.to_string().contains("s3cret"));
    assert_eq!(
        [apply(&masked, "replace").await, apply(&revealed, "replace").await],
        [json!([]), json!([])]
    );

    revealed["notification_channels"][0]["config"]["url"] = "http://127.0.0.1:1/other".into();
    assert_eq!(apply(&revealed, "merge").await[0]["fields"], json!(["config"]));
    revealed["notification_channels"][0]["name"] = "On call".into();
    let changes = apply(&revealed, "replace").await;
    assert_eq!([&changes[0]["action"], &changes[1]["action"]], ["create", "delete"]);
}

#[test]
fn an_assistant_can_neither_redirect_nor_silence_alerts() {
    assert!(belfry_ops::alerts::operations().iter().all(|entry| entry.about.tool.is_none()));
}

struct Inbound {
    it: Fixture,
    token: String,
}

impl Inbound {
    async fn new() -> Self {
        let it = Fixture::new().await;
        it.call("create_monitor", json!({ "name": "Shop", "monitor_type": "external" })).await;
        let source =
            it.call("create_alert_source", json!({ "name": "Kuma", "kind": "uptime_kuma" })).await;
        Self { it, token: source["token"].as_str().unwrap().into() }
    }

    /// What the engine is told when this alert arrives.
    async fn hear(
        &self,
        name: &str,
        fingerprint: &str,
        status: Status,
        at: Option<Time>,
    ) -> Option<Outcome> {
        let labels = [(NAME.into(), name.into())].into();
        let alert = Incoming {
            fingerprint: fingerprint.into(),
            labels,
            status,
            at,
            message: String::new(),
        };
        let source = self.it.ops.source_of(&self.token).await.unwrap();
        self.it.ops.receive(&source, vec![alert]).await.unwrap();
        self.reported().await
    }

    async fn reported(&self) -> Option<Outcome> {
        let mut tx = self.it.ops.store.write().await.unwrap();
        let stored = tx.reports(1).await.unwrap().pop()?;
        tx.forget_reports(&[stored.id]).await.unwrap();
        tx.commit().await.unwrap();
        let Some(Report::Told(check)) = stored.report.0 else { panic!("a source tells") };
        Some(check.outcome)
    }
}

const DOWN: Option<Outcome> = Some(Outcome::Failed(Cause::Reported));
const DEGRADED: Option<Outcome> = Some(Outcome::Failed(Cause::Slow));
const UP: Option<Outcome> = Some(Outcome::Passed);

#[tokio::test]
async fn a_monitor_is_as_bad_as_the_worst_of_its_firing_alerts() {
    let source = Inbound::new().await;
    assert_eq!(source.hear("Shop", "a", Status::Down, None).await, DOWN);
    assert_eq!(source.hear("Shop", "b", Status::Degraded, None).await, DOWN);
    assert_eq!(source.hear("Shop", "a", Status::Up, None).await, DEGRADED);
    assert_eq!(source.hear("Renamed since", "b", Status::Up, None).await, UP);
}

#[tokio::test]
async fn a_late_alert_is_ignored_but_a_clock_that_runs_ahead_blocks_nothing() {
    let source = Inbound::new().await;
    let now = source.it.clock.now();
    assert_eq!(source.hear("Shop", "a", Status::Up, Some(now + HOUR)).await, UP);
    assert_eq!(source.hear("Shop", "a", Status::Down, Some(now - MINUTE)).await, None);
    assert_eq!(source.hear("Shop", "a", Status::Down, Some(now)).await, DOWN);
}

#[tokio::test]
async fn an_alert_about_no_monitor_shows_on_its_source() {
    let source = Inbound::new().await;
    assert_eq!(source.hear("Shpo", "a", Status::Down, None).await, None);
    let listed = source.it.call("list_alert_sources", json!({})).await;
    assert_eq!(
        listed["data"][0]["last_unmatched"],
        json!({ "belfry_source": "Kuma", "name": "Shpo" })
    );
}

#[tokio::test]
async fn resetting_a_source_recovers_its_monitors_and_deleting_it_does_not() {
    let source = Inbound::new().await;
    source.hear("Shop", "a", Status::Down, None).await;
    source.it.call("reset_alert_source", json!({ "id": 1 })).await;
    assert_eq!(source.reported().await, UP);

    source.hear("Shop", "a", Status::Down, None).await;
    source.it.call("delete_alert_source", json!({ "id": 1 })).await;
    assert!(matches!(source.reported().await, Some(Outcome::Blind(_))));
}

#[tokio::test]
async fn a_resumed_monitor_is_told_of_the_alert_that_still_fires() {
    let source = Inbound::new().await;
    source.hear("Shop", "a", Status::Down, None).await;
    source.it.call("pause_monitor", json!({ "id": 1 })).await;
    assert_eq!(source.reported().await, None);
    source.it.call("resume_monitor", json!({ "id": 1 })).await;
    assert_eq!(source.reported().await, DOWN);
}

#[tokio::test]
async fn a_replaced_token_stops_working() {
    let Inbound { it, token } = Inbound::new().await;
    let replaced = it.call("replace_alert_source_token", json!({ "id": 1 })).await;
    assert!(it.ops.source_of(&token).await.is_err());
    assert!(it.ops.source_of(replaced["token"].as_str().unwrap()).await.is_ok());
}

#[tokio::test]
async fn a_monitor_that_listens_for_other_alerts_forgets_the_one_that_fired() {
    let source = Inbound::new().await;
    source.hear("Shop", "a", Status::Down, None).await;
    source.it.call("update_monitor", json!({ "id": 1, "name": "Ours", "target": "Shop" })).await;
    assert_eq!(source.reported().await, None);
    source.it.call("update_monitor", json!({ "id": 1, "target": "Store" })).await;
    assert!(matches!(source.reported().await, Some(Outcome::Blind(_))));
    assert_eq!(source.hear("Store", "b", Status::Up, None).await, UP);
}
