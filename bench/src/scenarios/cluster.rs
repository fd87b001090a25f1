//! What three nodes ask of PostgreSQL, and how soon they get over the death of the recorder's.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use belfry_domain::time::MINUTE;
use serde_json::json;
use sqlx::{Connection, PgConnection};
use tokio::time::sleep;

use super::load::Load;
use crate::Bench;
use crate::belfry::Belfry;
use crate::nginx::Nginx;
use crate::postgres::Database;
use crate::report::{Row, Target};
use crate::usage::{Usage, megabytes};

const SIZES: [usize; 2] = [10_000, 100_000];
const TAKEOVER: Duration = Duration::from_secs(10);

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let server = bench.postgres.as_ref().context("this needs --postgres URL, on this machine")?;
    let mut rows = Vec::new();
    for monitors in SIZES {
        let database = Database::create(server).await?;
        let load = Load { monitors, interval: MINUTE, is_secure: false };
        let measured = measure(bench, load, &database).await;
        database.remove().await?;
        rows.extend(measured?);
    }
    Ok(rows)
}

async fn measure(bench: &Bench, load: Load, database: &Database) -> Result<Vec<Row>> {
    let (mut nginx, key) = (Nginx::start("").await?, format!("{:064x}", fastrand::u128(..)));
    let variables = [("DATABASE_URL", database.url.as_str()), ("SECRET_KEY", &key)];
    // The first to start records, and stays the recorder.
    let mut nodes = Vec::new();
    for document in [json!({}), json!({}), load.document(&nginx)] {
        nodes.push(Belfry::serve(bench, &document, &variables).await?);
    }
    let mut postgres = PgConnection::connect(database.url.as_str()).await?;
    sleep(load.interval + TAKEOVER).await;

    let usage = || nodes.iter().map(|node| node.process.usage()).collect::<Result<Vec<_>>>();
    let (start, before, nodes_before) =
        (super::load::now(), Work::of(&mut postgres).await?, usage()?);
    // Checks are not spread evenly over their interval.
    sleep(load.interval).await;
    let (end, after, nodes_after) = (super::load::now(), Work::of(&mut postgres).await?, usage()?);
    let [recorder, other] = [0, 1].map(|node| nodes_after[node].since(nodes_before[node]));

    drop(nodes.remove(0));
    let takeover = until_recorded_again(&mut postgres).await?;
    drop(nodes);
    nginx.process.stop().await?;
    let checks = nginx.requests()?.iter().filter(|it| (start..end).contains(&it.at)).count();

    let seconds = end.since(start).as_secs_f64();
    let due = load.monitors as f64 * seconds / load.interval.as_secs_f64();
    let row = |measure: &str, figure, unit, target| {
        Row::new(format!("{} monitors on 3 nodes: {measure}", load.monitors), figure, unit, target)
    };
    let rate = |measure, amount: f64, unit| row(measure, amount / seconds, unit, Target::None);
    Ok(vec![
        row("checks made, of those due", 100.0 * checks as f64 / due, "%", Target::AtMost(101.0)),
        rate("PostgreSQL's CPU", after.cpu.saturating_sub(before.cpu).as_secs_f64(), "cores"),
        rate("its transactions", (after.transactions - before.transactions) as f64, "/s"),
        rate("its WAL", (after.wal - before.wal) as f64 / 1e3, "KB/s"),
        rate("CPU of the recorder's node", recorder.cpu.as_secs_f64(), "cores"),
        rate("CPU of another node", other.cpu.as_secs_f64(), "cores"),
        row("memory of the recorder's node", megabytes(recorder.resident), "MB", Target::None),
        row("memory of another node", megabytes(other.resident), "MB", Target::None),
        row(
            "from a kill to a new recorder's first commit",
            takeover.as_secs_f64(),
            "s",
            Target::AtMost(TAKEOVER.as_secs_f64()),
        ),
    ])
}

/// What the server has done so far.
struct Work {
    /// Of its processes that are running now.
    cpu: Duration,
    transactions: i64,
    wal: i64,
}

impl Work {
    async fn of(postgres: &mut PgConnection) -> Result<Self> {
        let sql = "SELECT ARRAY(SELECT pid FROM pg_stat_activity), xact_commit + xact_rollback,
                          CAST(pg_current_wal_insert_lsn() - '0/0' AS BIGINT)
                   FROM pg_stat_database WHERE datname = current_database()";
        let (pids, transactions, wal): (Vec<i32>, _, _) =
            sqlx::query_as(sql).fetch_one(postgres).await?;
        let usages = pids.into_iter().filter_map(|pid| Usage::of(pid.cast_unsigned()).ok());
        Ok(Self { cpu: usages.map(|usage| usage.cpu).sum(), transactions, wal })
    }
}

async fn until_recorded_again(postgres: &mut PgConnection) -> Result<Duration> {
    let (killed_at, started) = (super::load::now(), Instant::now());
    loop {
        let ask = sqlx::query_scalar("SELECT watched_until FROM engine_progress");
        let watched_until: i64 = ask.fetch_one(&mut *postgres).await?;
        if watched_until > killed_at.millis() + 500 || started.elapsed() > MINUTE {
            return Ok(started.elapsed());
        }
        sleep(Duration::from_millis(50)).await;
    }
}
