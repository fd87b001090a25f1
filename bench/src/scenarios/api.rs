//! The API with 10,000 monitors: applying them, and an MCP call beside the TypeScript SDK's.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use reqwest::Client;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::Bench;
use crate::belfry::Belfry;
use crate::process::{self, Process};
use crate::report::{Row, Target};

const MONITORS: u64 = 10_000;
const CALLERS: usize = 8;

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let belfry = Belfry::serve(bench, &json!({}), &[("MCP_RATE_LIMIT", "0")]).await?;
    let token = belfry.token(bench).await?;
    let client = Client::builder().no_proxy().build()?;

    // Paused, so that the CPU measured afterwards is the calls' alone.
    let monitor = |n| {
        let target = format!("http://127.0.0.1:9/service/{n}?key=secret-{n}");
        json!({ "name": format!("Service {n}"), "target": target, "tags": ["api"], "active": false })
    };
    let lines: String = (0..MONITORS).map(|n| format!("  - {}\n", monitor(n))).collect();
    let mut rows = Vec::new();
    for measure in ["Applying 10,000 monitors from YAML", "Applying them again, unchanged"] {
        let apply =
            client.post(format!("http://{}/api/v1/config", belfry.address)).bearer_auth(&token);
        let started = Instant::now();
        apply.body(format!("monitors:\n{lines}")).send().await?.error_for_status()?;
        rows.push(Row::new(measure, started.elapsed().as_secs_f64(), "s", Target::AtMost(3.0)));
    }

    let (folder, address) = (process::folder()?, process::free_address()?);
    std::fs::write(folder.path().join("peer.mjs"), include_str!("mcp-peer.js"))?;
    let install =
        ["install", "--silent", "--prefix", ".", "@modelcontextprotocol/sdk@1.32.3", "zod@4"];
    ensure!(
        Command::new("npm").args(install).current_dir(&folder).status().await?.success(),
        "npm failed"
    );
    let mut node = process::command("node");
    let mut node = Process::start(
        node.arg("peer.mjs").env("PORT", address.port().to_string()),
        folder.path(),
    )?;
    node.until_listening(address).await?;

    let span = bench.window().min(Duration::from_secs(10));
    let ours = cpu_for_a_call(&belfry.process, belfry.address, &client, &token, span).await?;
    let theirs = cpu_for_a_call(&node, address, &client, "", span).await?;
    rows.push(
        Row::new("CPU for an MCP `get_monitor`", ours, "ms", Target::TimesLess(8.0)).beside(theirs),
    );
    Ok(rows)
}

/// In milliseconds, over `span`, after as long again to warm up.
async fn cpu_for_a_call(
    server: &Process,
    address: SocketAddr,
    client: &Client,
    token: &str,
    span: Duration,
) -> Result<f64> {
    let caller = async || {
        let (started, mut calls) = (Instant::now(), 0);
        while started.elapsed() < span {
            let params = json!({ "name": "get_monitor", "arguments": { "id": fastrand::u64(1..=MONITORS) } });
            let call =
                json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
            let request =
                client.post(format!("http://{address}/mcp")).bearer_auth(token).json(&call);
            let request = request.header("accept", "application/json, text/event-stream");
            let reply: Value = request.send().await?.json().await?;
            ensure!(reply["result"]["isError"] == false, "{reply}");
            calls += 1;
        }
        Ok(calls)
    };
    let load = || try_join_all((0..CALLERS).map(|_| caller()));
    load().await?;
    let before = server.usage()?;
    let calls: u32 = load().await?.into_iter().sum();
    Ok((server.usage()?.cpu - before.cpu).as_secs_f64() * 1000.0 / f64::from(calls))
}
