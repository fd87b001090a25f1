//! A domain that is about to expire, from the registry's answer to the alert.

use axum::routing::{get, post};
use axum::{Json, Router};
use belfry_domain::time::{DAY, HOUR};
use belfry_net::Clock;
use belfry_testkit::eventually;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::process::Installation;

#[tokio::test]
async fn an_expiring_domain_alerts_and_shows_in_the_diagnosis() {
    let expires_at = Clock::system().now() + DAY * 5 + HOUR;
    let record = json!({ "events": [{ "eventAction": "expiration", "eventDate": expires_at }] });
    let (heard, mut alerts) = mpsc::unbounded_channel();
    let router = Router::new()
        .route("/domain/shop.test", get(async move || Json(record)))
        .route("/hook", post(async move |Json(alert): Json<Value>| heard.send(alert).unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let outside = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());

    let installation = Installation::new().await;
    let token = installation.token("write").await;
    let server = installation.start(&["serve"], &[]).await;
    let (client, api) = (belfry_testkit::client(), format!("{}/api/v1", server.url));
    let create = async |path: &str, body: Value| {
        let request = client.post(format!("{api}/{path}")).bearer_auth(&token).json(&body);
        let created: Value = request.send().await.unwrap().json().await.unwrap();
        created["id"].as_i64().unwrap_or_else(|| panic!("{created}"))
    };
    let hook = json!({ "url": format!("{outside}/hook") });
    let channel = json!({ "name": "Ops", "kind": "webhook", "config": hook });
    let monitor = json!({
        "name": "Shop", "monitor_type": "domain_expiry", "target": "shop.test", "rdap_url": outside,
        "interval_seconds": 5, "notifications": [create("notification-channels", channel).await],
    });
    let id = create("monitors", monitor).await;

    let alert = eventually("an alert", async || alerts.try_recv().ok()).await;
    assert_eq!(
        (&alert["event"], &alert["expires_in_days"]),
        (&json!("domain_expiring"), &json!(5))
    );
    assert!(alert.to_string().contains("The registration of shop.test"), "{alert}");

    let request = client.get(format!("{api}/monitors/{id}/diagnosis"));
    let explanation: Value = request.bearer_auth(token).send().await.unwrap().json().await.unwrap();
    let expiry = &explanation["expiry"][0];
    assert_eq!((&expiry["kind"], &expiry["days_left"]), (&json!("domain"), &json!(5)));
    let events = explanation["last_events"].as_array().unwrap();
    assert!(events.iter().any(|event| event["kind"] == "domain_expiring"), "{explanation}");
}
