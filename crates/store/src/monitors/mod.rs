//! Monitors as they are configured. What they find is in `states` and `history`.

mod links;
mod private_words;
mod search;

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Source};
use belfry_domain::text::loosely;
use itertools::Itertools;
use serde_json::{Map, Value};

pub use self::links::{ChannelLink, Links, TagLink};
pub use self::search::{Filter, Standing};
pub(crate) use self::search::{STATUS, WITH_STATES};
use crate::rows::among;
use crate::sql::{Param, Record, ToSql};
use crate::{Db, Json, Result, Sealed, Tx};

stored_as_words!(Source);

record! {
    pub struct Monitor {
        pub id: MonitorId,
        /// What a configuration document knows it by.
        pub key: String,
        /// The change sequence at its last edit.
        pub revision: i64,
        pub name: String,
        pub description: String,
        pub monitor_type: String,
        /// Masked.
        pub target: String,
        pub parent_id: Option<MonitorId>,
        pub active: bool,
        pub paused_by_document: bool,
        pub sort_order: i64,
        pub source: Source,
        pub created_at: Time,
        pub updated_at: Time,
        pub rules: Json<Rules>,
        /// The type's settings that are not at their defaults, masked, so that reading them needs no key.
        pub shown: Json<Map<String, Value>>,
        pub sealed: Sealed,
    }
}

/// A monitor as it is written.
pub struct Entry {
    pub key: String,
    pub name: String,
    pub description: String,
    pub monitor_type: &'static str,
    pub target: String,
    pub active: bool,
    pub paused_by_document: bool,
    pub sort_order: i64,
    pub source: Source,
    pub rules: Rules,
    pub shown: Map<String, Value>,
    pub sealed: Sealed,
    pub push_digest: Option<[u8; 32]>,
    /// What public text must not hold.
    pub private_words: Vec<String>,
}

const WRITTEN: &str = "key, revision, name, name_key, description, monitor_type, target, active, \
    paused_by_document, sort_order, source, updated_at, push_digest, search_text, \
    rules, shown, sealed";

impl Entry {
    /// `first`, and then the columns of [`WRITTEN`].
    fn row(&self, first: impl ToSql, revision: i64, now: Time) -> [Param<'static>; 18] {
        let search_text = format!("{}\n{}\n{}", self.name, self.target, self.description);
        row![
            first,
            self.key,
            revision,
            self.name,
            name_key(&self.name),
            self.description,
            self.monitor_type,
            self.target,
            self.active,
            self.paused_by_document,
            self.sort_order,
            self.source,
            now,
            self.push_digest,
            search_text.to_lowercase(),
            Json(self.rules),
            Json(&self.shown),
            self.sealed
        ]
    }
}

/// Short enough for an index, however a name grows when it is normalized.
fn name_key(name: &str) -> Vec<u8> {
    loosely(name).bytes().take(200).collect()
}

record! {
    /// Enough of a monitor to refer to it.
    pub struct Label {
        pub id: MonitorId,
        pub key: String,
        pub name: String,
        pub monitor_type: String,
        pub parent_id: Option<MonitorId>,
    }
}

impl Db {
    pub async fn monitor(&mut self, id: MonitorId) -> Result<Option<Monitor>> {
        self.find("monitors", "id", id).await
    }

    /// Those that exist, by ascending id.
    pub async fn monitors(&mut self, ids: &[MonitorId]) -> Result<Vec<Monitor>> {
        let sql = format!(
            "SELECT {} FROM monitors WHERE id IN (SELECT value FROM json_each($1)) ORDER BY id",
            Monitor::COLUMNS
        );
        self.all(&sql, params![Json(ids)]).await
    }

    pub async fn monitor_by_key(&mut self, key: &str) -> Result<Option<Monitor>> {
        self.find("monitors", "key", key).await
    }

    pub async fn monitor_by_push_token(&mut self, digest: [u8; 32]) -> Result<Option<Monitor>> {
        self.find("monitors", "push_digest", digest).await
    }

    /// Every monitor, by ascending id. One that is missing here was deleted.
    pub async fn monitor_revisions(&mut self) -> Result<Vec<(MonitorId, i64)>> {
        self.all("SELECT id, revision FROM monitors ORDER BY id", params![]).await
    }

