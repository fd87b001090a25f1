//! A status page with 90 days behind it: what a first visit weighs, and the CPU that serving it
//! takes beside nginx sending the same bytes from files.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::json;

use crate::belfry::{self, Belfry};
use crate::nginx::Nginx;
use crate::process::{self, Process};
use crate::report::{Row, Target};
use crate::{Bench, past};

/// All that a first visit asks for.
const PATHS: [&str; 2] = ["/status/acme", "/status/acme/page.js"];

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let small = serve(bench, 50).await?;
    let visit = first_visit(&small).await?;
    let files = process::folder()?;
    fs::create_dir(files.path().join("files"))?;
    for (number, body) in visit.bodies.iter().enumerate() {
        fs::write(files.path().join(format!("files/{number}")), body)?;
    }
    let root = files.path().display();
    let nginx = Nginx::start(&format!(
        "location /files {{ root {root}; add_header Content-Encoding br; }}"
    ))
    .await?;
    let (mut own, mut peer) = (0.0, 0.0);
    for (number, path) in PATHS.iter().enumerate() {
        own +=
            cpu_micros(bench, &small.process, &format!("http://{}{path}", small.address)).await?;
        let file = format!("{}/files/{number}", nginx.origin(false));
        peer += cpu_micros(bench, &nginx.process, &file).await?;
    }
    drop(small);

    let large = serve(bench, 1000).await?;
    let started = Instant::now();
    let large_visit = first_visit(&large).await?;
    let first_ms = started.elapsed().as_secs_f64() * 1000.0;
    let url = format!("http://{}{}", large.address, PATHS[0]);
    let large_cpu = cpu_micros(bench, &large.process, &url).await?;

    let none = Target::None;
    Ok(vec![
        Row::new(
            "First visit to a page of 50 components",
            visit.kilobytes,
            "KB",
            Target::AtMost(30.0),
        ),
        Row::new("CPU to serve that visit", own, "µs", Target::Within(2.0)).beside(peer),
        Row::new("First visit to a page of 1,000 components", large_visit.kilobytes, "KB", none),
        Row::new("Time for that visit, with nothing yet rendered", first_ms, "ms", none),
        Row::new("CPU to serve that page again", large_cpu, "µs", none),
    ])
}

/// The monitors are external ones, so that no checks add to the CPU that is measured.
async fn serve(bench: &Bench, components: usize) -> Result<Belfry> {
    let names = (0..components).map(|number| format!("Service {number}")).collect_vec();
    let monitors = names.iter().map(|name| json!({ "name": name, "monitor_type": "external" }));
    let sections = (names.chunks(10).enumerate())
        .map(|(number, names)| json!({ "name": format!("Section {number}"), "monitors": names }));
    let page = json!({
        "slug": "acme", "title": "Acme", "published": true, "responder": "off",
        "sections": sections.collect_vec(),
    });
    let document = json!({ "monitors": monitors.collect_vec(), "status_pages": [page] });
    let mut empty = Belfry::serve(bench, &document, &[]).await?;
    empty.process.stop().await?;
    past::outages(&belfry::store(empty.folder.path()).await?, components as i64).await?;
    Belfry::serve_in(bench, empty.folder, &[]).await
}

struct Visit {
    bodies: Vec<Vec<u8>>,
    /// With the replies' headers.
    kilobytes: f64,
}

async fn first_visit(belfry: &Belfry) -> Result<Visit> {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let (mut bodies, mut bytes) = (Vec::new(), 0);
    for path in PATHS {
        let request = client.get(format!("http://{}{path}", belfry.address));
        let reply = request.header("accept-encoding", "br").send().await?.error_for_status()?;
        let headers = reply.headers().iter();
        bytes += headers.map(|(name, value)| name.as_str().len() + value.len() + 4).sum::<usize>();
        bodies.push(reply.bytes().await?.to_vec());
    }
    let bytes = bytes + bodies.iter().map(Vec::len).sum::<usize>();
    Ok(Visit { bodies, kilobytes: bytes as f64 / 1000.0 })
}

/// The server's CPU for one request, while wrk keeps 16 connections busy.
async fn cpu_micros(bench: &Bench, server: &Process, url: &str) -> Result<f64> {
    let mut wrk = process::command("wrk");
    wrk.args(["-t1", "-c16", "-H", "Accept-Encoding: br", url]);
    let before = server.usage()?;
    let output = wrk.arg(format!("-d{}", bench.window().as_secs())).output().await;
    let used = server.usage()?.since(before);
    let report = String::from_utf8(output.context("cannot run wrk")?.stdout)?;
    ensure!(!report.contains("Non-2xx"), "some requests failed:\n{report}");
    let count = report.split_once(" requests in").and_then(|(head, _)| head.rsplit(' ').next());
    let count: f64 = count.with_context(|| format!("wrk said:\n{report}"))?.parse()?;
    Ok(used.cpu_ms() * 1000.0 / count)
}
