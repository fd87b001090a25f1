//! Timelines from a change of status to the requests that it causes. Each lists every request, so a
//! surplus one fails.

mod world;

use belfry_domain::alert::{Alert, Event};
use belfry_domain::monitor::Status::{Down, Pending, Up};
use belfry_domain::status::{News, Trouble, TroubleChange};
use belfry_testkit::eventually;
use serde_json::{Value, json};

use self::world::{SILENCE, World};

const DAY: u64 = 86_400;
const DOWN: &str = "Shop is down";

fn shop() -> Value {
    json!([{ "name": "Shop" }])
}

fn many(count: i64) -> Value {
    (1..=count).map(|number| json!({ "name": format!("m{number}") })).collect()
}

async fn health(world: &World) -> Value {
    world.call("get_channel", json!({ "id": 1 })).await["health"].take()
}

async fn log(world: &World) -> Vec<String> {
    let log = world.call("list_deliveries", json!({ "id": 1 })).await;
    let line = |it: &Value| format!("{} {}", it["event"], it["state"]).replace('"', "");
    log["data"].as_array().unwrap().iter().rev().map(line).collect()
}

#[tokio::test]
async fn an_outage_is_told_once_to_each_channel_whatever_restarts() {
    let mut world = World::new(&["webhook", "slack", "pagerduty"], shop()).await;
    world.change(&[(1, Down)]).await;
    world.restart().await;
    world.until(90).await;
    world.restart().await;
    world.change(&[(1, Up)]).await;
    world.until(DAY).await;

    world.expect("webhook", &[(0, DOWN), (90, "Shop is up again after 1 min 30 s")]);
    world.expect("slack", &[(2, "🔴 Shop is down"), (92, "🟢 Shop is up again after 1 min 30 s")]);
    world.expect("pagerduty", &[(0, "trigger"), (90, "resolve")]);
    assert_eq!(world.call("list_alerts", json!({})).await["data"], json!([]));
}

#[tokio::test]
async fn a_failed_alert_is_retried_under_one_id_and_its_recovery_waits_behind_it() {
    let mut world = World::new(&["webhook"], shop()).await;
    world.answer("webhook", &[503, 503, 429]);
    world.change(&[(1, Down), (1, Up)]).await;
    world.until(10).await;
    let failing = health(&world).await;
    assert_eq!(failing["last_error"], "The server answered 429 Too Many Requests");
    assert_eq!((&failing["queued"], failing["failing_since"].is_null()), (&json!(2), false));

    world.until(DAY).await;
    let recovery = (67, "Shop is up again after 0 s");
    world.expect("webhook", &[(0, DOWN), (2, DOWN), (7, DOWN), (67, DOWN), recovery]);
    let ids: Vec<_> = world.heard("webhook").into_iter().map(|heard| heard.id.unwrap()).collect();
    assert!(ids[..4].iter().all(|id| *id == ids[0]) && ids[4] != ids[0]);
    assert_eq!(health(&world).await["failing_since"], Value::Null);
}

#[tokio::test]
async fn a_recovery_never_arrives_without_its_alert() {
    let mut world = World::new(&["webhook"], shop()).await;
    world.answer("webhook", &[400]);
    world.change(&[(1, Down)]).await;
    world.until(10).await;
    world.change(&[(1, Up), (1, Down)]).await;
    world.until(DAY).await;

    world.expect("webhook", &[(0, DOWN), (10, DOWN)]);
    assert_eq!(log(&world).await, ["down failed", "up dropped", "down sent"]);
}

#[tokio::test]
async fn an_alert_is_tried_for_a_day_and_logged_for_a_month() {
    let mut world = World::new(&["webhook"], shop()).await;
    world.answer("webhook", &[500; 1000]);
    world.change(&[(1, Down)]).await;
    world.until(2 * DAY).await;
    assert_eq!(world.heard("webhook").last().unwrap().second, DAY);
    assert_eq!(health(&world).await["failed"], 1);
    assert_eq!(log(&world).await, ["down failed"]);

    world.until(32 * DAY).await;
    assert!(log(&world).await.is_empty());
}

