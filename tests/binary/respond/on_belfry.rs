//! The responder on Belfry's own OpenStatus dialect, with no stand-in between them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use belfry_testkit::{eventually, serve};
use serde_json::{Value, json};

use super::SECRET;
use crate::process::Installation;

#[tokio::test]
async fn an_outage_on_a_belfry_server_is_reported_and_resolved_through_its_dialect() {
    let status = Arc::new(AtomicU16::new(503));
    let answered = status.clone();
    let answer = async move || StatusCode::from_u16(answered.load(Ordering::SeqCst)).unwrap();
    let target = format!("http://{}/", serve(Router::new().route("/", get(answer))).await);

    let (platform, beside) = (Installation::new().await, Installation::new().await);
    let token = platform.token("write").await;
    let server = platform.start(&["serve"], &[]).await;
    let api = format!("{}/openstatus", server.url);
    let variables = [
        ("OPENSTATUS_API_URL", api.as_str()),
        ("OPENSTATUS_API_KEY", &token),
        ("WEBHOOK_SECRET", SECRET),
        ("DRY_RUN", "false"),
    ];
    let responder = beside.start(&["respond"], &variables).await;

    let webhook = json!({
        "url": format!("{}/webhook", responder.url),
        "payload": "openstatus",
        "headers": { "x-webhook-secret": SECRET },
    });
    let document = json!({
        "version": 1,
        "notification_channels": [{ "name": "Responder", "kind": "webhook", "config": webhook }],
        "monitors": [{
            "name": "Checkout", "target": target, "interval_seconds": 3, "retries": 0,
            "notifications": ["Responder"],
        }],
        "status_pages": [{
            "slug": "acme", "title": "Acme", "published": true, "responder": "off",
            "sections": [{ "monitors": ["Checkout"] }],
        }],
    });
    platform.write("belfry.json", &document.to_string());
    let applied = platform.run(&["config", "apply", "belfry.json"], &[]).await;
    assert_eq!(applied.code, Some(0), "{}", applied.stderr);

    let http = belfry_testkit::client();
    let until = async |status: &str| {
        let has_it = async || {
            let reply = http.get(format!("{}/status/acme/api/v2/incidents.json", server.url));
            let mut page: Value = reply.send().await.unwrap().json().await.ok()?;
            Some(page["incidents"].take()).filter(|it| it[0]["status"] == status)
        };
        eventually(status, has_it).await
    };
    let opened = until("investigating").await;
    assert_eq!(opened[0]["name"], "Checkout: server errors");
    status.store(200, Ordering::SeqCst);
    let resolved = until("resolved").await;
    assert_eq!((resolved.as_array().unwrap().len(), &resolved[0]["id"]), (1, &opened[0]["id"]));
    assert_eq!(resolved[0]["incident_updates"].as_array().unwrap().len(), 2, "{resolved}");
}
