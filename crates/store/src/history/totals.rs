//! Long ranges, answered from totals and the last hour's journal. Read them from a snapshot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::successors;

use belfry_domain::Time;
use belfry_domain::history::{ByLocation, Entry, Totals, mean};
use belfry_domain::id::MonitorId;
use belfry_domain::time::{DAY, HOUR};
use belfry_domain::uptime::Uptime;
use itertools::Itertools;

use super::{codec, keys};
use crate::sql::FromRow;
use crate::{Db, Json, Result};

/// Bounds the work that the unpacked hour adds to a read of many monitors.
const JOURNAL_ROWS_SAMPLED: usize = 256;

/// One UTC day of one monitor. Today's runs up to now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Day {
    pub start: Time,
    pub uptime: Uptime,
    /// Of the last hour's checks it may count only the latest.
    pub mean_ms: Option<u32>,
}

impl Db {
    /// For each id, `count` days that end with today, oldest first.
    pub async fn days(
        &mut self,
        ids: &[MonitorId],
        count: u32,
        now: Time,
    ) -> Result<HashMap<MonitorId, Vec<Day>>> {
        let mut days = self.days_without_means(ids, count, now).await?;
        let sums = self.response_sums(ids, first_day(count, now), now).await?;
        for (id, days) in &mut days {
            for day in days {
                let sum = sums.get(&keys::day(*id, day.start));
                day.mean_ms = sum.and_then(|&(count, sum)| mean(sum, count));
            }
        }
        Ok(days)
    }

    /// [`Self::days`] from outages alone, which is much less to read.
    pub async fn days_without_means(
        &mut self,
        ids: &[MonitorId],
        count: u32,
        now: Time,
    ) -> Result<HashMap<MonitorId, Vec<Day>>> {
        let first = first_day(count, now);
        let timelines = self.timelines(ids, first, now).await?;
        let days = timelines.into_iter().map(|(id, timeline)| {
            let day = |start: Time| Day {
                start,
                uptime: timeline.over(start..now.min(start + DAY)),
                mean_ms: None,
            };
            (id, (0..count).map(|days| day(first + DAY * days)).collect())
        });
        Ok(days.collect())
    }

    /// By day's key: how many checks were answered, and in how long altogether.
    async fn response_sums(
        &mut self,
        ids: &[MonitorId],
        first: Time,
        last: Time,
    ) -> Result<HashMap<i64, (u64, u64)>> {
        let rows =
            self.packed_days::<(u64, u64)>("answered, response_ms", ids, first, last).await?;
        let mut sums: HashMap<_, _> = rows.into_iter().collect();

        let wanted: HashSet<_> = ids.iter().collect();
        let shards = ids.iter().map(|id| keys::shard(*id)).unique().collect_vec();
        let each = JOURNAL_ROWS_SAMPLED.div_ceil(shards.len().max(1));
        for shard in shards {
            let sql = "SELECT checks FROM journal WHERE shard = $1 ORDER BY id DESC LIMIT $2";
            let rows: Vec<Vec<u8>> = self.all(sql, params![shard, each]).await?;
            for (id, entry) in
                rows.iter().flat_map(|row| codec::entries(row, |id| wanted.contains(id)))
            {
                if let Some(millis) = entry.response_ms() {
                    let (count, sum) = sums.entry(keys::day(id, entry.at)).or_default();
                    (*count, *sum) = (*count + 1, *sum + u64::from(millis));
                }
            }
        }
        Ok(sums)
    }

    /// [`Self::daily_totals_by_location`], with all locations together.
    pub async fn daily_totals(
        &mut self,
        monitor: MonitorId,
        since: Time,
    ) -> Result<BTreeMap<Time, Totals>> {
        self.daily_totals_by_location(monitor, since).await.map(together)
    }

    /// [`Self::daily_totals`] of those that have any, reading the journal once.
    pub async fn daily_totals_of(
        &mut self,
        ids: &[MonitorId],
        since: Time,
    ) -> Result<HashMap<MonitorId, BTreeMap<Time, Totals>>> {
        let all = self.days_by_location(ids, since).await?;
        Ok(all.into_iter().map(|(id, days)| (id, together(days))).collect())
    }

