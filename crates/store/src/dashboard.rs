//! Reads across all monitors, for the dashboard and the uptime report.

use std::collections::HashMap;
use std::ops::Range;

use belfry_domain::diagnosis::Place;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};

use crate::monitors::{STATUS, WITH_STATES};
use crate::{Db, Json, Result};

record! {
    pub struct Line {
        pub id: MonitorId,
        pub name: String,
        pub monitor_type: String,
        pub parent_id: Option<MonitorId>,
        pub sort_order: i64,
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

impl Db {
    /// Every monitor, in no order.
    pub async fn lines(&mut self) -> Result<Vec<Line>> {
        let sql = format!(
            "SELECT id, name, monitor_type, parent_id, sort_order, {STATUS} FROM {WITH_STATES}"
        );
        self.all(&sql, params![]).await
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
