//! `belfry respond` without a model, against the OpenStatus stand-in: its memory, and how soon a
//! storm of webhooks is one report.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use belfry_net::Clock;
use belfry_testkit::openstatus::{OpenStatus, WRITE_KEY, Workspace};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::Bench;
use crate::process::{self, Process};
use crate::report::{Row, Target};
use crate::usage::megabytes;

const SECRET: &str = "bench";
const SETTLING: Duration = Duration::from_secs(10);
const SENDERS: usize = 32;

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let (idle, few) = storm(bench, 20, 2.0).await?;
    let (_, many) = storm(bench, 1000, 3.0).await?;
    let idle = Row::new("Memory of `respond`, idle", megabytes(idle), "MB", Target::AtMost(20.0));
    Ok([idle].into_iter().chain(few).chain(many).collect())
}

/// Returns the resident bytes before the storm, and the storm's rows.
async fn storm(bench: &Bench, monitors: u32, most_seconds: f64) -> Result<(u64, [Row; 3])> {
    let names: Vec<_> = (1..=monitors).map(|number| format!("Service {number}")).collect();
    let platform = OpenStatus::start(Workspace::with_page(names.iter().map(String::as_str))).await;
    let (folder, address) = (process::folder()?, process::free_address()?);
    let mut command = process::command(&bench.belfry);
    command.arg("respond").env("DRY_RUN", "false").env("WEBHOOK_SECRET", SECRET);
    command.env("OPENSTATUS_API_URL", &platform.url).env("OPENSTATUS_API_KEY", WRITE_KEY);
    command.env("HOST", address.ip().to_string()).env("PORT", address.port().to_string());
    let mut process = Process::start(&mut command, folder.path())?;
    process.until_listening(address).await?;
    tokio::time::sleep(SETTLING).await;
    let idle = process.usage()?.resident;

    let http = reqwest::Client::builder().no_proxy().build()?;
    let (url, tick) = (format!("http://{address}/webhook"), Clock::system().now().millis());
    platform.workspace().calls.clear();
    let started = Instant::now();
    let send = async |id| {
        let monitor = json!({ "id": id, "name": "monitor", "url": "https://example.com" });
        let event = json!({ "monitor": monitor, "cronTimestamp": tick, "status": "error", "statusCode": 503 });
        let request = http.post(&url).header("x-webhook-secret", SECRET).json(&event);
        request.send().await?.error_for_status().map(drop)
    };
    stream::iter(1..=monitors).map(Ok).try_for_each_concurrent(SENDERS, send).await?;
    let names_all =
        || platform.workspace().reports.iter().any(|it| it.components.len() == names.len());
    process.until(|_| names_all().then_some(())).await?;
    let took = started.elapsed().as_secs_f64();

    let workspace = platform.workspace();
    ensure!(workspace.notified == 0, "subscribers were notified");
    let writes = workspace.reports.iter().map(|report| report.updates.len()).sum::<usize>();
    let row = |what, figure, unit, target| {
        Row::new(format!("{monitors} monitors fail: {what}"), figure, unit, target)
    };
    let rows = [
        row("first webhook to report", took, "s", Target::AtMost(most_seconds)),
        row("reports and updates", writes as f64, "", Target::AtMost(1.0)),
        row("calls to OpenStatus", workspace.calls.len() as f64, "", Target::None),
    ];
    Ok((idle, rows))
}
