//! Every operation, screen, public format and command, with few monitors and with many, on both
//! databases, while checks run.

mod commands;
mod dialect;
mod timings;

use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use belfry_domain::access::Door;
use belfry_ops::Entry;
use belfry_tour::Tour;
use futures_util::future::try_join_all;
use itertools::Itertools;
use serde_json::{Value, json};

use self::timings::{Kind, Timings, is_whole_fleet};
use crate::Bench;
use crate::fleet::{Fleet, Plan};
use crate::nginx::Nginx;
use crate::postgres::Database;
use crate::report::{Row, Target};
use crate::survey::{self, Way};

const FEW: i64 = 10;
const MANY: i64 = 10_000;
const SAMPLES: usize = 20;
/// A slow read is sampled for no longer than this.
const SAMPLING: Duration = Duration::from_millis(500);
/// For the engine to follow an edit of every monitor, which would slow the next step.
const SETTLING: Duration = Duration::from_secs(1);
const TOURS: [Door; 3] = [Door::Rest, Door::Mcp, Door::Rest];

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let nginx =
        Nginx::start("location /broken { return 503; } location /hook { return 200; }").await?;
    let (few, many) = (measure(bench, &nginx, FEW).await?, measure(bench, &nginx, MANY).await?);

    let mut left_out = commands::all(bench).await?;
    for entry in belfry_tour::offered() {
        left_out.extend(Way::all_to(entry).map(|(way, _)| way.to(entry.about.name)));
    }
    let left_out = left_out.iter().filter(|it| !many[0].has(it)).map(|it| it.name.as_str());
    let left_out = left_out.chain(bench.postgres.is_none().then_some("PostgreSQL")).collect_vec();
    let measure = format!("Not measured: {left_out:?}");
    let left_out = Row::new(measure, left_out.len() as f64, "", Target::AtMost(0.0));

    let rows = ["SQLite", "PostgreSQL"].into_iter().zip(few.iter().zip(&many));
    let rows = rows.flat_map(|(database, (few, many))| many.rows(database, few));
    let worst_first = rows.sorted_by(|(one, _), (other, _)| other.total_cmp(one));
    Ok([left_out].into_iter().chain(worst_first.map(|(_, row)| row)).collect())
}

/// On SQLite, and then on PostgreSQL.
async fn measure(bench: &Bench, nginx: &Nginx, monitors: i64) -> Result<Vec<Timings>> {
    let origin = nginx.origin(false);
    let check = |id| match id % 100 {
        1 => json!({ "target": format!("{origin}/broken"), "interval_seconds": 5, "retries": 0 }),
        _ => json!({ "target": format!("{origin}/{id}") }),
    };
    let plan =
        Plan { monitors, days: bench.days, webhook: format!("{origin}/hook"), check: &check };
    let postgres = try_join_all(bench.postgres.iter().map(Database::create)).await?.pop();
    let outcome = async {
        let databases = [None].into_iter().chain(postgres.iter().map(Some));
        let mut all = Vec::new();
        for data in try_join_all(databases.map(|it| plan.prepare(bench, it))).await? {
            let (fleet, mut timings) = (data.serve(bench).await?, Timings::default());
            eprintln!("  {monitors} monitors in {}", fleet.belfry.folder.path().display());
            read(bench, &fleet, &mut timings).await?;
            write(&fleet, &mut timings).await?;
            let target = format!("{origin}/0");
            for _ in TOURS {
                dialect::time(&fleet.caller, &target, &mut timings).await?;
            }
            commands::time(bench, fleet, &target, &mut timings).await?;
            all.push(timings);
        }
        Ok(all)
    };
    let outcome = outcome.await;
    try_join_all(postgres.map(Database::remove)).await?;
    outcome
}

async fn read(bench: &Bench, fleet: &Fleet, timings: &mut Timings) -> Result<()> {
    for (subject, read) in survey::reads(bench, fleet).await? {
        let started = Instant::now();
        for _ in (0..SAMPLES).take_while(|done| *done < 3 || started.elapsed() < SAMPLING) {
            // A page is otherwise served from memory, which the `pages` scenario measures.
            if subject.way == Way::Public {
                fleet.caller.get("update_tag", json!({ "id": 1, "color": "#336699" })).await;
            }
            let whole = async { anyhow::Ok(read.send().await?.bytes().await?) };
            timings.time(subject.clone(), Kind::Read, whole).await?;
        }
    }
    Ok(())
}

async fn write(fleet: &Fleet, timings: &mut Timings) -> Result<()> {
    let caller = &fleet.caller;
    let source =
        caller.get("create_alert_source", json!({ "name": "Gatus", "kind": "gatus" })).await;
    let job = caller.get("list_monitors", json!({ "type": "push" })).await;
    let post = |path, token: &Value| {
        caller.client.post(format!("{}{path}/{}", caller.url, token.as_str().unwrap_or_default()))
    };
    for (round, door) in TOURS.into_iter().enumerate() {
        let step = async |entry: &'static Entry, input: &Value| {
            let call = belfry_tour::send(caller.request(entry, door, input));
            let way = Way::all_to(entry).find_or_first(|(_, it)| *it == door);
            let outcome = match way.filter(|_| entry.writes) {
                Some((way, _)) => timings.time(way.to(entry.about.name), Kind::Step, call).await,
                None => call.await,
            };
            if is_whole_fleet(entry.about.name) {
                tokio::time::sleep(SETTLING).await;
            }
            outcome
        };
        Tour::begin(&fleet.store, step).await.finish().await;

        let edit = json!({ "id": 2, "description": format!("Round {round}") });
        let edit = caller.request(belfry_tour::operation("update_monitor"), Door::Rest, &edit);
        for (name, request) in [
            ("update_monitor, in a group", edit),
            ("/api/push", post("/api/push", &job["data"][0]["push_token"])),
            (
                "/api/inbound",
                post("/api/inbound", &source["token"]).body("RESOLVED\n\nElsewhere\n"),
            ),
        ] {
            let call = belfry_tour::send(request);
            timings.time(Way::Rest.to(name), Kind::Step, call).await.map_err(Error::msg)?;
        }
    }
    Ok(())
}
