use belfry_domain::alert::{Letter, Mail};
use belfry_domain::id::{ComponentId, PageId};
use belfry_domain::time::DAY;
use belfry_domain::{Secret, Time};
use belfry_ops::public::Reach;
use belfry_ops::subscribers::{SignUp, SubscriberKind};
use belfry_ops::{Actor, Result};
use belfry_store::alerts::Queued;
use belfry_store::alerts::Wanted;
use serde_json::{Value, json};

use crate::acme::acme;
use crate::fixture::Fixture;

const PAGE: PageId = PageId(1);

async fn taking_subscribers() -> Fixture {
    let fixture = acme().await;
    let config = json!({ "host": "mail.test", "from": "status@acme.test", "to": "ops@acme.test" });
    let channel = json!({ "name": "Mail", "kind": "email", "config": config, "is_default": true });
    fixture.call("create_channel", channel).await;
    let subscription = json!({ "id": 1, "enabled": true, "channel_id": 1, "webhooks": true });
    let refusal = fixture.refusal("set_subscription", subscription.clone()).await;
    assert!(refusal.contains("public_url"), "{refusal}");
    fixture.call("update_settings", json!({ "public_url": "https://acme.test/up" })).await;
    fixture.call("set_subscription", subscription).await;
    fixture
}

async fn sign_up(fixture: &Fixture, address: &str, components: &[i64]) -> Result<Option<Secret>> {
    let kind =
        if address.contains("://") { SubscriberKind::Webhook } else { SubscriberKind::Email };
    let components = components.iter().copied().map(ComponentId).collect();
    let snapshot = fixture.publication(Reach::Recent).await.snapshot;
    fixture.ops.sign_up(&snapshot, SignUp { kind, address: address.into(), components }).await
}

/// All that was ever queued and not withdrawn, oldest first.
async fn outbox(fixture: &Fixture) -> Vec<Queued> {
    let mut db = fixture.ops.store.read().await.unwrap();
    let mut queued = Vec::new();
    let all = Wanted { now: Time::MAX, busy: Vec::new(), most_subscribers: 100 };
    for lane in db.due_lanes(&all).await.unwrap() {
        queued.extend(db.queued(lane, 100).await.unwrap());
    }
    queued.sort_by_key(|it| it.id);
    queued
}

async fn letters(fixture: &Fixture) -> Vec<Letter> {
    let sealed = outbox(fixture).await.into_iter().filter_map(|it| it.letter);
    sealed.map(|sealed| fixture.ops.store.unseal(&sealed).unwrap()).collect()
}

async fn mails(fixture: &Fixture) -> Vec<Mail> {
    let mail = |letter| if let Letter::Mail { mail, .. } = letter { Some(mail) } else { None };
    letters(fixture).await.into_iter().filter_map(mail).collect()
}

/// Each mail that is not a request to confirm, as "address subject".
async fn news(fixture: &Fixture) -> Vec<String> {
    let news = mails(fixture).await.into_iter().filter(|mail| !mail.subject.contains("Confirm"));
    news.map(|mail| format!("{} {}", mail.to, mail.subject)).collect()
}

async fn latest_token(fixture: &Fixture) -> String {
    let text = mails(fixture).await.pop().unwrap().text;
    text.split_once("https://acme.test/up/status/acme/confirm?token=").unwrap().1.to_owned()
}

async fn subscribe(fixture: &Fixture, address: &str, components: &[i64]) -> String {
    sign_up(fixture, address, components).await.unwrap();
    let token = latest_token(fixture).await;
    fixture.ops.confirm_subscriber(PAGE, &token).await.unwrap();
    token
}

fn incident(title: &str, components: &[i64], notify: bool) -> Value {
    json!({ "status_page_id": 1, "title": title, "components": components, "notify": notify })
}

#[tokio::test]
async fn only_the_confirmed_and_concerned_hear_and_only_when_someone_chooses_to_tell_them() {
    let fixture = taking_subscribers().await;
    subscribe(&fixture, "all@a.test", &[]).await;
    subscribe(&fixture, "search@a.test", &[2]).await;
    sign_up(&fixture, "unconfirmed@a.test", &[]).await.unwrap();

    fixture.call("create_incident", incident("Quiet", &[2], false)).await;
    let ungranted = Actor { may_notify: false, ..Actor::local() };
    fixture.call_as(&ungranted, "create_incident", incident("No", &[2], true)).await.unwrap_err();
    fixture.call("create_incident", incident("Checkout", &[1], true)).await;
    fixture.call("create_incident", incident("General", &[], true)).await;
    let work =
        json!({ "title": "Work", "monitor_ids": [1], "status_page_ids": [1], "notify": true });
    fixture.call("start_maintenance", work).await;

    let expected = [
        "all@a.test [Acme] Investigating: Checkout",
        "all@a.test [Acme] Investigating: General",
        "search@a.test [Acme] Investigating: General",
        "all@a.test [Acme] Work",
    ];
    assert_eq!(news(&fixture).await, expected);
}

#[tokio::test]
async fn a_second_sign_up_changes_nothing_until_the_owner_confirms_it() {
    let fixture = taking_subscribers().await;
    let first_token = subscribe(&fixture, "ann@a.test", &[]).await;
    sign_up(&fixture, "Ann@a.test", &[2]).await.unwrap();
    let token = latest_token(&fixture).await;
    fixture.call("create_incident", incident("First", &[1], true)).await;
    assert_eq!(news(&fixture).await.len(), 1);

    fixture.ops.confirm_subscriber(PAGE, &token).await.unwrap();
    let listed = fixture.call("list_subscribers", json!({ "status_page_id": 1 })).await;
    assert_eq!(listed["data"].as_array().unwrap().len(), 1);
    assert_eq!(listed["data"][0]["component_ids"], json!([2]));
    fixture.ops.unsubscribe(PAGE, &first_token).await.expect("earlier mail's links still work");
}