#[tokio::test]
async fn mending_a_channel_sends_what_waits_and_switching_it_off_drops_that() {
    for (edit, expected) in [
        (json!({ "id": 1, "name": "Mended" }), "down sent"),
        (json!({ "id": 1, "active": false }), "down dropped"),
    ] {
        let mut world = World::new(&["webhook"], shop()).await;
        world.answer("webhook", &[429]);
        world.change(&[(1, Down)]).await;
        world.until(5).await;
        world.call("update_channel", edit).await;
        world.until(6).await;
        assert_eq!(log(&world).await, [expected]);
    }
}

#[tokio::test]
async fn mending_a_channel_sends_what_it_refused_unless_that_outage_is_over() {
    let mut world = World::new(&["webhook"], many(2)).await;
    world.answer("webhook", &[401, 401]);
    world.change(&[(1, Down), (2, Down), (1, Up)]).await;
    world.until(50).await;
    world
        .call("update_channel", json!({ "id": 1, "config": { "headers": { "X-Key": "right" } } }))
        .await;
    world.until(DAY).await;
    world.expect("webhook", &[(0, "m1 is down"), (0, "m2 is down"), (50, "m2 is down")]);
}

#[tokio::test]
async fn a_channel_that_hangs_delays_no_other() {
    let mut world = World::new(&["pagerduty", "webhook"], many(2)).await;
    world.answer("pagerduty", &[SILENCE]);
    world.change(&[(1, Down), (2, Down)]).await;
    world.dispatcher.turn().await.unwrap();
    let both = || (world.heard("webhook").len(), world.heard("pagerduty").len());
    eventually("the other channel", async || (both() == (2, 1)).then_some(())).await;
    assert_eq!(
        health(&world).await["failing_since"],
        Value::Null,
        "its attempt is still under way"
    );
}

#[tokio::test]
async fn a_storm_is_one_digest_for_people_and_one_message_each_for_programs() {
    let mut world = World::new(&["slack", "webhook", "pagerduty"], many(30)).await;
    for wave in 0..3 {
        world.change(&Vec::from_iter((1..=10).map(|id| (wave * 10 + id, Down)))).await;
        let mut tx = world.ops.store.event().await.unwrap();
        if wave == 1 {
            let draft = Alert::notice(Event::Draft, "draft-1", "A draft waits", "", world.now());
            tx.tell_operators(&draft, &[]).await.unwrap();
        }
        tx.commit().await.unwrap();
        world.until(wave as u64 + 1).await;
    }
    world.until(100).await;
    world.change(&Vec::from_iter((1..=30).map(|id| (id, Up)))).await;
    world.until(DAY).await;

    let digests =
        [(4, "🔴 30 monitors down"), (4, "🔔 A draft waits"), (102, "🟢 30 monitors up again")];
    world.expect("slack", &digests);
    assert_eq!([world.heard("webhook").len(), world.heard("pagerduty").len()], [61, 60]);
}

#[tokio::test]
async fn a_digest_is_repeated_as_it_was_though_more_has_happened() {
    let mut world = World::new(&["slack"], many(4)).await;
    world.answer("slack", &[429]);
    world.change(&[(1, Down), (2, Down), (3, Down)]).await;
    world.until(10).await;
    world.change(&[(4, Down)]).await;
    world.restart().await;
    world.until(DAY).await;
    let digest = "🔴 3 monitors down";
    world.expect("slack", &[(2, digest), (62, digest), (62, "🔴 m4 is down")]);
}

fn behind_a_gateway() -> Value {
    json!([
        { "name": "Gateway", "notifications": ["webhook"] },
        { "name": "Api", "depends_on": ["Gateway"], "notifications": [] },
        { "name": "Shop", "depends_on": ["Api"], "notifications": ["webhook", "pagerduty"] },
    ])
}

