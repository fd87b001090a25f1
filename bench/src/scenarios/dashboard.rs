//! How soon the dashboard is usable in a real browser, while 10,000 monitors are being checked and
//! one in a hundred of them is down.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::json;

use crate::Bench;
use crate::belfry::Belfry;
use crate::chromium::Chromium;
use crate::nginx::Nginx;
use crate::report::{Row, Target};

const MONITORS: usize = 10_000;
const INTERVAL: Duration = Duration::from_secs(20);
const VISITS: usize = 11;

/// Milliseconds until the page is both painted and loaded, with its script run.
const USABLE: &str = "new Promise((done) => new PerformanceObserver((paints) => done(Math.max(
    paints.getEntries()[0].startTime, performance.getEntriesByType('navigation')[0].loadEventStart,
))).observe({ type: 'largest-contentful-paint', buffered: true }))";

/// Milliseconds from typing until the list holds only what was asked for.
const SEARCH: &str = "new Promise((done) => {
    const [start, box] = [performance.now(), document.querySelector('[type=search]')];
    const look = () => document.querySelectorAll('tbody tr').length === 1
        ? done(performance.now() - start) : requestAnimationFrame(look);
    box.value = 'Monitor 123.';
    box.dispatchEvent(new Event('input', { bubbles: true }));
    look();
})";

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let nginx = Nginx::start("location /broken { return 503; }").await?;
    let monitors = (0..MONITORS).map(|number| {
        let path = if number % 100 == 0 { "broken".into() } else { number.to_string() };
        json!({
            "name": format!("Monitor {number}."),
            "target": format!("{}/{path}", nginx.origin(false)),
            "interval_seconds": INTERVAL.as_secs(),
            "retries": 0,
        })
    });
    let mut belfry =
        Belfry::serve(bench, &json!({ "monitors": monitors.collect_vec() }), &[]).await?;
    let setup = belfry.setup_link().await?;
    let home = setup.split("setup?").next().unwrap_or_default();

    let mut chromium = Chromium::start().await?;
    chromium.visit(&setup).await?;
    let form = "new URLSearchParams({ username: 'bench', password: crypto.randomUUID() })";
    chromium.evaluate(&format!("fetch(location, {{ method: 'POST', body: {form} }})")).await?;
    tokio::time::sleep(INTERVAL * 2).await;

    let (mut usable, mut searches) = (Vec::new(), Vec::new());
    for _ in 0..VISITS {
        chromium.call("Network.clearBrowserCache", json!({})).await?;
        chromium.visit(home).await?;
        usable.push(chromium.evaluate(USABLE).await?.as_f64().context("a time")?);
        let verdict = chromium.evaluate("document.querySelector('h1').textContent").await?;
        let truth = format!("{} monitors are down", MONITORS / 100);
        ensure!(verdict == truth, "the dashboard says {verdict}");
        searches.push(chromium.evaluate(SEARCH).await?.as_f64().context("a time")?);
    }
    chromium.stop().await?;

    let [usable, search] = [usable, searches]
        .map(|times| times.into_iter().sorted_by(f64::total_cmp).collect_vec()[VISITS / 2]);
    Ok(vec![
        Row::new(
            "Dashboard usable, 10,000 monitors, nothing cached",
            usable,
            "ms",
            Target::AtMost(500.0),
        ),
        Row::new("A search of them, from the key to the rows", search, "ms", Target::None),
    ])
}
