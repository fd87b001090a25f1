//! Importing a large kuma.db into new data.

use std::time::Instant;

use anyhow::{Result, ensure};
use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::time::MINUTE;
use belfry_net::Clock;
use belfry_testkit::kuma::Kuma;

use crate::process::{self, Process};
use crate::report::{Row, Target};
use crate::usage::megabytes;
use crate::{Bench, belfry};

const MONITORS: u32 = 1000;
const HEARTBEATS_EACH: u32 = 5000;

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let folder = process::folder()?;
    let kuma = Kuma::create(&folder.path().join("kuma.db"));
    kuma.run(&format!(
        "WITH RECURSIVE count (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < {MONITORS})
         INSERT INTO monitor (name, url) SELECT 'Service ' || n, 'http://127.0.0.1:9/' || n FROM count;
         PRAGMA cache_size = -262144"
    ));
    // Each monitor is down for five minutes in every thousand.
    let first = Clock::system().now() - MINUTE * (HEARTBEATS_EACH + 1);
    kuma.beat(first, HEARTBEATS_EACH.into(), "(minute + monitor.id) % 1000 >= 5");
    drop(kuma);

    let mut command = process::command(&bench.belfry);
    command.args(["import", "kuma.db"]).env("DATA_DIR", folder.path());
    let (started, mut peak) = (Instant::now(), 0);
    let mut import = Process::start(&mut command, folder.path())?;
    let has_ended = |import: &Process| {
        peak = import.usage().map_or(peak, |usage| usage.peak);
        import.log().contains("Imported.").then_some(())
    };
    import.until(has_ended).await?;
    let seconds = started.elapsed().as_secs_f64();

    let (mut db, mut checks) = (belfry::store(folder.path()).await?.snapshot().await?, 0);
    for id in (1..=MONITORS.into()).map(MonitorId) {
        checks +=
            db.daily_totals(id, Time::EPOCH).await?.values().map(|it| it.checks()).sum::<u64>();
    }
    ensure!(checks == u64::from(MONITORS * HEARTBEATS_EACH), "only {checks} checks came over");
    Ok(vec![
        Row::new("Import of 5 million heartbeats", seconds, "s", Target::AtMost(60.0)),
        Row::new("Memory for that import", megabytes(peak), "MB", Target::AtMost(200.0)),
    ])
}