    /// By ascending id.
    pub async fn monitor_labels(&mut self) -> Result<Vec<Label>> {
        self.all(&format!("SELECT {} FROM monitors ORDER BY id", Label::COLUMNS), params![]).await
    }

    /// Up to `most` monitors, as many groups besides, and `ids`.
    pub async fn some_monitor_labels(
        &mut self,
        most: usize,
        ids: &[MonitorId],
    ) -> Result<Vec<Label>> {
        let sql = format!(
            "SELECT {} FROM monitors WHERE id IN (
                 SELECT value FROM json_each($1)
                 UNION ALL SELECT id FROM (SELECT id FROM monitors LIMIT $2) AS some_monitors
                 UNION ALL SELECT id FROM (
                     SELECT id FROM monitors WHERE monitor_type = 'group' LIMIT $2) AS some_groups)
             ORDER BY id",
            Label::COLUMNS
        );
        self.all(&sql, params![Json(ids), most]).await
    }

    pub async fn monitor_labels_of(&mut self, ids: &[MonitorId]) -> Result<Vec<Label>> {
        let (among, ids) = among(ids);
        self.all(&format!("SELECT {} FROM monitors WHERE id {among}", Label::COLUMNS), &ids).await
    }

    /// The one with this key, and at least those whose names are [`loosely`] this.
    pub async fn monitor_labels_called(&mut self, name: &str) -> Result<Vec<Label>> {
        let sql =
            format!("SELECT {} FROM monitors WHERE key = $1 OR name_key = $2", Label::COLUMNS);
        self.all(&sql, params![name, name_key(name)]).await
    }
}

impl Tx {
    /// Returns their ids, in order.
    pub async fn add_monitors(&mut self, entries: &[Entry], now: Time) -> Result<Vec<MonitorId>> {
        let rows = entries.iter().map(|entry| entry.row(now, self.revision(), now)).collect();
        let head = format!("INSERT INTO monitors (created_at, {WRITTEN})");
        let ids: Vec<(String, MonitorId)> =
            self.insert_all(&head, rows, "RETURNING key, id").await?;
        let ids: HashMap<_, _> = ids.into_iter().collect();
        let ids = entries.iter().map(|entry| ids[&entry.key]).collect_vec();
        self.add_private_words(ids.iter().copied().zip(entries).collect()).await?;
        Ok(ids)
    }

    pub async fn replace_monitor(&mut self, id: MonitorId, entry: &Entry, now: Time) -> Result<()> {
        let row = entry.row(id, self.revision(), now);
        let places = (2..=row.len()).map(|place| format!("${place}")).join(", ");
        let sql = format!("UPDATE monitors SET ({WRITTEN}) = ({places}) WHERE id = $1");
        self.execute(&sql, &row).await?;
        self.execute("DELETE FROM private_words WHERE monitor_id = $1", params![id]).await?;
        self.add_private_words(vec![(id, entry)]).await
    }

    /// Marks these as edited, when only their links changed.
    pub async fn touch_monitors(&mut self, ids: &[MonitorId], now: Time) -> Result<()> {
        let sql = "UPDATE monitors SET revision = $2, updated_at = $3
                   WHERE id IN (SELECT value FROM json_each($1))";
        let revision = self.revision();
        self.execute(sql, params![Json(ids), revision, now]).await.map(drop)
    }

    /// With their history. Their members and dependents count as edited.
    pub async fn delete_monitors(&mut self, ids: &[MonitorId]) -> Result<()> {
        let sql = "UPDATE monitors SET revision = $2 WHERE id IN (
                       SELECT id FROM monitors WHERE parent_id IN (SELECT value FROM json_each($1))
                       UNION SELECT monitor_id FROM dependencies
                       WHERE depends_on IN (SELECT value FROM json_each($1)))";
        let revision = self.revision();
        self.execute(sql, params![Json(ids), revision]).await?;
        self.delete("monitors", ids).await
    }

    fn revision(&self) -> i64 {
        self.sequence.expect("monitors are written in an edit").edits
    }
}
