//! Where checks run. The server's own row is always there.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::history::SERVER;
use belfry_domain::id::{LocationId, MonitorId};
use belfry_domain::location::Presence;

use crate::sql::Record;
use crate::{Db, Result, Tx};

record! {
    pub struct Location {
        pub id: LocationId,
        /// What monitors and history know it by. It is private, and never changes.
        pub name: String,
        /// What the public may be told, if anything.
        pub label: String,
        /// Of its probe's token.
        pub digest: Option<[u8; 32]>,
        pub created_at: Time,
        pub last_seen_at: Option<Time>,
        /// Of its probe, when it was last seen.
        pub version: Option<String>,
    }
}

impl Location {
    pub fn is_server(&self) -> bool {
        self.name == SERVER
    }

    pub fn presence(&self, now: Time) -> Presence {
        if self.is_server() { Presence::Online } else { Presence::of(self.last_seen_at, now) }
    }
}

impl Db {
    /// Oldest first, which is the server.
    pub async fn locations(&mut self) -> Result<Vec<Location>> {
        let sql = format!("SELECT {} FROM locations ORDER BY id", Location::COLUMNS);
        self.all(&sql, params![]).await
    }

    pub async fn location(&mut self, id: LocationId) -> Result<Option<Location>> {
        self.find("locations", "id", id).await
    }

    pub async fn location_named(&mut self, name: &str) -> Result<Option<Location>> {
        self.find("locations", "name", name).await
    }

    pub async fn location_by_digest(&mut self, digest: [u8; 32]) -> Result<Option<Location>> {
        self.find("locations", "digest", digest).await
    }

    /// The monitors that a probe is to check, with their revisions, by ascending id.
    pub async fn active_monitors_at(&mut self, probe: &str) -> Result<Vec<(MonitorId, i64)>> {
        let sql = "SELECT id, revision FROM monitor_locations JOIN monitors ON id = monitor_id
                   WHERE location = $1 AND active = 1 ORDER BY id";
        self.all(sql, params![probe]).await
    }

    /// A probe's monitors, paused ones too, by ascending id.
    pub async fn monitors_at(&mut self, probe: &str) -> Result<Vec<MonitorId>> {
        let sql = "SELECT monitor_id FROM monitor_locations WHERE location = $1 ORDER BY 1";
        self.all(sql, params![probe]).await
    }

    /// How many monitors each location has, if any.
    pub async fn monitor_counts_by_location(&mut self) -> Result<HashMap<String, u64>> {
        let sql = "SELECT COALESCE(location, $1), COUNT(*)
                   FROM monitors LEFT JOIN monitor_locations ON monitor_id = id GROUP BY 1";
        Ok(self.all::<(String, u64)>(sql, params![SERVER]).await?.into_iter().collect())
    }
}

impl Tx {
    pub async fn add_location(
        &mut self,
        name: &str,
        label: &str,
        digest: Option<[u8; 32]>,
        now: Time,
    ) -> Result<LocationId> {
        let head = "INSERT INTO locations (name, label, digest, created_at)";
        self.insert_one(head, params![name, label, digest, now]).await
    }

    pub async fn set_location_label(&mut self, id: LocationId, label: &str) -> Result<()> {
        let sql = "UPDATE locations SET label = $2 WHERE id = $1";
        self.execute(sql, params![id, label]).await.map(drop)
    }

    pub async fn set_location_digest(&mut self, id: LocationId, digest: [u8; 32]) -> Result<()> {
        let sql = "UPDATE locations SET digest = $2 WHERE id = $1";
        self.execute(sql, params![id, digest]).await.map(drop)
    }

    /// Says whether the location still exists.
    pub async fn note_location_seen(
        &mut self,
        id: LocationId,
        version: &str,
        now: Time,
    ) -> Result<bool> {
        let sql = "UPDATE locations SET last_seen_at = $2, version = $3 WHERE id = $1";
        Ok(self.execute(sql, params![id, now, version]).await? > 0)
    }

    /// The commit fails if a monitor still has it by then.
    pub async fn delete_location(&mut self, id: LocationId) -> Result<()> {
        self.delete("locations", &[id]).await
    }
}
