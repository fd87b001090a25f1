//! How long each subject took, and how long it may.

use std::collections::BTreeMap;
use std::time::Instant;

use super::{FEW, MANY};
use crate::report::{Row, Target};
use crate::survey::Subject;

const READ_MS: f64 = 20.0;

/// What has to touch every monitor. The tour's `bulk_edit` tags them all, and `delete_tag` undoes it.
const WHOLE_FLEET: [&str; 16] = [
    "bulk_edit",
    "delete_tag",
    "export_config",
    "/api/v1/config?format=yaml",
    "/settings/configuration/export",
    "get_uptime_report",
    "get_uptime_report_csv",
    "/reports",
    "/reports/csv",
    "/metrics",
    "config apply",
    "config check",
    "config export",
    "serve",
    "backup",
    "restore",
];

#[derive(Clone, Copy)]
pub enum Kind {
    /// Its p95 is at most [`READ_MS`].
    Read,
    /// It waits for the disk, a password's hash or a new process. Many monitors add at most
    /// [`READ_MS`] to its median, or half of it if that is more.
    Step,
    /// Its median grows no faster than the number of monitors.
    WholeFleet,
}

/// In milliseconds, ascending.
#[derive(Default)]
pub struct Timings(BTreeMap<Subject, (Kind, Vec<f64>)>);

impl Timings {
    pub async fn time<T>(
        &mut self,
        subject: Subject,
        kind: Kind,
        work: impl Future<Output = T>,
    ) -> T {
        let started = Instant::now();
        let output = work.await;
        self.add(subject, kind, started.elapsed().as_secs_f64() * 1000.0);
        output
    }

    pub fn add(&mut self, subject: Subject, kind: Kind, millis: f64) {
        let kind = if is_whole_fleet(&subject.name) { Kind::WholeFleet } else { kind };
        let (_, times) = self.0.entry(subject).or_insert((kind, Vec::new()));
        times.insert(times.partition_point(|it| *it < millis), millis);
    }

    pub fn has(&self, subject: &Subject) -> bool {
        self.0.contains_key(subject)
    }

    /// Each with the share of its allowance that it uses.
    pub fn rows(&self, database: &str, few: &Self) -> impl Iterator<Item = (f64, Row)> {
        self.0.iter().map(move |(subject, (kind, times))| {
            let (median, Subject { way, name }) = (percentile(times, 50), subject);
            // Only many monitors have a link to a second page of a list.
            let before = few.0.get(subject).map_or(median, |(_, times)| percentile(times, 50));
            let (judged, figure, most) = match kind {
                Kind::Read => ("p95", percentile(times, 95), READ_MS),
                Kind::Step => ("median", median, (before + READ_MS.max(before / 2.0)).round()),
                Kind::WholeFleet => ("median", median, (before * (MANY / FEW) as f64).round()),
            };
            let growth = format!("{before:.1} ms to {median:.1}, {:.1} times", median / before);
            let measure = format!(
                "{way:?} `{name}` on {database}, {judged} (the median grows from {growth})"
            );
            (figure / most, Row::new(measure, figure, "ms", Target::AtMost(most)))
        })
    }
}

pub fn is_whole_fleet(name: &str) -> bool {
    WHOLE_FLEET.contains(&name.split(" ?").next().unwrap_or_default())
}

fn percentile(ascending: &[f64], percent: usize) -> f64 {
    ascending[(ascending.len() * percent).div_ceil(100) - 1]
}
