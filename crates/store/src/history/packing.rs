//! Moving the journal's checks into packs and totals, one shard's hour at a time.

use std::collections::BTreeMap;

use belfry_domain::Time;
use belfry_domain::history::ByLocation;
use belfry_domain::id::MonitorId;
use belfry_domain::time::HOUR;
use itertools::Itertools;

use super::{codec, keys};
use crate::rows::replacing;
use crate::{Error, Json, Result, Store, Tx};

/// One monitor's hour.
pub(super) struct Packed {
    pub monitor: MonitorId,
    /// Empty when only the totals are kept.
    pub checks: Vec<u8>,
    pub totals: ByLocation,
}

impl Store {
    /// Packs a part of what was written in hours that have ended. Says whether there was any.
    pub async fn pack_checks(&self, now: Time) -> Result<bool> {
        let mut db = self.read().await?;
        let sql = "SELECT shard, written_at FROM journal ORDER BY id LIMIT 1";
        let oldest: Option<(i64, Time)> = db.optional(sql, params![]).await?;
        // A row from a later hour than this one was written before the clock was set back.
        let Some((shard, hour)) = oldest
            .map(|(shard, written_at)| (shard, written_at.floor(HOUR)))
            .filter(|(_, hour)| *hour != now.floor(HOUR))
        else {
            return Ok(false);
        };
        let sql = "SELECT id, checks FROM journal
                   WHERE shard = $1 AND written_at >= $2 AND written_at < $3";
        let rows: Vec<(i64, Vec<u8>)> = db.all(sql, params![shard, hour, hour + HOUR]).await?;
        drop(db);
        let (ids, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let packing = tokio::task::spawn_blocking(move || pack_rows(&rows));
        let packed = packing.await.map_err(Error::unreadable)?;

        let mut tx = self.write_routine().await?;
        let sql = "DELETE FROM journal WHERE id IN (SELECT value FROM json_each($1))";
        // Fewer means that another node got there first.
        if tx.execute(sql, params![Json(&ids)]).await? == ids.len() as u64 {
            tx.add_days(&packed).await?;
            tx.add_hours(packed).await?;
            tx.commit().await?;
        }
        Ok(true)
    }
}

fn pack_rows(rows: &[Vec<u8>]) -> BTreeMap<i64, Packed> {
    let frames = rows.iter().flat_map(|row| codec::frames(row));
    let mut packed = BTreeMap::new();
    for (monitor, frames) in frames.into_group_map() {
        let mut entries = frames.into_iter().filter_map(codec::entry).collect_vec();
        entries.sort_by_key(|entry| entry.at);
        for hour in entries.chunk_by_mut(|one, next| one.at.floor(HOUR) == next.at.floor(HOUR)) {
            let (checks, totals) = (codec::pack(hour), hour.iter().collect());
            packed.insert(keys::hour(monitor, hour[0].at), Packed { monitor, checks, totals });
        }
    }
    packed
}

impl Tx {
    /// A check that ran across the end of an hour, or came late, joins an hour already packed.
    pub(super) async fn add_hours(&mut self, mut hours: BTreeMap<i64, Packed>) -> Result<()> {
        let keys = hours.keys().copied().collect_vec();
        for (key, earlier) in self.blobs("checks FROM check_packs", &keys).await? {
            let Some(hour) = hours.get_mut(&key).filter(|it| !it.checks.is_empty()) else {
                continue;
            };
            let mut entries = codec::unpack(&earlier);
            entries.extend(codec::unpack(&hour.checks));
            hour.checks = codec::pack(&mut entries);
        }
        for (key, earlier) in self.blobs("totals FROM hourly_totals", &keys).await? {
            let Some(hour) = hours.get_mut(&key) else { continue };
            hour.totals.merge(&codec::totals(&earlier));
        }

        let packs = hours.iter().filter(|(_, hour)| !hour.checks.is_empty());
        let packs = packs.map(|(key, hour)| row![key, hour.checks]).collect();
        let tail = "ON CONFLICT (id) DO UPDATE SET checks = excluded.checks";
        self.insert_all::<(), _>("INSERT INTO check_packs", packs, tail).await?;
        let totals =
            hours.iter().map(|(key, hour)| row![key, codec::encode_totals(&hour.totals)]).collect();
        let tail = "ON CONFLICT (id) DO UPDATE SET totals = excluded.totals";
        self.insert_all::<(), _>("INSERT INTO hourly_totals", totals, tail).await?;
        let owners = hours.values().map(|hour| hour.monitor).unique().map(|id| row![id]).collect();
        let tail = "ON CONFLICT DO NOTHING";
        self.insert_all::<(), _>("INSERT INTO history_owners", owners, tail).await.map(drop)
    }

    pub(super) async fn add_days(&mut self, hours: &BTreeMap<i64, Packed>) -> Result<()> {
        let mut days: BTreeMap<i64, ByLocation> = BTreeMap::new();
        for (key, hour) in hours {
            let day = keys::day(hour.monitor, keys::start_of_hour(*key));
            days.entry(day).or_default().merge(&hour.totals);
        }
        let keys = days.keys().copied().collect_vec();
        for (key, earlier) in self.blobs("totals FROM daily_totals", &keys).await? {
            days.entry(key).or_default().merge(&codec::totals(&earlier));
        }
        let rows = days.into_iter().map(|(key, day)| {
            let (encoded, all) = (codec::encode_totals(&day), day.into_totals(None));
            row![key, all.answered(), all.response_ms(), encoded]
        });
        let tail = replacing("id", "answered, response_ms, totals");
        self.insert_all::<(), _>("INSERT INTO daily_totals", rows.collect(), &tail).await.map(drop)
    }
}
