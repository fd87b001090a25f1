//! History that another tool made.
//!
//! It ends before Belfry's own begins, and its events are numbered below zero, so it shares nothing
//! with the node that runs the checks and can be written while that runs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use belfry_domain::Time;
use belfry_domain::history::{ByLocation, SERVER};
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::past::{Past, Span};
use belfry_domain::status::Event;
use belfry_domain::time::HOUR;
use itertools::Itertools;

use super::packing::Packed;
use super::{codec, keys};
use crate::{Db, Error, Json, Result, Store, Tx};

const BEFORE_THE_FIRST_EVENT: i64 = -1_000_000_000;

/// A stretch with all the slow work done, so that its transaction is short.
struct Ready {
    monitor: MonitorId,
    time: Range<Time>,
    spans: Vec<Span>,
    hours: BTreeMap<i64, Packed>,
    /// What is known only of a whole day, under the key of its first hour.
    days: BTreeMap<i64, Packed>,
}

impl Db {
    /// The time that each monitor's imported history covers, if it has one.
    pub async fn imported_times(
        &mut self,
        ids: &[MonitorId],
    ) -> Result<HashMap<MonitorId, Range<Time>>> {
        let sql = "SELECT monitor_id, started_at, ended_at FROM imported_histories
                   WHERE monitor_id IN (SELECT value FROM json_each($1))";
        let rows: Vec<(MonitorId, Time, Time)> = self.all(sql, params![Json(ids)]).await?;
        Ok(rows.into_iter().map(|(id, start, end)| (id, start..end)).collect())
    }
}

impl Store {
    /// Adds each stretch that starts where its monitor's imported history ends, so none is added
    /// twice. Of checks before `kept_since`, only totals are kept.
    pub async fn import_history(
        &self,
        stretches: Vec<(MonitorId, Past)>,
        kept_since: Time,
    ) -> Result<()> {
        let prepare = move || {
            stretches.into_iter().map(|(id, past)| ready(id, past, kept_since)).collect_vec()
        };
        let stretches = tokio::task::spawn_blocking(prepare).await.map_err(Error::unreadable)?;

        let mut tx = self.edit().await?;
        let existing =
            tx.existing_monitors(&stretches.iter().map(|it| it.monitor).collect_vec()).await?;
        let (mut hours, mut days) = (BTreeMap::new(), BTreeMap::new());
        for stretch in stretches.into_iter().filter(|it| existing.contains(&it.monitor)) {
            if tx.extend_import(stretch.monitor, &stretch.time).await? {
                tx.add_spans(stretch.monitor, stretch.spans).await?;
                hours.extend(stretch.hours);
                days.extend(stretch.days);
            }
        }
        tx.add_days(&days).await?;
        tx.add_days(&hours).await?;
        tx.add_hours(hours).await?;
        tx.commit().await
    }
}

fn ready(monitor: MonitorId, mut past: Past, kept_since: Time) -> Ready {
    let (mut hours, mut days) = (BTreeMap::new(), BTreeMap::new());
    for hour in past.checks.chunk_by_mut(|one, next| one.at.floor(HOUR) == next.at.floor(HOUR)) {
        let checks = if hour[0].at + HOUR > kept_since { codec::pack(hour) } else { Vec::new() };
        let packed = Packed { monitor, checks, totals: hour.iter().collect() };
        hours.insert(keys::hour(monitor, hour[0].at), packed);
    }
    for tally in &past.tallies {
        let periods = if tally.is_of_a_day { &mut days } else { &mut hours };
        let empty = || Packed { monitor, checks: Vec::new(), totals: ByLocation::default() };
        let period = periods.entry(keys::hour(monitor, tally.at)).or_insert_with(empty);
        period.totals.of(SERVER).merge(&tally.totals());
    }
    Ready { monitor, time: past.time, spans: past.spans, hours, days }
}

impl Tx {
    /// Says no if another import got there first.
    async fn extend_import(&mut self, monitor: MonitorId, time: &Range<Time>) -> Result<bool> {
        let sql = "INSERT INTO history_owners VALUES ($1) ON CONFLICT DO NOTHING";
        self.execute(sql, params![monitor]).await?;
        let sql = "INSERT INTO imported_histories VALUES ($1, $2, $3)
                   ON CONFLICT (monitor_id) DO UPDATE SET ended_at = excluded.ended_at
                   WHERE imported_histories.ended_at = excluded.started_at";
        Ok(self.execute(sql, params![monitor, time.start, time.end]).await? == 1)
    }

    /// The first may be the rest of one that the stretch before ended in.
    async fn add_spans(&mut self, monitor_id: MonitorId, spans: Vec<Span>) -> Result<()> {
        let Some(Span { kind, time, .. }) = spans.first() else { return Ok(()) };
        let sql = "UPDATE events SET ended_at = $4
                   WHERE monitor_id = $1 AND kind = $2 AND ended_at = $3 AND id < 0";
        let joined = self.execute(sql, params![monitor_id, kind, time.start, time.end]).await?;
        let last: Option<i64> =
            self.one("SELECT MAX(id) FROM events WHERE id < 0", params![]).await?;
        let ids = (last.unwrap_or(BEFORE_THE_FIRST_EVENT) + 1..).map(OutageId);
        let events = ids.zip(spans.into_iter().skip(joined as usize)).map(|(id, span)| Event {
            id,
            monitor_id,
            kind: span.kind,
            started_at: span.time.start,
            ended_at: Some(span.time.end),
            cause: None,
            message: span.message,
        });
        self.put_events(&events.collect_vec(), &HashMap::new()).await
    }
}
