//! Reading one monitor's heartbeats and totals a day at a time, so that memory stays small.

use std::collections::{BTreeSet, HashMap};
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use belfry_domain::check::Timing;
use belfry_domain::history::{Entry, EntryResult, SERVER};
use belfry_domain::monitor::Status;
use belfry_domain::past::{Past, Tally};
use belfry_domain::text::printable;
use belfry_domain::time::DAY;
use belfry_domain::{Time, secret};
use rusqlite::Row;

use super::database::Database;
use super::weave::{Levels, Loom, UNITS};
use crate::item::Item;
use crate::{Result, monitor};

const TOTALS: [&str; 3] = ["stat_daily", "stat_hourly", "stat_minutely"];
/// Heartbeats' times are text in UTC, and the index is on that text.
const WITHIN: &str = "monitor_id = ?1 AND time >= ?2 AND time < ?3";
const MILLIS: &str = "CAST(round(unixepoch(time, 'subsec') * 1000) AS INTEGER)";
/// A stretch ends with the day in which it comes to weigh this much.
const STRETCH: usize = 10_000;
const LONGEST_MESSAGE: usize = 500;
const MOST_MESSAGES_KEPT: usize = 1000;

pub struct History {
    database: Database,
    sources: HashMap<String, Source>,
}

pub(super) struct Source {
    id: i64,
    interval: Duration,
    /// Kuma's messages quote URLs and replies as they were.
    secrets: Vec<String>,
}

impl Source {
    pub fn of(id: u64, monitor: &Item) -> Option<Self> {
        let mut secrets = secret::secrets_of(&monitor::settings(monitor).ok()?);
        secrets.extend(monitor.get("push_token").as_str().map(str::to_owned));
        let seconds =
            ["interval_seconds", "retry_interval_seconds"].map(|it| monitor.get(it).as_u64());
        let interval = Duration::from_secs(seconds.into_iter().flatten().max()?);
        Some(Self { id: id as i64, interval, secrets })
    }
}

impl History {
    pub(super) fn new(database: Database, sources: HashMap<String, Source>) -> Self {
        Self { database, sources }
    }

    /// Of the monitors that may have any.
    pub fn keys(&self) -> Vec<String> {
        self.sources.keys().cloned().collect()
    }

    /// How many single checks of a monitor lie `within`.
    pub fn count(&self, key: &str, within: &Range<Time>) -> Result<u64> {
        let sql = format!("SELECT COUNT(*) FROM heartbeat WHERE {WITHIN}");
        let with = (self.sources[key].id, written(within.start), written(within.end));
        let count: i64 =
            self.database.connection.prepare_cached(&sql)?.query_row(with, |it| it.get(0))?;
        Ok(count as u64)
    }

    /// Gives `take` what lies `within`, oldest first. A start after the epoch is where an earlier
    /// reading ended.
    pub fn read(
        &self,
        key: &str,
        within: Range<Time>,
        mut take: impl FnMut(Past) -> ControlFlow<()>,
    ) -> Result<()> {
        let source = &self.sources[key];
        // That day again, for the status that the monitor then had.
        let days = (within.start - Duration::from_millis(1)).floor(DAY)..within.end;
        let with = (source.id, written(days.start), written(days.end));
        let levels = self.totals(source.id, &(days.start..days.end.floor(DAY) + DAY))?;
        let mut tallied: BTreeSet<_> =
            levels.iter().flat_map(|level| level.keys()).map(|at| at.floor(DAY)).collect();

        let sql =
            format!("SELECT {MILLIS} FROM heartbeat WHERE {WITHIN} ORDER BY time DESC LIMIT 1");
        let mut statement = self.database.connection.prepare_cached(&sql)?;
        let ever = (source.id, written(days.start), written(Time::MAX));
        let last = statement.query_map(ever, |it| it.get::<_, Option<i64>>(0))?.next();
        let after_checks = last.transpose()?.flatten().map(|it| Time::from_millis(it + 1));
        let finest = levels.iter().zip(UNITS).rfind(|(level, _)| !level.is_empty());
        let after_totals = finest.and_then(|(level, unit)| Some(*level.last_key_value()?.0 + unit));
        let Some(end) = after_checks.or(after_totals) else { return Ok(()) };
        let mut loom = Loom::new(&levels, source.interval, within.start..end.min(within.end));

        let sql = format!(
            "SELECT {MILLIS}, status, ping, msg FROM heartbeat WHERE {WITHIN} ORDER BY time"
        );
        let mut statement = self.database.connection.prepare_cached(&sql)?;
        let mut messages = HashMap::new();
        let checks = statement.query_map(with, |row| check(row, source, &mut messages))?;
        let mut checks = checks.filter_map(Result::transpose);
        let mut next = checks.next().transpose()?;
        while let Some(day) =
            next.iter().map(|it| it.at.floor(DAY)).chain(tallied.first().copied()).min()
        {
            tallied.remove(&day);
            let mut of_day = Vec::new();
            while let Some(check) = next.take_if(|check| check.at < day + DAY) {
                of_day.push(check);
                next = checks.next().transpose()?;
            }
            // A check is known by its millisecond.
            of_day.dedup_by(|later, earlier| later.at <= earlier.at);
            loom.weave(day, of_day);
            if loom.weight() >= STRETCH && loom.cut().is_some_and(|past| take(past).is_break()) {
                return Ok(());
            }
        }
        loom.cut().map(take);
        Ok(())
    }

