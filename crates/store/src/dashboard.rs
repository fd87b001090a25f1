//! Reads across all monitors, for the dashboard and the uptime report.

use std::collections::HashMap;
use std::ops::Range;

use belfry_domain::diagnosis::Place;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};
use itertools::Itertools;

use crate::monitors::{Filter, STATUS, WITH_STATES};
use crate::sql::{Param, ToSql};
use crate::{Db, Json, Result};

record! {
    pub struct Line {
        pub id: MonitorId,
        pub name: String,
        pub monitor_type: String,
        pub status: Status,
    }
}

record! {
    pub struct Troubled {
        pub id: MonitorId,
        pub place: Option<Json<Place>>,
        pub outage_id: Option<OutageId>,
        pub started_at: Option<Time>,
        pub cause: Option<Cause>,
    }
}

pub struct Census {
    pub total: usize,
    /// In no order.
    pub not_up: Vec<Line>,
}

impl Census {
    /// How many monitors have each status that any has.
    pub fn counts(&self) -> impl Iterator<Item = (Status, usize)> + use<> {
        let up = (Status::Up, self.total - self.not_up.len());
        let counts = self.not_up.iter().counts_by(|line| line.status).into_iter();
        counts.chain([up]).filter(|(_, count)| *count > 0)
    }
}

/// The monitors that pass a filter, whatever their status, and are in `group` if there is one.
pub struct Selection<'a> {
    pub filter: Filter<'a>,
    pub group: Option<MonitorId>,
}

/// As the index `monitors_in_order` has it.
const ORDER: &str = "sort_order, name_key, id";

impl Selection<'_> {
    pub fn is_everything(&self) -> bool {
        let Filter { monitor_type, tag, text, .. } = self.filter;
        self.group.is_none() && monitor_type.or(tag).or(text).is_none()
    }
}

impl Db {
    /// What follows FROM, and its `$1` to `$6`, the last of which is `more`.
    async fn selected(
        &mut self,
        selection: &Selection<'_>,
        more: Param<'static>,
    ) -> Result<(String, Vec<Param<'static>>)> {
        let (tests, values) = self.tests(&Filter { status: None, ..selection.filter }).await?;
        let group = if selection.group.is_some() { "parent_id = $5" } else { "1 = 1" };
        let values = values.into_iter().chain(row![selection.group]).chain([more]);
        Ok((format!("monitors WHERE {group}{tests}"), values.collect()))
    }

    /// Read it from a snapshot. It does not touch the wide rows of those that are up.
    pub async fn census(&mut self) -> Result<Census> {
        let total = self.monitor_count().await?;
        let stated: usize = self.one("SELECT COUNT(*) FROM monitor_states", params![]).await?;
        let mut sql = "SELECT monitor_id FROM monitor_states WHERE status <> 'up'
                       UNION ALL SELECT id FROM monitors WHERE active = 0"
            .to_owned();
        if stated < total {
            sql += " UNION ALL SELECT id FROM monitors
                    WHERE NOT EXISTS (SELECT 1 FROM monitor_states WHERE monitor_id = id)";
        }
        let ids: Vec<MonitorId> = self.all(&sql, params![]).await?;
        let sql = format!(
            "SELECT id, name, monitor_type, {STATUS} FROM {WITH_STATES}
             WHERE id IN (SELECT value FROM json_each($1))"
        );
        Ok(Census { total, not_up: self.all(&sql, params![Json(ids)]).await? })
    }

    pub async fn count_of(&mut self, selection: &Selection<'_>) -> Result<usize> {
        let (source, values) = self.selected(selection, i64::null()).await?;
        self.one(&format!("SELECT COUNT(*) FROM {source}"), &values).await
    }

    /// By sort order and name.
    pub async fn first_of(
        &mut self,
        selection: &Selection<'_>,
        count: usize,
    ) -> Result<Vec<MonitorId>> {
        let (source, values) = self.selected(selection, count.to_owned_sql()).await?;
        self.all(&format!("SELECT id FROM {source} ORDER BY {ORDER} LIMIT $6"), &values).await
    }

    /// Those of `ids` that are selected, by sort order and name.
    pub async fn some_of(
        &mut self,
        selection: &Selection<'_>,
        ids: &[MonitorId],
    ) -> Result<Vec<MonitorId>> {
        let (source, values) = self.selected(selection, Json(ids).to_owned_sql()).await?;
        let sql = format!(
            "SELECT id FROM {source} AND id IN (SELECT value FROM json_each($6)) ORDER BY {ORDER}"
        );
        self.all(&sql, &values).await
    }

    /// Of those that have any.
    pub async fn member_counts(&mut self, ids: &[MonitorId]) -> Result<HashMap<MonitorId, usize>> {
        let sql = "SELECT parent_id, COUNT(*) FROM monitors
                   WHERE parent_id IN (SELECT value FROM json_each($1)) GROUP BY parent_id";
        Ok(self.all(sql, params![Json(ids)]).await?.into_iter().collect())
    }

    /// Where each of these monitors fails, and its open outage if it has one.
    pub async fn troubled(&mut self, ids: &[MonitorId]) -> Result<Vec<Troubled>> {
        let sql = "SELECT states.monitor_id, failing_place, events.id, started_at, cause
                   FROM monitor_states AS states LEFT JOIN events
                   ON events.monitor_id = states.monitor_id AND ended_at = $2
                   AND kind IN ('down', 'degraded')
                   WHERE states.monitor_id IN (SELECT value FROM json_each($1))";
        self.all(sql, params![Json(ids), Time::MAX]).await
    }

    /// How many real spans of `down` touch `range`, for each monitor that has any.
    pub async fn outage_counts(
        &mut self,
        ids: &[MonitorId],
        range: &Range<Time>,
    ) -> Result<HashMap<MonitorId, u64>> {
        let sql = "SELECT monitor_id, COUNT(*) FROM events
                   WHERE monitor_id IN (SELECT value FROM json_each($1))
                   AND ended_at > $2 AND started_at < $3 AND kind = 'down' AND is_false = 0
                   GROUP BY monitor_id";
        Ok(self.all(sql, params![Json(ids), range.start, range.end]).await?.into_iter().collect())
    }
}
