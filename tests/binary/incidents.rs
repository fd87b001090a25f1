//! The main job through `belfry serve`: from a failing service to a public report, and back.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use belfry_testkit::{eventually, serve};
use serde_json::{Value, json};

use crate::process::{Installation, Running};

#[tokio::test]
async fn an_outage_and_its_incident_survive_a_kill_and_then_resolve() {
    let status = Arc::new(AtomicU16::new(503));
    let answered = status.clone();
    let answer = async move || StatusCode::from_u16(answered.load(Ordering::SeqCst)).unwrap();
    let target = format!("http://{}/", serve(Router::new().route("/", get(answer))).await);
    let page = |slug, mode| {
        let sections = json!([{ "name": "Services", "monitors": ["Checkout"] }]);
        json!({ "slug": slug, "title": slug, "published": true, "responder": mode, "sections": sections })
    };
    let document = json!({
        "version": 1,
        "monitors": [{ "name": "Checkout", "target": target, "interval_seconds": 3, "retries": 0 }],
        "status_pages": [page("live", "publish"), page("careful", "draft")],
    });
    let installation = Installation::new().await;
    installation.write("belfry.json", &document.to_string());
    let token = installation.token("read").await;
    let start = async || installation.start(&["serve", "--config", "belfry.json"], &[]).await;

    let http = belfry_testkit::client();
    let read = async |from: &Running, path: &str| -> Value {
        let request = http.get(format!("{}{path}", from.url)).bearer_auth(&token);
        request.send().await.unwrap().json().await.unwrap()
    };
    let incidents = async |from: &Running, slug: &str| {
        read(from, &format!("/status/{slug}/api/v2/incidents.json")).await["incidents"].take()
    };
    let until = async |from: &Running, status: &str| {
        let has_it =
            async || Some(incidents(from, "live").await).filter(|it| it[0]["status"] == status);
        eventually(status, has_it).await
    };

    let running = start().await;
    let opened = until(&running, "investigating").await;
    assert_eq!(opened[0]["name"], "Checkout: server errors");
    let has_draft = async || read(&running, "/api/v1/drafts").await["data"].get(0).cloned();
    eventually("the other page's draft", has_draft).await;
    assert_eq!(incidents(&running, "careful").await, json!([]));
    running.kill().await;

    let running = start().await;
    let restarted = incidents(&running, "live").await;
    assert_eq!(restarted[0]["incident_updates"], opened[0]["incident_updates"]);
    status.store(200, Ordering::SeqCst);
    let resolved = until(&running, "resolved").await;
    assert_eq!((resolved.as_array().unwrap().len(), &resolved[0]["id"]), (1, &opened[0]["id"]));
    assert_eq!(resolved[0]["incident_updates"].as_array().unwrap().len(), 2);
    let events = read(&running, "/api/v1/monitors/1/events").await;
    let outages = events["data"].as_array().unwrap().iter().filter(|it| it["kind"] == "down");
    assert_eq!(outages.count(), 1, "{events}");
}
