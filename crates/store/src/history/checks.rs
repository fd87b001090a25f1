//! Appending checks, and reading one monitor's back.

use std::collections::BTreeMap;
use std::ops::Range;

use belfry_domain::Time;
use belfry_domain::history::Entry;
use belfry_domain::id::MonitorId;
use itertools::Itertools;

use super::{codec, keys};
use crate::{Db, Json, Result, Tx};

const JOURNAL_ROWS_AT_ONCE: usize = 128;

impl Tx {
    pub async fn append_checks(&mut self, checks: &[(MonitorId, Entry)], now: Time) -> Result<()> {
        let mut shards: BTreeMap<i64, Vec<u8>> = BTreeMap::new();
        for (monitor, entry) in checks {
            codec::append(shards.entry(keys::shard(*monitor)).or_default(), *monitor, entry);
        }
        // Readers rely on no check being newer than its row.
        let written_at = checks.iter().map(|(_, entry)| entry.at).fold(now, Time::max);
        let rows =
            shards.into_iter().map(|(shard, checks)| row![shard, written_at, checks]).collect();
        let head = "INSERT INTO journal (shard, written_at, checks)";
        self.insert_all::<(), _>(head, rows, "").await.map(drop)
    }
}

impl Db {
    /// The next checks in the journal, and what to give as `after` for those that follow. Without
    /// `after` it starts at the end.
    pub async fn checks_appended_after(
        &mut self,
        after: Option<i64>,
    ) -> Result<(Vec<(MonitorId, Entry)>, i64)> {
        let Some(after) = after else {
            let sql = "SELECT COALESCE(MAX(id), 0) FROM journal";
            return Ok((Vec::new(), self.one(sql, params![]).await?));
        };
        let sql = "SELECT id, checks FROM journal WHERE id > $1 ORDER BY id LIMIT 2000";
        let rows: Vec<(i64, Vec<u8>)> = self.all(sql, params![after]).await?;
        let checks = rows.iter().flat_map(|(_, row)| codec::entries(row, |_| true));
        Ok((checks.collect(), rows.last().map_or(after, |(id, _)| *id)))
    }

    /// The newest `limit` checks that started `within`, newest first. Read it from a snapshot.
    pub async fn checks(
        &mut self,
        monitor: MonitorId,
        within: Range<Time>,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        self.checks_at(monitor, None, within, limit).await
    }

    /// [`Self::checks`] from one location, or from any.
    pub async fn checks_at(
        &mut self,
        monitor: MonitorId,
        location: Option<&str>,
        within: Range<Time>,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        let mut newest = Newest { location, within, limit, entries: Vec::new() };
        self.search_journal(monitor, &mut newest).await?;
        self.search_packs(monitor, &mut newest).await?;
        Ok(newest.entries)
    }

    /// Those from `since` on that are still in the journal, which holds about an hour's.
    pub(super) async fn each_unpacked_check(
        &mut self,
        ids: &[MonitorId],
        since: Time,
        mut each: impl FnMut(MonitorId, Entry),
    ) -> Result<()> {
        for (_, ids) in ids.iter().copied().into_group_map_by(|id| keys::shard(*id)) {
            let take = |checks: Vec<(MonitorId, Entry)>, written_at| {
                let recent = checks.into_iter().filter(|(_, entry)| entry.at >= since);
                recent.for_each(|(id, entry)| each(id, entry));
                written_at >= since
            };
            self.walk_journal(&ids, take).await?;
        }
        Ok(())
    }

    async fn search_journal(&mut self, monitor: MonitorId, newest: &mut Newest<'_>) -> Result<()> {
        let take = |checks: Vec<(MonitorId, Entry)>, written_at| {
            newest.offer(checks.into_iter().map(|(_, entry)| entry).collect());
            newest.could_use(written_at)
        };
        self.walk_journal(&[monitor], take).await
    }

    /// Gives `take` the checks of `ids`, which are of one shard, from the newest rows back. With each
    /// lot it gets a time after which no earlier row has a check, and says whether to go on.
    async fn walk_journal(
        &mut self,
        ids: &[MonitorId],
        mut take: impl FnMut(Vec<(MonitorId, Entry)>, Time) -> bool,
    ) -> Result<()> {
        let sql = "SELECT id, written_at, checks FROM journal
                   WHERE shard = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let mut below = i64::MAX;
        loop {
            let rows: Vec<(i64, Time, Vec<u8>)> =
                self.all(sql, params![keys::shard(ids[0]), below, JOURNAL_ROWS_AT_ONCE]).await?;
            let Some(&(last, written_at, _)) = rows.last() else { return Ok(()) };
            let checks =
                rows.iter().flat_map(|(.., row)| codec::entries(row, |id| ids.contains(id)));
            if !take(checks.collect(), written_at) || rows.len() < JOURNAL_ROWS_AT_ONCE {
                return Ok(());
            }
            below = last;
        }
    }

    async fn search_packs(&mut self, monitor: MonitorId, newest: &mut Newest<'_>) -> Result<()> {
        let sql = "SELECT id FROM daily_totals WHERE id BETWEEN $1 AND $2 ORDER BY id DESC";
        let oldest: Option<i64> = self.one("SELECT MIN(id) FROM check_packs", params![]).await?;
        let Some(oldest) = oldest.map(keys::start_of_hour) else { return Ok(()) };
        let [first, last] =
            [newest.within.start.max(oldest), newest.within.end].map(|at| keys::day(monitor, at));
        for day in self.all(sql, params![first, last]).await? {
            let end = newest.within.end;
            let hours = keys::hours_of(day).filter(|hour| keys::start_of_hour(*hour) < end);
            let sql = "SELECT id, checks FROM check_packs
                       WHERE id IN (SELECT value FROM json_each($1)) ORDER BY id DESC";
            let packs: Vec<(i64, Vec<u8>)> =
                self.all(sql, params![Json(hours.collect_vec())]).await?;
            for (hour, pack) in packs {
                newest.offer(codec::unpack(&pack));
                if !newest.could_use(keys::start_of_hour(hour)) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// The newest of the entries offered so far, newest first.
struct Newest<'a> {
    location: Option<&'a str>,
    within: Range<Time>,
    limit: usize,
    entries: Vec<Entry>,
}

impl Newest<'_> {
    fn offer(&mut self, entries: Vec<Entry>) {
        let is_wanted = |it: &Entry| self.within.contains(&it.at) && it.is_from(self.location);
        self.entries.extend(entries.into_iter().filter(is_wanted));
        self.entries.sort_by(Entry::newest_first);
        self.entries.truncate(self.limit);
    }

    /// Whether an entry from `at` or before might be kept.
    fn could_use(&self, at: Time) -> bool {
        let has_room = self.entries.len() < self.limit;
        at >= self.within.start
            && (has_room || self.entries.last().is_some_and(|last| last.at <= at))
    }
}
