//! How long status and history take to read over REST, at the worst moment: with 90 days packed and
//! a whole hour not yet. The monitors are `external`, so that no checks run meanwhile.

use std::time::{Duration, Instant};

use anyhow::Result;
use belfry_domain::Time;
use belfry_domain::history::Entry;
use belfry_domain::id::MonitorId;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_net::Clock;
use belfry_store::Store;
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use serde_json::json;

use super::history::{MEDIANS, SPREAD_OF_CHECKS, passed, vary};
use crate::Bench;
use crate::belfry::{self, Belfry};
use crate::report::{Row, Target};

const MONITORS: i64 = 10_000;
/// These have a check for every minute, and are the ones read. The rest have totals for every day.
const IN_FULL: i64 = 100;
const DAYS: u32 = 90;
const FLUSH: Duration = Duration::from_secs(4);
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
    generate(&belfry::store(belfry.folder.path()).await?).await?;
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

async fn generate(store: &Store) -> Result<()> {
    let (now, mut random) = (Clock::system().now(), Rng::with_seed(1));
    let mut check = |id: i64, at: Time| {
        let timing =
            MEDIANS.map(|median| vary(&mut random, median, SPREAD_OF_CHECKS) as u32).into();
        (MonitorId(id), Entry { at, timing, result: passed(id), detail: None })
    };
    let append = async |checks: Vec<_>, written_at| {
        let mut tx = store.write_routine().await?;
        tx.append_checks(&checks, written_at).await?;
        tx.commit().await
    };

    for start in (1..=DAYS).rev().map(|days| now.floor(HOUR) - HOUR - DAY * days) {
        let minutes = iproduct!(1..=IN_FULL, 0..24 * 60);
        let checks = minutes.chain((IN_FULL + 1..=MONITORS).map(|id| (id, 0)));
        append(checks.map(|(id, minute)| check(id, start + MINUTE * minute)).collect(), start)
            .await?;
        while store.pack_checks(now).await? {}
    }
    let flushes_a_minute = MINUTE.div_duration_f64(FLUSH) as usize;
    for flush in 0..60 * flushes_a_minute {
        let at = now - HOUR + FLUSH * flush as u32;
        let due = (1..=MONITORS).skip(flush % flushes_a_minute).step_by(flushes_a_minute);
        append(due.map(|id| check(id, at)).collect(), at).await?;
    }
    Ok(())
}
