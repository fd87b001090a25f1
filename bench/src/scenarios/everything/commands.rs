//! Every command, from its start to its end, or until it is ready.

use std::fs::{self, File};

use anyhow::Result;
use belfry_testkit::openstatus::{OpenStatus, WRITE_KEY, Workspace};
use itertools::Itertools;
use serde_json::json;
use tokio::process::Command;

use super::timings::{Kind, Timings};
use crate::fleet::{ADMIN, Fleet};
use crate::process::{self, Process};
use crate::survey::{Subject, Way};
use crate::{Bench, belfry};

const ROUNDS: usize = 3;

/// Those that `--help` names, but for those that only lead to others.
pub async fn all(bench: &Bench) -> Result<Vec<Subject>> {
    let (mut waiting, mut all) = (vec![String::new()], Vec::new());
    while let Some(name) = waiting.pop() {
        let mut ask = process::command(&bench.belfry);
        let help = process::finish(ask.args(name.split_whitespace()).arg("-h")).await?;
        let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = lines.map_while(|line| line.split_whitespace().next());
        let names = names.filter(|it| *it != "help").map(|it| format!("{name} {it}")).collect_vec();
        all.extend(names.is_empty().then(|| Way::Command.to(name.trim())));
        waiting.extend(names);
    }
    Ok(all)
}

/// `target` answers a check. The last command needs the server stopped.
pub async fn time(bench: &Bench, fleet: Fleet, target: &str, timings: &mut Timings) -> Result<()> {
    let Fleet { mut belfry, caller, starting_took, store, .. } = fleet;
    drop(store);
    timings.add(Way::Command.to("serve"), Kind::Step, starting_took.as_secs_f64() * 1000.0);
    let (ping, call) =
        (belfry.folder.path().join("ping"), json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }));
    fs::write(&ping, format!("{call}\n"))?;
    let gatus = json!({ "endpoints": [{ "name": "Imported", "url": target, "conditions": ["[STATUS] == 200"] }] });
    fs::write(belfry.folder.path().join("gatus.yaml"), gatus.to_string())?;
    for _ in 0..ROUNDS {
        let token = caller.get("create_token", json!({ "name": "brief", "scope": "read" })).await;
        for (name, arguments) in [
            ("config check", "belfry.json"),
            ("config apply", "belfry.json"),
            ("config export", ""),
            ("config schema", ""),
            ("mcp", &format!("--url {}", caller.url)),
            ("check", target),
            ("import", "gatus.yaml"),
            ("eval", ""),
            ("completions", "bash"),
            ("page export", "page-1"),
            ("token create", "--scope read"),
            ("token list", ""),
            ("token revoke", &token["id"].to_string()),
            ("user list", ""),
            ("user reset-password", ADMIN),
        ] {
            let mut command = belfry.command(bench);
            command.env("BELFRY_TOKEN", &caller.token).stdin(File::open(&ping)?);
            to_its_end(command, name, arguments, timings).await?;
        }
    }
    let location = caller.get("create_location", json!({ "name": "far" })).await;
    let mut command = belfry.command(bench);
    command.env("BELFRY_PROBE_TOKEN", location["token"].as_str().unwrap_or_default());
    let mut probe =
        Process::start(command.args(["probe", "--server", &caller.url]), belfry.folder.path())?;
    let connecting = probe.until(|probe| probe.log().contains("connected").then_some(()));
    timings.time(Way::Command.to("probe"), Kind::Step, connecting).await?;
    probe.stop().await?;

    to_its_end(belfry.command(bench), "backup", "all.backup", timings).await?;
    belfry.process.stop().await?;
    to_its_end(belfry.command(bench), "restore", "all.backup --replace", timings).await?;
    without_the_fleet(bench, timings).await
}

async fn without_the_fleet(bench: &Bench, timings: &mut Timings) -> Result<()> {
    let platform = OpenStatus::start(Workspace::with_page(["Shop"])).await;
    let (folder, address) = (process::folder()?, process::free_address()?);
    let variables = [
        ("HOST", address.ip().to_string()),
        ("PORT", address.port().to_string()),
        ("TMPDIR", folder.path().display().to_string()),
        ("DRY_RUN", "false".into()),
        ("WEBHOOK_SECRET", "bench".into()),
        ("WEBHOOK_URL", format!("http://{address}/webhook")),
        ("OPENSTATUS_API_URL", platform.url.clone()),
        ("OPENSTATUS_API_KEY", WRITE_KEY.into()),
    ];
    let command = || belfry::command(bench, folder.path(), &variables);
    let mut start = async |name| {
        let mut process = Process::start(command().arg(name), folder.path())?;
        timings.time(Way::Command.to(name), Kind::Step, process.until_listening(address)).await?;
        anyhow::Ok(process)
    };
    start("demo").await?.stop().await?;
    let mut responder = start("respond").await?;
    to_its_end(command(), "mock", "error --monitor 1 --publish", timings).await?;
    responder.until(|_| platform.workspace().reports.first().map(drop)).await?;
    responder.stop().await?;
    to_its_end(command(), "respond log", "", timings).await?;
    to_its_end(command(), "respond adopt", "1", timings).await
}

async fn to_its_end(
    mut command: Command,
    name: &str,
    arguments: &str,
    timings: &mut Timings,
) -> Result<()> {
    command.args(name.split(' ')).args(arguments.split_whitespace());
    timings.time(Way::Command.to(name), Kind::Step, process::finish(&mut command)).await.map(drop)
}
