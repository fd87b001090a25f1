//! Removing history in batches small enough that no other writer notices.

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use itertools::Itertools;

use super::keys;
use crate::{Result, Store};

const PACKS_AT_ONCE: usize = 500;
const DAYS_AT_ONCE: usize = 20;

impl Store {
    /// Removes some checks from hours that ended by `before`, and keeps their totals. Says whether
    /// there were any.
    pub async fn prune_checks(&self, before: Time) -> Result<bool> {
        let sql = "SELECT id FROM check_packs WHERE id < $1 ORDER BY id LIMIT $2";
        let below = keys::hour(MonitorId(0), before);
        let old: Vec<i64> = self.read().await?.all(sql, params![below, PACKS_AT_ONCE]).await?;
        if !old.is_empty() {
            let mut tx = self.write_routine().await?;
            tx.delete("check_packs", &old).await?;
            tx.commit().await?;
        }
        Ok(!old.is_empty())
    }

    /// Deleted monitors whose history remains.
    pub async fn orphaned_histories(&self) -> Result<Vec<MonitorId>> {
        let sql = "SELECT id FROM history_owners
                   WHERE NOT EXISTS (SELECT 1 FROM monitors WHERE monitors.id = history_owners.id)";
        self.read().await?.all(sql, params![]).await
    }

    /// Removes some of a monitor's history. Says whether there was any.
    pub async fn prune_history_of(&self, monitor: MonitorId) -> Result<bool> {
        let mut tx = self.write_routine().await?;
        let sql = "SELECT id FROM daily_totals WHERE id BETWEEN $1 AND $2 LIMIT $3";
        let [first, last] = [Time::EPOCH, Time::MAX].map(|at| keys::day(monitor, at));
        let days: Vec<i64> = tx.all(sql, params![first, last, DAYS_AT_ONCE]).await?;
        let hours = days.iter().flat_map(|day| keys::hours_of(*day)).collect_vec();
        tx.delete("check_packs", &hours).await?;
        tx.delete("hourly_totals", &hours).await?;
        tx.delete("daily_totals", &days).await?;
        if days.is_empty() {
            tx.delete("history_owners", &[monitor]).await?;
        }
        tx.commit().await.map(|()| !days.is_empty())
    }
}