    /// [`Self::hourly_totals_by_location`], with all locations together.
    pub async fn hourly_totals(
        &mut self,
        monitor: MonitorId,
        since: Time,
        now: Time,
    ) -> Result<BTreeMap<Time, Totals>> {
        self.hourly_totals_by_location(monitor, since, now).await.map(together)
    }

    /// Of each UTC day with checks, from the one that holds `since`.
    pub async fn daily_totals_by_location(
        &mut self,
        monitor: MonitorId,
        since: Time,
    ) -> Result<BTreeMap<Time, ByLocation>> {
        Ok(self.days_by_location(&[monitor], since).await?.remove(&monitor).unwrap_or_default())
    }

    async fn days_by_location(
        &mut self,
        ids: &[MonitorId],
        since: Time,
    ) -> Result<HashMap<MonitorId, BTreeMap<Time, ByLocation>>> {
        let mut all: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for (key, totals) in self.packed_days::<Vec<u8>>("totals", ids, since, Time::MAX).await? {
            let (id, day) = keys::split_day(key);
            all.entry(id).or_default().insert(day, codec::totals(&totals));
        }
        let add = |id, it: Entry| {
            all.entry(id).or_default().entry(it.at.floor(DAY)).or_default().add(&it)
        };
        self.each_unpacked_check(ids, since.floor(DAY), add).await?;
        Ok(all)
    }

    /// Of each hour with checks, from the one that holds `since` to the one that holds `now`.
    pub async fn hourly_totals_by_location(
        &mut self,
        monitor: MonitorId,
        since: Time,
        now: Time,
    ) -> Result<BTreeMap<Time, ByLocation>> {
        let mut hours = self.packed_hours(monitor, since, now).await?;
        let add = |_, entry: Entry| hours.entry(entry.at.floor(HOUR)).or_default().add(&entry);
        self.each_unpacked_check(&[monitor], since.floor(HOUR), add).await?;
        Ok(hours)
    }

    /// These `columns` of each monitor's days, by key.
    async fn packed_days<T: FromRow>(
        &mut self,
        columns: &str,
        ids: &[MonitorId],
        first: Time,
        last: Time,
    ) -> Result<Vec<(i64, T)>> {
        let sql = format!(
            "SELECT daily_totals.id, {columns} FROM json_each($1) AS wanted
             CROSS JOIN daily_totals WHERE daily_totals.id BETWEEN value AND value + $2"
        );
        let firsts = ids.iter().map(|id| keys::day(*id, first)).collect_vec();
        let more = keys::day(MonitorId(0), last) - keys::day(MonitorId(0), first);
        self.all(&sql, params![Json(firsts), more]).await
    }

    async fn packed_hours(
        &mut self,
        monitor: MonitorId,
        first: Time,
        last: Time,
    ) -> Result<BTreeMap<Time, ByLocation>> {
        let hours = successors(Some(first.floor(HOUR)), |hour| Some(*hour + HOUR));
        let hours = hours.take_while(|hour| *hour <= last).map(|hour| keys::hour(monitor, hour));
        let rows = self.blobs("totals FROM hourly_totals", &hours.collect_vec()).await?;
        Ok(rows.iter().map(|(key, it)| (keys::start_of_hour(*key), codec::totals(it))).collect())
    }

    pub(super) async fn blobs(
        &mut self,
        column: &str,
        keys: &[i64],
    ) -> Result<Vec<(i64, Vec<u8>)>> {
        let sql = format!("SELECT id, {column} WHERE id IN (SELECT value FROM json_each($1))");
        self.all(&sql, params![Json(keys)]).await
    }
}

fn together(periods: BTreeMap<Time, ByLocation>) -> BTreeMap<Time, Totals> {
    periods.into_iter().map(|(start, totals)| (start, totals.into_totals(None))).collect()
}

fn first_day(count: u32, now: Time) -> Time {
    now.floor(DAY) - DAY * count.saturating_sub(1)
}
