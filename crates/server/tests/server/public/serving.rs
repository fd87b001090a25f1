use std::io::Read;

use belfry_domain::id::PageId;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_store::Sealed;
use serde_json::{Value, json};

use super::Site;

const HOME: &str = "/status/acme";

async fn open_incident(site: &Site, title: &str) {
    site.call("create_incident", json!({ "status_page_id": 1, "title": title })).await;
}

#[tokio::test]
async fn a_change_shows_on_the_very_next_request_and_only_a_change_moves_the_etag() {
    let site = Site::new().await;
    let first = site.get(HOME, &[]).await;
    let known = [("if-none-match", first.header("etag"))];

    site.clock.advance(MINUTE / 2);
    site.call("update_monitor", json!({ "id": 2, "name": "Still unlisted" })).await;
    let unchanged = site.get(HOME, &known).await;
    assert_eq!((unchanged.status, unchanged.text()), (304, ""));

    open_incident(&site, "Payments fail").await;
    for path in
        ["", "/", "/feed.xml", "/status.md", "/history", "/incidents/1", "/api/v2/summary.json"]
    {
        assert!(site.get(&format!("{HOME}{path}"), &known).await.text().contains("Payments fail"));
    }
}

#[tokio::test]
async fn maintenance_begins_on_the_page_without_any_write() {
    let site = Site::new().await;
    let start = site.clock.now() + MINUTE / 4;
    let window = json!({
        "title": "Work", "strategy": "once", "start_at": start, "end_at": start + HOUR,
        "status_page_ids": [1],
    });
    site.call("schedule_maintenance", window).await;
    assert!(site.get(HOME, &[]).await.text().contains("Scheduled maintenance"));
    site.clock.advance(MINUTE / 4);
    assert!(site.get(HOME, &[]).await.text().contains("Maintenance in progress"));
}

#[tokio::test]
async fn each_client_gets_an_encoding_that_it_accepts() {
    let site = Site::new().await;
    let plain = site.get(HOME, &[]).await;
    for (accepted, expected) in [("gzip, br", "br"), ("br;q=0, GZIP", "gzip"), ("zstd", "")] {
        let reply = site.get(HOME, &[("accept-encoding", accepted)]).await;
        assert_eq!(reply.header("content-encoding"), expected);
        let (encoded, mut text) = (&reply.body[..], String::new());
        let mut decoder: Box<dyn Read> = match expected {
            "br" => Box::new(brotli::Decompressor::new(encoded, 4096)),
            "gzip" => Box::new(flate2::read::GzDecoder::new(encoded)),
            _ => Box::new(encoded),
        };
        decoder.read_to_string(&mut text).unwrap();
        assert_eq!(text, plain.text());
    }
}

#[tokio::test]
async fn a_page_that_cannot_be_read_is_served_as_it_last_was_and_says_so() {
    let site = Site::new().await;
    open_incident(&site, "Payments fail").await;
    assert!(site.get(HOME, &[]).await.text().contains("id=\"stale\" hidden"));
    let store_password = async |password: Option<Sealed>| {
        let mut tx = site.ops.store.edit().await.unwrap();
        let page = tx.page(PageId(1)).await.unwrap().unwrap();
        tx.put_page(Some(page.id), &page.settings.0, password.as_ref(), page.updated_at)
            .await
            .unwrap();
        tx.commit().await.unwrap();
    };

    store_password(Sealed::from_hex("0bad")).await;
    let home = site.get(HOME, &[]).await;
    assert!(home.text().contains("Payments fail") && home.text().contains("id=\"stale\">"));
    let json: Value = site.get("/api/status-page/acme", &[]).await.text().parse().unwrap();
    assert_eq!(json["stale"], true);
    assert_eq!(site.get("/status/acme/history", &[]).await.status, 503);

    store_password(None).await;
    assert!(site.get(HOME, &[]).await.text().contains("id=\"stale\" hidden"));
}

#[tokio::test]
async fn an_old_incident_keeps_its_page() {
    let site = Site::new().await;
    for id in 1..=51 {
        open_incident(&site, &format!("Trouble {id}.")).await;
    }
    site.call(
        "update_incident",
        json!({ "status_page_id": 1, "incident_id": 1, "resolved": true }),
    )
    .await;
    site.clock.advance(400 * DAY);
    for path in ["incidents/1", "history/2030-01"] {
        assert!(site.get(&format!("{HOME}/{path}"), &[]).await.text().contains("Trouble 1."));
    }
    for path in ["incidents/52", "history/2029-12", "nothing"] {
        assert_eq!(site.get(&format!("{HOME}/{path}"), &[]).await.status, 404);
    }
}

#[tokio::test]
async fn links_come_from_the_public_url_and_never_from_the_request() {
    let site = Site::new().await;
    let url_at = async |path, host| {
        let reply = site.get(path, &[("host", host), ("x-forwarded-host", "evil.test")]).await;
        reply.text().parse::<Value>().unwrap()["page"]["url"].take()
    };
    let status = "/status/acme/api/v2/status.json";
    assert_eq!(url_at(status, "evil.test").await, "http://localhost:3001/status/acme");

    site.call("update_settings", json!({ "public_url": "https://acme.test/up" })).await;
    for path in [status, "/up/status/acme/api/v2/status.json"] {
        assert_eq!(url_at(path, "evil.test").await, "https://acme.test/up/status/acme");
    }

    site.set("custom_domain", "status.acme.test").await;
    assert_eq!(
        url_at("/api/v2/status.json", "Status.Acme.test:443").await,
        "https://status.acme.test"
    );
    let own = [("host", "status.acme.test")];
    assert!(site.get("/", &own).await.text().contains("<title>Acme</title>"));
    assert_eq!(site.get("/api/v1/monitors", &own).await.text(), "the app");
    assert_eq!(site.get("/", &[("host", "acme.test")]).await.text(), "the app");
}

#[tokio::test]
async fn a_badge_takes_a_period_a_label_and_a_style() {
    let site = Site::new().await;
    for (path, expected) in [
        ("status", "status: No data"),
        ("uptime?duration=7d", "uptime 7d: No data"),
        ("ping?label=%3Cb%3E", "&#60;b&#62;: No data"),
        ("cert-exp?style=flat-square", "rx=\"0\""),
        ("uptime?duration=1y", "`1y` is not one of 24h, 7d, 30d"),
    ] {
        let badge = site.get(&format!("/api/badge/1/{path}"), &[]).await;
        assert!(badge.text().contains(expected), "{}", badge.text());
    }
}
