//! What the status machine has decided. Only the node that holds the checks' lease writes it.

mod events;
mod progress;
mod reports;

use std::collections::{HashMap, HashSet};

use belfry_domain::diagnosis::{Failing, Memory, Place};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Expectation, State};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::events::StoredEvent;
pub use self::progress::OpenTrouble;
pub use self::reports::StoredReport;
use crate::monitors::{STATUS, WITH_STATES};
use crate::rows::{LISTED, replacing};
use crate::{Db, Json, Result, Salvaged, Tx};

/// All that is remembered of a monitor between its checks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub state: State,
    pub memory: Memory,
    /// Of a push monitor that is not paused.
    pub expectation: Option<Expectation>,
}

record! {
    pub struct Listed {
        pub id: MonitorId,
        pub name: String,
        pub monitor_type: String,
        /// Masked.
        pub target: String,
        pub status: Status,
    }
}

impl Db {
    /// Of those that exist.
    pub async fn statuses(&mut self, ids: &[MonitorId]) -> Result<HashMap<MonitorId, Status>> {
        let sql = format!("SELECT id, {STATUS} FROM {WITH_STATES} WHERE id {LISTED}");
        Ok(self.all(&sql, params![Json(ids)]).await?.into_iter().collect())
    }

    /// By ascending id.
    pub async fn all_statuses(&mut self) -> Result<Vec<Listed>> {
        let sql = format!(
            "SELECT id, name, monitor_type, target, {STATUS} FROM {WITH_STATES} ORDER BY id"
        );
        self.all(&sql, params![]).await
    }

    /// A monitor that has had no check may have no entry.
    pub async fn kept(&mut self, ids: &[MonitorId]) -> Result<HashMap<MonitorId, Kept>> {
        let sql = format!("SELECT monitor_id, kept FROM machine_states WHERE monitor_id {LISTED}");
        let rows: Vec<(MonitorId, Salvaged<Kept>)> = self.all(&sql, params![Json(ids)]).await?;
        Ok(rows.into_iter().filter_map(|(id, kept)| Some((id, kept.0?))).collect())
    }

    pub async fn failing(&mut self) -> Result<Failing> {
        let sql = "SELECT id, name, failing_place FROM monitor_states
                   JOIN monitors ON id = monitor_id WHERE failing_place IS NOT NULL";
        let mut failing = Failing::default();
        for (id, name, Salvaged(place)) in self.all::<(_, String, _)>(sql, params![]).await? {
            place.into_iter().for_each(|place| failing.insert(id, &name, place));
        }
        Ok(failing)
    }

    /// Each with its revision, in the order of the edits.
    pub async fn monitors_edited_after(&mut self, revision: i64) -> Result<Vec<(MonitorId, i64)>> {
        let sql = "SELECT id, revision FROM monitors WHERE revision > $1 ORDER BY revision, id";
        self.all(sql, params![revision]).await
    }

    pub async fn monitor_count(&mut self) -> Result<usize> {
        self.one("SELECT COUNT(*) FROM monitors", params![]).await
    }

    pub async fn existing_monitors(&mut self, ids: &[MonitorId]) -> Result<HashSet<MonitorId>> {
        let sql = format!("SELECT id FROM monitors WHERE id {LISTED}");
        Ok(self.all(&sql, params![Json(ids)]).await?.into_iter().collect())
    }
}

impl Tx {
    /// A monitor has a place while it is failing.
    pub async fn put_states(
        &mut self,
        states: &[(MonitorId, &Kept, Option<&Place>)],
    ) -> Result<()> {
        const REPLACED: &str =
            "status, raw_status, raw_status_since, message, watched_since, failing_place";
        for states in states.chunks(512) {
            let shown = states.iter().map(|(id, Kept { state, .. }, place)| {
                let State { status, raw_status, raw_status_since, message, watched_since, .. } =
                    state;
                row![
                    id,
                    status,
                    raw_status,
                    raw_status_since,
                    message,
                    watched_since,
                    place.map(Json)
                ]
            });
            let head = format!("INSERT INTO monitor_states (monitor_id, {REPLACED})");
            let tail = replacing("monitor_id", REPLACED);
            self.insert_all::<(), _>(&head, shown.collect(), &tail).await?;

            let kept = states.iter().map(|(id, kept, _)| row![id, Json(kept)]).collect_vec();
            let tail = "ON CONFLICT (monitor_id) DO UPDATE SET kept = excluded.kept";
            self.insert_all::<(), _>("INSERT INTO machine_states", kept, tail).await?;
        }
        Ok(())
    }
}
