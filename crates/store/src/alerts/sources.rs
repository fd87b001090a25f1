//! Other monitoring systems, and the latest that each has said.

use std::collections::{BTreeMap, HashMap};

use belfry_domain::Time;
use belfry_domain::alert::inbound::{Incoming, SourceKind};
use belfry_domain::id::{MonitorId, SourceId};
use belfry_domain::monitor::Status;
use itertools::Itertools;

use crate::sql::Record;
use crate::{Db, Json, Result, Tx};

record! {
    pub struct Source {
        pub id: SourceId,
        pub name: String,
        pub kind: SourceKind,
        pub created_at: Time,
        pub last_heard_at: Option<Time>,
        /// The labels of the latest alert that was about no monitor.
        pub last_unmatched: Option<Json<BTreeMap<String, String>>>,
    }
}

impl Db {
    pub async fn sources(&mut self) -> Result<Vec<Source>> {
        self.all(&format!("SELECT {} FROM sources ORDER BY id", Source::COLUMNS), params![]).await
    }

    pub async fn source(&mut self, id: SourceId) -> Result<Option<Source>> {
        self.find("sources", "id", id).await
    }

    pub async fn source_named(&mut self, name: &str) -> Result<Option<Source>> {
        self.find("sources", "name", name).await
    }

    pub async fn source_by_digest(&mut self, digest: [u8; 32]) -> Result<Option<Source>> {
        self.find("sources", "digest", digest).await
    }

    /// Each `external` monitor with its name and target.
    pub async fn external_monitors(&mut self) -> Result<Vec<(MonitorId, String, String)>> {
        let sql = "SELECT id, name, target FROM monitors WHERE monitor_type = 'external'";
        self.all(sql, params![]).await
    }

    /// The status and message of each alert, from any source, that is firing for these monitors.
    pub async fn firing_for(
        &mut self,
        monitors: &[MonitorId],
    ) -> Result<HashMap<MonitorId, Vec<(Status, String)>>> {
        let sql = "SELECT monitor_id, status, message FROM source_alerts
                   WHERE monitor_id IN (SELECT value FROM json_each($1)) AND status <> 'up'
                   ORDER BY source_id, fingerprint";
        let rows: Vec<(MonitorId, (Status, String))> =
            self.all(sql, params![Json(monitors)]).await?;
        Ok(rows.into_iter().into_group_map())
    }
}

impl Tx {
    pub async fn insert_source(
        &mut self,
        name: &str,
        kind: SourceKind,
        digest: [u8; 32],
        now: Time,
    ) -> Result<SourceId> {
        let head = "INSERT INTO sources (name, kind, digest, created_at)";
        self.insert_one(head, params![name, kind, digest, now]).await
    }

    pub async fn set_source_digest(&mut self, id: SourceId, digest: [u8; 32]) -> Result<()> {
        let sql = "UPDATE sources SET digest = $2 WHERE id = $1";
        self.execute(sql, params![id, digest]).await.map(drop)
    }

    pub async fn delete_source(&mut self, id: SourceId) -> Result<()> {
        self.delete("sources", &[id]).await
    }

    /// Says whether the source still exists.
    pub async fn note_heard(
        &mut self,
        id: SourceId,
        unmatched: Option<&BTreeMap<String, String>>,
        now: Time,
    ) -> Result<bool> {
        let sql =
            "UPDATE sources SET last_heard_at = $2, last_unmatched = COALESCE($3, last_unmatched)
                   WHERE id = $1";
        Ok(self.execute(sql, params![id, now, unmatched.map(Json)]).await? > 0)
    }

    /// Makes `alert` the latest word on its fingerprint, for `monitors`, and returns the monitors
    /// that the word before was about. Returns none, and changes nothing, if that one is newer.
    pub async fn replace_source_alert(
        &mut self,
        source: SourceId,
        alert: &Incoming,
        monitors: &[MonitorId],
    ) -> Result<Option<Vec<MonitorId>>> {
        let Incoming { fingerprint, status, at, message, .. } = alert;
        let rows = "source_alerts WHERE source_id = $1 AND fingerprint = $2";
        let newer = format!("SELECT monitor_id FROM {rows} AND sent_at > $3");
        if self.optional::<MonitorId>(&newer, params![source, fingerprint, at]).await?.is_some() {
            return Ok(None);
        }
        let sql = format!("DELETE FROM {rows} RETURNING monitor_id");
        let before = self.all(&sql, params![source, fingerprint]).await?;
        // A recovery is kept only to outrank the late arrival of what it ended.
        if *status != Status::Up || at.is_some() {
            let row = |monitor| row![source, fingerprint, monitor, status, at, message];
            let rows = monitors.iter().map(row).collect();
            self.insert_all::<(), _>("INSERT INTO source_alerts", rows, "").await?;
        }
        Ok(Some(before))
    }

    pub async fn forget_monitors_alerts(&mut self, monitor: MonitorId) -> Result<()> {
        let sql = "DELETE FROM source_alerts WHERE monitor_id = $1";
        self.execute(sql, params![monitor]).await.map(drop)
    }

    /// Returns the monitors that had a firing alert among those forgotten.
    pub async fn forget_source_alerts(&mut self, source: SourceId) -> Result<Vec<MonitorId>> {
        let sql = "DELETE FROM source_alerts WHERE source_id = $1 AND status <> 'up'
                   RETURNING monitor_id";
        Ok(self.all::<MonitorId>(sql, params![source]).await?.into_iter().unique().collect())
    }
}
