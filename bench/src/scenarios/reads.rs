//! How long status and history take to read over REST, at the worst moment: with 90 days packed and
//! a whole hour not yet. The monitors are `external`, so that no checks run meanwhile.

use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use crate::Bench;
use crate::belfry::{self, Belfry};
use crate::past::{self, IN_FULL};
use crate::report::{Row, Target};

const MONITORS: i64 = 10_000;
const READS: [&str; 7] = [
    "/summary",
    "/monitors/{id}/diagnosis",
    "/monitors/{id}/heartbeats",
    "/monitors/{id}/history",
    "/monitors/{id}/uptime?days=90",
    "/monitors/{id}/latency",
    "/monitors/{id}/latency?days=90",
];

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let monitor =
        |number| json!({ "name": format!("Monitor {number}"), "monitor_type": "external" });
    let document = json!({ "version": 1, "monitors": (0..MONITORS).map(monitor).collect_vec() });
    let belfry = Belfry::serve(bench, &document, &[]).await?;
    past::checks(belfry::store(belfry.folder.path()).await?, MONITORS, bench.days).await?;
    let token = belfry.token(bench).await?;

    let client = reqwest::Client::builder().no_proxy().build()?;
    let mut rows = Vec::new();
    for path in READS {
        let mut times = Vec::new();
        for id in 1..=IN_FULL {
            let url = format!(
                "http://{}/api/v1{}",
                belfry.address,
                path.replace("{id}", &id.to_string())
            );
            let started = Instant::now();
            client.get(url).bearer_auth(&token).send().await?.error_for_status()?.bytes().await?;
            times.push(started.elapsed());
        }
        times.sort();
        let millis = times[times.len() * 95 / 100].as_secs_f64() * 1000.0;
        rows.push(Row::new(
            format!("p95 of `{path}`, 10,000 monitors"),
            millis,
            "ms",
            Target::AtMost(20.0),
        ));
    }
    Ok(rows)
}
