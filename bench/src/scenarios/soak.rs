//! Whether memory and descriptors stay flat while targets flap, alerts go out, the responder writes,
//! and everything that can be read is.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::{get, post};
use itertools::Itertools;
use serde_json::json;

use crate::fleet::{Fleet, Plan};
use crate::report::{Row, Target};
use crate::usage::{Usage, megabytes};
use crate::{Bench, survey};

const MONITORS: i64 = 200;
const SAMPLES: u32 = 120;
const BETWEEN_READS: Duration = Duration::from_millis(50);
/// Every tenth target is down for the first part of a round of its own length.
const DOWN_SECONDS: u64 = 20;
const SHORTEST_ROUND_SECONDS: u64 = 45;

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let (started, alerts) = (Instant::now(), Arc::new(AtomicU32::new(0)));
    let flap = async move |Path(id): Path<u64>| {
        let second = started.elapsed().as_secs() % (SHORTEST_ROUND_SECONDS + id * 3);
        let is_down = id % 10 == 1 && second < DOWN_SECONDS;
        if is_down { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
    };
    let counter = alerts.clone();
    let count = async move || _ = counter.fetch_add(1, Ordering::Relaxed);
    let targets = Router::new().route("/hook", post(count)).route("/{id}", get(flap));
    let host = belfry_testkit::serve(targets).await;
    let check = |id| json!({ "target": format!("http://{host}/{id}"), "interval_seconds": 5, "retries": 0 });
    let plan =
        Plan { monitors: MONITORS, days: 2, webhook: format!("http://{host}/hook"), check: &check };
    let fleet = plan.prepare(bench, None).await?.serve(bench).await?;

    let length = Duration::from_secs(bench.soak_minutes * 60);
    let samples = tokio::select! {
        samples = sample(&fleet, length) => samples?,
        error = visit(bench, &fleet) => return error.map(|()| Vec::new()),
    };
    let runs = fleet.caller.get("list_responder_runs", json!({})).await;
    let runs = runs["data"][0]["id"].as_f64().context("a run of the responder")?;

    // The first third is the warm-up.
    let thirds = |figure: fn(&Usage) -> u64| {
        let median =
            |third: &[Usage]| third.iter().map(figure).sorted().collect_vec()[third.len() / 2];
        let medians = samples.chunks(samples.len() / 3).map(median).collect_vec();
        [medians[1], medians[2]]
    };
    let [memory_before, memory] = thirds(|it| it.resident).map(megabytes);
    let [open_before, open] = thirds(|it| it.descriptors).map(|count| count as f64);
    let used = samples[samples.len() - 1].since(samples[0]);
    let row = |what: &str, figure, unit, target| {
        Row::new(format!("Soak of {} minutes: {what}", bench.soak_minutes), figure, unit, target)
    };
    Ok(vec![
        row("memory in the last third", memory, "MB", Target::None),
        row("more than in the second", memory - memory_before, "MB", Target::AtMost(2.0)),
        row("memory at its peak", megabytes(used.peak), "MB", Target::None),
        row("descriptors in the last third", open, "", Target::None),
        row("more than in the second", open - open_before, "", Target::AtMost(4.0)),
        row("CPU", used.cpu.div_duration_f64(length), "cores", Target::AtMost(0.15)),
        row("alerts received", alerts.load(Ordering::Relaxed).into(), "", Target::AtLeast(1.0)),
        row("runs of the responder", runs, "", Target::AtLeast(1.0)),
    ])
}

async fn sample(fleet: &Fleet, length: Duration) -> Result<Vec<Usage>> {
    let mut samples = Vec::new();
    for number in 1..=SAMPLES {
        tokio::time::sleep(length / SAMPLES).await;
        let usage = fleet.belfry.process.usage()?;
        if number % 10 == 0 {
            let (memory, open) = (megabytes(usage.resident), usage.descriptors);
            eprintln!("  {number} of {SAMPLES}: {memory:.1} MB, {open} descriptors");
        }
        samples.push(usage);
    }
    Ok(samples)
}

/// Reads everything in turn and edits a monitor, over and over. It returns only if that fails.
async fn visit(bench: &Bench, fleet: &Fleet) -> Result<()> {
    let reads = survey::reads(bench, fleet).await?;
    for round in 0.. {
        for (subject, read) in &reads {
            read.send().await.with_context(|| format!("{subject:?}"))?.bytes().await?;
            tokio::time::sleep(BETWEEN_READS).await;
        }
        let edit = json!({ "id": 2, "description": format!("Round {round}") });
        fleet.caller.get("update_monitor", edit).await;
    }
    Ok(())
}
