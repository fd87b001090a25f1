//! How soon a service that starts answering 503 has a public incident, when it is checked every
//! second without retries.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::json;
use tokio::time::sleep;

use crate::Bench;
use crate::belfry::Belfry;
use crate::report::{Row, Target};

const TRIALS: u32 = 5;
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let mut slowest = Duration::ZERO;
    for trial in 0..TRIALS {
        // Each trial breaks the service at another point between two checks.
        let healthy_for = Duration::from_secs(3) + Duration::from_secs(1) * trial / TRIALS;
        slowest = slowest.max(time_to_incident(bench, healthy_for).await?);
    }
    let measure = format!("From a 503 to a public incident, slowest of {TRIALS}");
    Ok(vec![Row::new(measure, slowest.as_secs_f64(), "s", Target::AtMost(3.0))])
}

async fn time_to_incident(bench: &Bench, healthy_for: Duration) -> Result<Duration> {
    let is_broken = Arc::new(AtomicBool::new(false));
    let seen = is_broken.clone();
    let answer = async move || match seen.load(Ordering::Relaxed) {
        true => StatusCode::SERVICE_UNAVAILABLE,
        false => StatusCode::OK,
    };
    let service = belfry_testkit::serve(Router::new().route("/", get(answer))).await;
    let target = format!("http://{service}/");
    let document = json!({
        "version": 1,
        "monitors": [{ "name": "Checkout", "target": target, "interval_seconds": 1, "retries": 0 }],
        "status_pages": [{
            "slug": "acme", "title": "Acme", "published": true, "responder": "publish",
            "sections": [{ "name": "Services", "monitors": ["Checkout"] }],
        }],
    });
    let belfry = Belfry::serve(bench, &document, &[]).await?;
    let url = format!("http://{}/status/acme/api/v2/incidents.json", belfry.address);
    let http = reqwest::Client::builder().no_proxy().build()?;
    sleep(healthy_for).await;

    is_broken.store(true, Ordering::Relaxed);
    let broke = Instant::now();
    while !http.get(&url).send().await?.text().await?.contains("Checkout: server errors") {
        ensure!(broke.elapsed() < PATIENCE, "no incident appeared:\n{}", belfry.process.log());
        sleep(Duration::from_millis(20)).await;
    }
    Ok(broke.elapsed())
}
