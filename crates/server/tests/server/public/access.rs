use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belfry_domain::id::PageId;
use belfry_domain::time::{DAY, MINUTE};
use belfry_ops::Actor;
use belfry_pages::{Document, Placement};
use http::Request;
use serde_json::json;

use super::Site;

/// A way into each format.
async fn paths(site: &Site) -> Vec<String> {
    let snapshot = site.ops.preview(&Actor::local(), PageId(1)).await;
    let documents = Document::all(&snapshot.unwrap()).collect::<Vec<_>>().into_iter();
    let beneath = documents.map(|it| format!("/status/acme/{}", it.path(Placement::Served)));
    let others =
        ["/status/acme", "/api/status-page/acme", "/api/badge/1/status", "/api/badge/1/uptime"];
    beneath.chain(others.map(String::from)).collect()
}

fn basic(password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("anyone:{password}")))
}

#[tokio::test]
async fn only_what_a_published_page_shows_can_be_had() {
    let site = Site::new().await;
    for path in ["/api/badge/2/status", "/api/badge/9/status", "/status/other"] {
        assert_eq!(site.get(path, &[]).await.status, 404, "{path}");
    }
    for (is_published, status) in [(true, 200), (false, 404)] {
        site.set("published", is_published).await;
        for path in paths(&site).await {
            assert_eq!(site.get(&path, &[]).await.status, status, "{path}");
        }
    }
}

#[tokio::test]
async fn a_password_closes_every_format_even_one_that_was_rendered_before() {
    let site = Site::new().await;
    site.call("create_incident", json!({ "status_page_id": 1, "title": "Payments fail" })).await;
    let paths = paths(&site).await;
    for path in &paths {
        site.get(path, &[]).await;
    }
    site.set("password", "open: sesame").await;

    let unlocked = site.post("/status/acme/incidents/1", "password=open%3A+sesame").await;
    assert_eq!((unlocked.status, unlocked.header("location")), (303, "./1"));
    let cookie = unlocked.header("set-cookie").split(';').next().unwrap();
    for path in &paths {
        let refused = site.get(path, &[]).await;
        assert_eq!(refused.status, 401, "{path}");
        assert!(!refused.text().contains("Payments") && !refused.text().contains("Checkout"));
        for proof in [("cookie", cookie), ("authorization", &basic("open: sesame"))] {
            let reply = site.get(path, &[proof]).await;
            assert_eq!((reply.status, reply.header("cache-control")), (200, "private, no-cache"));
            assert_eq!(reply.header("access-control-allow-origin"), "");
        }
    }
    assert_eq!(
        site.get("/api/status-page/acme", &[]).await.text(),
        r#"{"error":"password_required"}"#
    );
    assert_eq!(site.post("/status/acme/subscribe", "email=ann@a.test").await.status, 401);
}

#[tokio::test]
async fn a_pass_outlasts_other_edits_but_not_its_password_nor_its_time() {
    let site = Site::new().await;
    site.set("password", "sesame").await;
    let unlocked = site.post("/status/acme", "password=sesame").await;
    let cookie = [("cookie", unlocked.header("set-cookie").split(';').next().unwrap())];
    for (field, value, status) in
        [("title", "Acme Ltd", 200), ("password", "other", 401), ("password", "sesame", 200)]
    {
        site.set(field, value).await;
        assert_eq!(site.get("/status/acme", &cookie).await.status, status);
    }
    site.clock.advance(31 * DAY);
    assert_eq!(site.get("/status/acme", &cookie).await.status, 401);
}

#[tokio::test]
async fn guessing_is_cut_off_whichever_way_the_guesses_come() {
    let site = Site::new().await;
    site.set("password", "sesame").await;
    for _ in 0..5 {
        assert_eq!(site.post("/status/acme", "password=guess").await.status, 401);
        let guess = [("authorization", &*basic("guess"))];
        assert_eq!(site.get("/status/acme/feed.xml", &guess).await.status, 401);
    }
    let refused = site.post("/status/acme", "password=sesame").await;
    assert_eq!((refused.status, refused.header("retry-after")), (429, "300"));
    site.clock.advance(5 * MINUTE);
    assert_eq!(site.post("/status/acme", "password=sesame").await.status, 303);
}

#[tokio::test]
async fn visitors_behind_a_proxy_are_told_apart_only_once_it_is_trusted() {
    let site = Site::new().await;
    site.set("password", "sesame").await;
    let guess = async |visitor: u8| {
        let proxy = ConnectInfo(SocketAddr::from(([10, 0, 0, 1], 50_000)));
        let request = Request::post("/status/acme").extension(proxy);
        let from = format!("192.0.2.{visitor}");
        site.send(request, &[("x-forwarded-for", &from)], "password=guess").await.status
    };
    for visitor in 0..10 {
        guess(visitor).await;
    }
    assert_eq!(guess(10).await, 429);
    site.call("update_settings", json!({ "trusted_proxies": ["10.0.0.0/8"] })).await;
    assert_eq!(guess(10).await, 401);
}

#[tokio::test]
async fn sign_up_answers_alike_for_any_address_until_its_limit() {
    let site = Site::new().await;
    let sign_up = async |form: &str| site.post("/status/acme/subscribe", form).await;
    assert_eq!(sign_up("email=ann@a.test").await.status, 404);
    let config = json!({ "host": "mail.test", "from": "status@a.test", "to": "ops@a.test" });
    site.call("create_channel", json!({ "name": "Mail", "kind": "email", "config": config })).await;
    site.call("update_settings", json!({ "public_url": "https://acme.test" })).await;
    site.call("set_subscription", json!({ "id": 1, "enabled": true, "channel_id": 1 })).await;

    assert_eq!(sign_up("email=ann").await.status, 422);
    assert_eq!(sign_up(&"x".repeat(300_000)).await.status, 413);
    let first = sign_up("email=bob@a.test").await;
    for _ in 0..7 {
        assert_eq!(sign_up("email=ann@a.test").await.text(), first.text());
    }
    assert_eq!(sign_up("email=eve@a.test").await.status, 429);
}