#[tokio::test]
async fn strangers_cannot_flood_an_address_and_a_link_lapses() {
    let fixture = taking_subscribers().await;
    for _ in 0..6 {
        assert_eq!(sign_up(&fixture, "ann@a.test", &[]).await.unwrap(), None);
    }
    assert_eq!(mails(&fixture).await.len(), 3);
    let token = latest_token(&fixture).await;
    fixture.clock.advance(3 * DAY);
    fixture.ops.confirm_subscriber(PAGE, &token).await.unwrap_err();
    subscribe(&fixture, "ann@a.test", &[]).await;
}

#[tokio::test]
async fn unsubscribing_deletes_the_address_and_what_waits_for_it() {
    let fixture = taking_subscribers().await;
    let token = subscribe(&fixture, "ann@a.test", &[]).await;
    fixture.call("create_incident", incident("Trouble", &[], true)).await;
    fixture.ops.unsubscribe(PageId(2), &token).await.unwrap_err();
    fixture.ops.unsubscribe(PAGE, &token).await.unwrap();
    assert!(letters(&fixture).await.is_empty());
    assert_eq!(
        fixture.call("list_subscribers", json!({ "status_page_id": 1 })).await["data"],
        json!([])
    );
}

#[tokio::test]
async fn deleting_a_page_withdraws_its_letters() {
    let fixture = taking_subscribers().await;
    subscribe(&fixture, "ann@a.test", &[]).await;
    fixture.call("delete_status_page", json!({ "id": 1 })).await;
    assert!(letters(&fixture).await.is_empty());
}

#[tokio::test]
async fn a_webhook_hears_once_it_is_approved() {
    let fixture = taking_subscribers().await;
    let issued = sign_up(&fixture, "https://hooks.a.test/k3y", &[]).await.unwrap();
    fixture.call("create_incident", incident("Early", &[], true)).await;
    let approve = json!({ "status_page_id": 1, "subscriber_id": 1 });
    assert_eq!(
        fixture.call("approve_subscriber", approve).await["address"],
        "https://hooks.a.test"
    );
    fixture.call("create_incident", incident("Late", &[], true)).await;

    let [Letter::Webhook { url, secret, body }] = &letters(&fixture).await[..] else { panic!() };
    assert_eq!((url.expose(), Some(secret)), ("https://hooks.a.test/k3y", issued.as_ref()));
    let body: Value = body.parse().unwrap();
    assert_eq!([&body["type"], &body["data"]["incident"]["title"]], ["incident.updated", "Late"]);
}

#[tokio::test]
async fn an_address_that_cannot_be_used_is_refused() {
    let fixture = taking_subscribers().await;
    for address in [
        "",
        "ann",
        "ann@localhost",
        "ann@a.test, bob@a.test",
        "ann@a.test\r\nBcc: bob@a.test",
        "ftp://a.test/",
        "http://localhost/",
        "http://127.0.0.1/",
        "http://[::1]/",
    ] {
        sign_up(&fixture, address, &[]).await.expect_err(address);
    }
    sign_up(&fixture, "ann@a.test", &[9]).await.unwrap_err();
    assert!(letters(&fixture).await.is_empty());
}

#[tokio::test]
async fn when_an_announced_incident_resolves_by_itself_the_operator_is_offered_the_choice() {
    let fixture = taking_subscribers().await;
    subscribe(&fixture, "ann@a.test", &[]).await;
    let (responder, tell) =
        (Actor::responder(), json!({ "status_page_id": 1, "incident_id": 1, "notify": true }));
    for title in ["Heard", "Unheard"] {
        fixture.call_as(&responder, "create_incident", incident(title, &[], false)).await.unwrap();
    }
    assert_eq!(fixture.call("update_incident", tell.clone()).await["incident"]["automatic"], true);
    for (id, is_offered) in [(1, true), (2, false)] {
        let update = json!({ "status": "resolved", "body": "Over." });
        let resolve = json!({ "status_page_id": 1, "incident_id": id, "update": update });
        let resolved = fixture.call_as(&responder, "update_incident", resolve).await.unwrap();
        assert_eq!(resolved["incident"]["announced_as_open"], is_offered);
    }
    let offers: Vec<_> = outbox(&fixture).await.iter().filter_map(Queued::alert).collect();
    assert!(offers.len() == 1 && json!(offers).to_string().contains("Heard\\\" is resolved?"));
    assert_eq!(news(&fixture).await, ["ann@a.test [Acme] Investigating: Heard"]);

    assert_eq!(fixture.call("update_incident", tell).await["incident"]["announced_as_open"], false);
    assert_eq!(news(&fixture).await[1], "ann@a.test [Acme] Resolved: Heard");
}

#[tokio::test]
async fn the_channel_that_mails_subscribers_cannot_be_deleted_from_under_them() {
    let fixture = taking_subscribers().await;
    let refusal = fixture.refusal("delete_channel", json!({ "id": 1 })).await;
    assert!(refusal.starts_with("the page acme mails its subscribers"), "{refusal}");
    fixture.call("set_subscription", json!({ "id": 1, "channel_id": null })).await;
    fixture.call("delete_channel", json!({ "id": 1 })).await;
}
