//! Finding monitors, and reading them together with how they stand.

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;

use super::Monitor;
use crate::sql::Record;
use crate::{Db, Json, Result, Slice};

pub(crate) const WITH_STATES: &str = "monitors LEFT JOIN monitor_states ON monitor_id = id";

/// Pausing and resuming show at once, before the engine has followed the edit.
pub(crate) const STATUS: &str =
    "CASE WHEN active = 0 THEN 'paused' ELSE COALESCE(NULLIF(status, 'paused'), 'unknown') END";

#[derive(Debug, Default)]
pub struct Filter<'a> {
    pub status: Option<Status>,
    pub monitor_type: Option<&'a str>,
    /// A tag's name, in any case.
    pub tag: Option<&'a str>,
    /// Part of the name, target or description, in any case.
    pub text: Option<&'a str>,
}

record! {
    pub struct Standing {
        pub status: Status,
        pub raw_status: Option<Status>,
        pub raw_status_since: Option<Time>,
        pub message: Option<String>,
    }
}

impl Db {
    /// By ascending id.
    pub async fn find_monitors(
        &mut self,
        filter: &Filter<'_>,
        slice: Slice,
    ) -> Result<Vec<MonitorId>> {
        let sql = format!(
            r"SELECT id FROM {WITH_STATES} WHERE id > $1
              AND ($3 IS NULL OR {STATUS} = $3)
              AND ($4 IS NULL OR monitor_type = $4)
              AND ($5 IS NULL OR id IN (
                  SELECT monitor_id FROM monitor_tags JOIN tags ON id = tag_id WHERE name_key = $5))
              AND ($6 IS NULL OR search_text LIKE $6 ESCAPE '\')
              ORDER BY id LIMIT $2"
        );
        let tag = filter.tag.map(str::to_lowercase);
        let pattern = filter.text.map(|text| {
            let text = text.to_lowercase().replace('\\', r"\\").replace('%', r"\%");
            format!("%{}%", text.replace('_', r"\_"))
        });
        let Filter { status, monitor_type, .. } = filter;
        self.all(&sql, params![slice.above(), slice.limit, status, monitor_type, tag, pattern])
            .await
    }

    /// Those that exist, by ascending id.
    pub async fn standings(&mut self, ids: &[MonitorId]) -> Result<Vec<(Monitor, Standing)>> {
        let sql = format!(
            "SELECT monitors.{}, {STATUS}, raw_status, raw_status_since, message FROM {WITH_STATES}
             WHERE id IN (SELECT value FROM json_each($1)) ORDER BY id",
            Monitor::COLUMNS.replace(", ", ", monitors.")
        );
        self.all(&sql, params![Json(ids)]).await
    }
}
