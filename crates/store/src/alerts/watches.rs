//! Each monitor's watch, and what is needed to review it. Every read takes a whole batch.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::alert::{Link, Watch};
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::monitor::Rules;
use itertools::Itertools;

use crate::rows::{LISTED, replacing};
use crate::sql::Record;
use crate::{Db, Json, Result, Salvaged, Slice, Tx};

record! {
    pub struct Watched {
        pub monitor_id: MonitorId,
        pub review_at: Option<Time>,
        pub watch: Json<Watch>,
    }
}

record! {
    pub struct WatchedMonitor {
        pub id: MonitorId,
        pub name: String,
        pub monitor_type: String,
        pub target: String,
        pub rules: Json<Rules>,
    }
}

record! {
    #[derive(Copy)]
    pub struct Mute {
        /// None for every monitor.
        pub monitor_id: Option<MonitorId>,
        pub ends_at: Time,
    }
}

/// A damaged watch reads as a new one, which the next review replaces.
fn mended(rows: Vec<(MonitorId, Option<Time>, Salvaged<Watch>)>) -> Vec<Watched> {
    let rows = rows.into_iter().map(|(monitor_id, review_at, watch)| Watched {
        monitor_id,
        review_at,
        watch: Json(watch.0.unwrap_or_default()),
    });
    rows.collect()
}

impl Db {
    pub async fn watches(&mut self, monitors: &[MonitorId]) -> Result<Vec<Watched>> {
        let sql = format!("SELECT {} FROM watches WHERE monitor_id {LISTED}", Watched::COLUMNS);
        self.all(&sql, params![Json(monitors)]).await.map(mended)
    }

    pub async fn open_watches(&mut self, slice: Slice) -> Result<Vec<Watched>> {
        let sql = format!(
            "SELECT {} FROM watches WHERE is_open = 1 AND monitor_id > $1
             ORDER BY monitor_id LIMIT $2",
            Watched::COLUMNS
        );
        self.all(&sql, params![slice.above(), slice.limit]).await.map(mended)
    }

    pub async fn watched_ids(&mut self) -> Result<Vec<MonitorId>> {
        self.all("SELECT monitor_id FROM watches", params![]).await
    }

    pub async fn watches_due(&mut self, now: Time) -> Result<Vec<MonitorId>> {
        self.all("SELECT monitor_id FROM watches WHERE review_at <= $1", params![now]).await
    }

    pub async fn watched_monitors(&mut self, ids: &[MonitorId]) -> Result<Vec<WatchedMonitor>> {
        let sql = format!("SELECT {} FROM monitors WHERE id {LISTED}", WatchedMonitor::COLUMNS);
        self.all(&sql, params![Json(ids)]).await
    }

    pub async fn alert_links(
        &mut self,
        ids: &[MonitorId],
    ) -> Result<HashMap<MonitorId, Vec<Link>>> {
        let sql = format!(
            "SELECT monitor_id, channel_id, escalation FROM monitor_channels WHERE monitor_id {LISTED}"
        );
        let rows: Vec<(MonitorId, ChannelId, bool)> = self.all(&sql, params![Json(ids)]).await?;
        let link = |(monitor, channel, escalation)| (monitor, Link { channel, escalation });
        Ok(rows.into_iter().map(link).into_group_map())
    }

    /// Each of these monitors with each active one that it depends on, directly or not.
    pub async fn all_dependencies_of(
        &mut self,
        ids: &[MonitorId],
    ) -> Result<Vec<(MonitorId, MonitorId)>> {
        let sql = reachable("monitor_id", "depends_on", "origin, id");
        self.all(&sql, params![Json(ids)]).await
    }

    /// Each of these monitors with each active one that depends on it, and that one's name.
    pub async fn all_dependents_of(
        &mut self,
        ids: &[MonitorId],
    ) -> Result<Vec<(MonitorId, MonitorId, String)>> {
        let sql = reachable("depends_on", "monitor_id", "origin, id, name");
        self.all(&sql, params![Json(ids)]).await
    }

    pub async fn mutes(&mut self, now: Time) -> Result<Vec<Mute>> {
        let sql = "SELECT monitor_id, ends_at FROM mutes WHERE ends_at > $1
                   ORDER BY COALESCE(monitor_id, 0)";
        self.all(sql, params![now]).await
    }
}

/// Follows dependencies from the column `from` to the column `to`.
fn reachable(from: &str, to: &str, columns: &str) -> String {
    format!(
        "WITH RECURSIVE reached (origin, other) AS (
             SELECT {from}, {to} FROM dependencies WHERE {from} {LISTED}
             UNION SELECT origin, {to} FROM reached JOIN dependencies ON {from} = other)
         SELECT {columns} FROM reached JOIN monitors ON id = other WHERE active = 1 ORDER BY id"
    )
}

impl Tx {
    pub async fn save_watches(&mut self, watches: &[Watched]) -> Result<()> {
        let head = "INSERT INTO watches (monitor_id, is_open, review_at, watch)";
        let tail = replacing("monitor_id", "is_open, review_at, watch");
        let row = |it: &Watched| row![it.monitor_id, it.watch.0.is_open(), it.review_at, it.watch];
        self.insert_all::<(), _>(head, watches.iter().map(row).collect(), &tail).await.map(drop)
    }

    pub async fn delete_watches(&mut self, monitors: &[MonitorId]) -> Result<()> {
        let sql = format!("DELETE FROM watches WHERE monitor_id {LISTED}");
        self.execute(&sql, params![Json(monitors)]).await.map(drop)
    }

    /// Mutes one monitor, or all, until `ends_at`; without it, lifts that mute.
    pub async fn set_mute(
        &mut self,
        monitor: Option<MonitorId>,
        ends_at: Option<Time>,
    ) -> Result<()> {
        let sql = "DELETE FROM mutes WHERE monitor_id IS NOT DISTINCT FROM $1";
        self.execute(sql, params![monitor]).await?;
        if ends_at.is_some() {
            self.execute("INSERT INTO mutes VALUES ($1, $2)", params![monitor, ends_at]).await?;
        }
        Ok(())
    }
}