    fn totals(&self, monitor: i64, within: &Range<Time>) -> Result<Levels> {
        let mut levels = Levels::default();
        for ((table, unit), level) in TOTALS.into_iter().zip(UNITS).zip(&mut levels) {
            if !self.database.has(table) {
                continue;
            }
            let mut statement = self.database.connection.prepare_cached(&format!(
                "SELECT timestamp, up, down, iif(json_valid(extras), extras ->> 'maintenance', 0), ping
                 FROM {table} WHERE monitor_id = ?1 AND timestamp >= ?2 AND timestamp * 1000 < ?3"
            ))?;
            let with = (monitor, within.start.millis() / 1000, within.end.millis());
            let mut rows = statement.query(with)?;
            while let Some(row) = rows.next()? {
                let count = |column| row.get::<_, u32>(column).map_or(0, u64::from);
                let tally = Tally {
                    at: Time::from_millis(row.get::<_, i64>(0)?.saturating_mul(1000)).floor(unit),
                    is_of_a_day: unit == DAY,
                    up: count(1),
                    down: count(2),
                    maintenance: count(3),
                    mean_ms: row
                        .get::<_, f64>(4)
                        .ok()
                        .filter(|it| *it > 0.0)
                        .map(|it| it.round() as u32),
                };
                level.extend((tally.checks() > 0).then_some((tally.at, tally)));
            }
        }
        Ok(levels)
    }
}

fn written(time: Time) -> String {
    time.timestamp().strftime("%F %T%.3f").to_string().trim_end_matches(".000").to_owned()
}

/// None for a row whose time cannot be read. `messages` holds those already made safe.
fn check(
    row: &Row<'_>,
    source: &Source,
    messages: &mut HashMap<Vec<u8>, String>,
) -> rusqlite::Result<Option<Entry>> {
    let Some(at) = row.get::<_, Option<i64>>(0)?.map(Time::from_millis) else { return Ok(None) };
    let (status, raw_status) = match row.get(1)? {
        1 => (Status::Up, Status::Up),
        2 => (Status::Pending, Status::Pending),
        3 => (Status::Maintenance, Status::Unknown),
        _ => (Status::Down, Status::Down),
    };
    let ping = row.get::<_, Option<f64>>(2).ok().flatten().filter(|_| status == Status::Up);
    let bytes = row.get_ref(3)?.as_bytes().unwrap_or_default();
    if !messages.contains_key(bytes) {
        if messages.len() == MOST_MESSAGES_KEPT {
            messages.clear();
        }
        let text = secret::scrub(&String::from_utf8_lossy(bytes), &source.secrets);
        messages.insert(bytes.to_vec(), printable(&text, LONGEST_MESSAGE));
    }
    let result = EntryResult {
        location: SERVER.into(),
        status,
        raw_status,
        cause: None,
        answered: ping.is_some(),
        status_code: None,
        address: None,
        message: messages[bytes].clone(),
    };
    let timing = Timing { ttfb: ping.unwrap_or(0.0).round() as u32, ..Timing::default() };
    Ok(Some(Entry { at, timing, result, detail: None }))
}
