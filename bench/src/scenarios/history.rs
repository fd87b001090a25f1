//! What history costs on disk. Belfry packs checks once their hour has ended, so that part is
//! measured by giving its store generated hours.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use belfry_domain::Time;
use belfry_domain::history::{Entry, EntryResult};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use fastrand::Rng;

use super::load::Load;
use crate::report::{Row, Target};
use crate::usage::Usage;
use crate::{Bench, belfry, process};

const LOAD: Load = Load { monitors: 1000, interval: MINUTE, is_secure: false };
/// Milliseconds in each phase for a typical site on another network.
pub const MEDIANS: [f64; 5] = [12.0, 30.0, 45.0, 120.0, 8.0];
/// The spread of the logarithm: among sites, and from one check of a site to the next.
const SPREAD_OF_SITES: f64 = 0.7;
pub const SPREAD_OF_CHECKS: f64 = 0.4;
/// Checks do not start on the very millisecond.
const JITTER_MS: u64 = 50;
const FLUSH: Duration = Duration::from_secs(5);

/// For each check.
pub struct Generated {
    pub packing_ms: f64,
    packing_written: f64,
    kept: f64,
}

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let day = generate(LOAD.interval, 24).await?;
    let live = LOAD.on_belfry(bench, bench.window()).await?;
    let written = live.usage.written as f64 / live.checks + day.packing_written;
    Ok(vec![
        Row::new(
            "Kept for each check, packed, with its totals",
            day.kept,
            "B",
            Target::AtMost(14.0),
        ),
        Row::new(
            "Written to disk for each check, 1,000 monitors a minute",
            written,
            "B",
            Target::AtMost(1000.0),
        ),
        Row::new("CPU to pack a check", day.packing_ms, "ms", Target::None),
    ])
}

/// Records and packs `hours` of checks, after one hour that sizes the journal.
pub async fn generate(interval: Duration, hours: u32) -> Result<Generated> {
    let folder = process::folder()?;
    let mut sites = Sites::new(interval);
    let midnight = Time::EPOCH + DAY * 20_000;
    sites.record(folder.path(), midnight - HOUR, 1).await?;
    let before = size(folder.path())?;
    let packing = sites.record(folder.path(), midnight, hours).await?;
    let checks = LOAD.monitors as f64 * (HOUR * hours).div_duration_f64(interval);
    Ok(Generated {
        packing_ms: packing.cpu_ms() / checks,
        packing_written: packing.written as f64 / checks,
        kept: (size(folder.path())? - before) as f64 / checks,
    })
}

/// Of the database once it is closed, with any write-ahead log that is left.
fn size(folder: &Path) -> Result<u64> {
    fs::read_dir(folder)?.map(|file| Ok(file?.metadata()?.len())).sum()
}

struct Sites {
    interval: Duration,
    medians: Vec<[f64; 5]>,
    random: Rng,
}

impl Sites {
    fn new(interval: Duration) -> Self {
        let mut random = Rng::with_seed(1);
        let site = |_| MEDIANS.map(|median| vary(&mut random, median, SPREAD_OF_SITES));
        Self { interval, medians: (0..LOAD.monitors).map(site).collect(), random }
    }

    /// Returns what the packing used.
    async fn record(&mut self, folder: &Path, start: Time, hours: u32) -> Result<Usage> {
        let store = belfry::store(folder).await?;
        let mut packing = Usage::default();
        for hour in (0..hours).map(|hour| start + HOUR * hour) {
            let checks = self.hour(hour);
            for batch in checks.chunk_by(|(_, a), (_, b)| a.at.floor(FLUSH) == b.at.floor(FLUSH)) {
                let mut tx = store.write_routine().await?;
                tx.append_checks(batch, batch[batch.len() - 1].1.at).await?;
                tx.commit().await?;
            }
            let before = Usage::of(std::process::id())?;
            while store.pack_checks(hour + HOUR).await? {}
            packing = packing + Usage::of(std::process::id())?.since(before);
        }
        Ok(packing)
    }

    fn hour(&mut self, start: Time) -> Vec<(MonitorId, Entry)> {
        let step = self.interval / LOAD.monitors as u32;
        let turns = (0..).map(|turn| start + step * turn).take_while(|due| *due < start + HOUR);
        let mut checks = Vec::new();
        for (due, (medians, id)) in turns.zip(self.medians.iter().zip(1..).cycle()) {
            let at = due + Duration::from_millis(self.random.u64(..JITTER_MS));
            let at = at.min(start + HOUR - Duration::from_millis(1));
            let phases = medians.map(|median| vary(&mut self.random, median, SPREAD_OF_CHECKS));
            let timing = phases.map(|milliseconds| milliseconds.round() as u32).into();
            checks.push((MonitorId(id), Entry { at, timing, result: passed(id), detail: None }));
        }
        checks.sort_by_key(|(_, entry)| entry.at);
        checks
    }
}

pub fn passed(monitor: i64) -> EntryResult {
    EntryResult {
        location: "server".into(),
        status: Status::Up,
        raw_status: Status::Up,
        cause: None,
        answered: true,
        status_code: Some(200),
        address: Some([203, 0, 113, monitor as u8].into()),
        message: String::new(),
    }
}

/// Log-normal around `median`, by the Box-Muller transform.
pub fn vary(random: &mut Rng, median: f64, spread: f64) -> f64 {
    let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
    median * (spread * normal).exp()
}
