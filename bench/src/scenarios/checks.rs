//! What a check costs beside Prometheus and blackbox_exporter.

use std::time::Duration;

use anyhow::Result;

use super::history;
use super::load::{Load, Measured};
use crate::Bench;
use crate::report::{Row, Target};
use crate::usage::megabytes;

const LOAD: Load = Load { monitors: 10_000, interval: Duration::from_secs(20), is_secure: false };

/// Fewer, since at that rate the peer's handshakes and nginx's would fill two cores.
const SECURE_LOAD: Load = Load { monitors: 2000, is_secure: true, ..LOAD };

pub async fn http(bench: &Bench) -> Result<Vec<Row>> {
    let (mut rows, belfry, peer) = compare(bench, LOAD, "HTTP", 10.0).await?;
    let memory = |measure, bytes: fn(&Measured) -> u64, target| {
        Row::new(measure, megabytes(bytes(&belfry)), "MB", target).beside(megabytes(bytes(&peer)))
    };
    rows.extend([
        memory(
            "Memory, 10,000 monitors every 20 s",
            |it| it.usage.resident,
            Target::TimesLess(20.0),
        ),
        memory("The same at its peak, with loading the file", |it| it.usage.peak, Target::None),
    ]);
    Ok(rows)
}

pub async fn https(bench: &Bench) -> Result<Vec<Row>> {
    Ok(compare(bench, SECURE_LOAD, "HTTPS", 3.0).await?.0)
}

async fn compare(
    bench: &Bench,
    load: Load,
    name: &str,
    times_less: f64,
) -> Result<(Vec<Row>, Measured, Measured)> {
    let belfry = load.on_belfry(bench, bench.window()).await?;
    let peer = load.on_prometheus(bench.window()).await?;
    let packing_ms = history::generate(load.interval, 2).await?.packing_ms;
    let cpu = |measured: &Measured| measured.usage.cpu_ms() / measured.checks;
    let due = load.monitors as f64 * bench.window().div_duration_f64(load.interval);
    let measure = format!("CPU for an {name} check, stored and packed");
    // A side that falls behind spends CPU on checks that never arrive, which spoils the ratio.
    let kept_up = 100.0 * belfry.checks.min(peer.checks) / due;
    let rows = vec![
        Row::new(measure, cpu(&belfry) + packing_ms, "ms", Target::TimesLess(times_less))
            .beside(cpu(&peer)),
        Row::new("Due checks that the slower of the two made", kept_up, "%", Target::AtLeast(95.0)),
    ];
    Ok((rows, belfry, peer))
}