#[tokio::test]
async fn one_cause_is_one_alert_even_when_the_dependent_is_checked_first() {
    let mut world = World::new(&["webhook", "pagerduty"], behind_a_gateway()).await;
    world.change(&[(3, Down)]).await;
    world.until(3).await;
    world.change(&[(1, Pending)]).await;
    world.until(60).await;
    world.change(&[(1, Down)]).await;
    world.until(600).await;
    let alerts = world.call("list_alerts", json!({})).await;
    assert_eq!(alerts["data"][1]["channels"][0]["reason"], "dependency_down");
    world.change(&[(1, Up)]).await;
    world.until(630).await;
    world.change(&[(3, Up)]).await;
    world.until(DAY).await;

    world.expect("webhook", &[(60, "Gateway is down"), (600, "Gateway is up again after 9 min")]);
    assert_eq!(world.heard("webhook")[0].body["dependents"], json!(["Api", "Shop"]));
    world.expect("pagerduty", &[(0, "trigger"), (630, "resolve")]);
}

#[tokio::test]
async fn a_dependent_that_outlasts_its_dependency_alerts() {
    let mut world = World::new(&["webhook", "pagerduty"], behind_a_gateway()).await;
    world.change(&[(3, Down), (1, Down)]).await;
    world.until(60).await;
    world.change(&[(1, Up)]).await;
    world.until(DAY).await;
    let recovery = (60, "Gateway is up again after 1 min");
    world.expect("webhook", &[(0, "Gateway is down"), recovery, (132, DOWN)]);
}

#[tokio::test]
async fn acknowledging_stops_reminders_and_escalation() {
    let notifications = json!([1, { "channel_id": 2, "escalation": true }]);
    let monitor = json!({ "name": "Shop", "resend_interval": 4, "escalation_minutes": 5, "notifications": notifications });
    for (acknowledged_at, paged) in [(250, &[][..]), (400, &[(300, "trigger"), (900, "resolve")])] {
        let mut world = World::new(&["webhook", "pagerduty"], json!([monitor])).await;
        world.change(&[(1, Down)]).await;
        world.until(acknowledged_at).await;
        world.call("acknowledge", json!({ "id": 1 })).await;
        world.until(900).await;
        world.change(&[(1, Up)]).await;
        world.until(DAY).await;

        let reminder = (240, "Shop is still down after 4 min");
        world.expect("webhook", &[(0, DOWN), reminder, (900, "Shop is up again after 15 min")]);
        world.expect("pagerduty", paged);
    }
}

#[tokio::test]
async fn what_is_still_wrong_when_a_mute_ends_is_alerted_then() {
    let mut world = World::new(&["webhook"], many(3)).await;
    world.call("mute", json!({ "minutes": 60 })).await;
    world.call("mute", json!({ "minutes": 10, "monitor_id": 3 })).await;
    world.change(&[(1, Down), (2, Down), (3, Down), (1, Up)]).await;
    world.until(100).await;
    world.call("unmute", json!({})).await;
    world.until(DAY).await;
    world.expect("webhook", &[(100, "m2 is down"), (600, "m3 is down")]);
}

#[tokio::test]
async fn a_channel_added_in_an_outage_hears_of_it_and_deleting_the_monitor_closes_its_page() {
    let mut world =
        World::new(&["pagerduty"], json!([{ "name": "Shop", "notifications": [] }])).await;
    world.change(&[(1, Down)]).await;
    world.until(10).await;
    world.call("update_channel", json!({ "id": 1, "apply_existing": true })).await;
    world.until(20).await;
    world.call("delete_monitor", json!({ "id": 1 })).await;
    world.until(DAY).await;
    world.expect("pagerduty", &[(10, "trigger"), (20, "resolve")]);
}

#[tokio::test]
async fn belfry_s_own_trouble_opens_and_closes_one_page() {
    let mut world = World::new(&["pagerduty"], many(2)).await;
    let since = world.now();
    for (ongoing, until) in [(true, 30), (false, DAY)] {
        let trouble = TroubleChange {
            trouble: Trouble::Link,
            probe: None,
            ongoing,
            since,
            message: String::new(),
        };
        world.commit(News { troubles: vec![trouble], ..News::default() }).await;
        world.until(until).await;
    }
    world.expect("pagerduty", &[(0, "trigger"), (30, "resolve")]);
    let heard = world.heard("pagerduty");
    assert_eq!(heard[0].body["dedup_key"], heard[1].body["dedup_key"]);
}
