//! Finding monitors, and reading them together with how they stand.

use belfry_domain::Time;
use belfry_domain::id::{MonitorId, TagId};
use belfry_domain::monitor::Status;

use super::Monitor;
use crate::rows::among;
use crate::sql::{Param, Record};
use crate::{Db, Result, Slice};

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
    /// A filter's tests of `monitors`, each after an AND, and their `$1` to `$4`. Only a status needs
    /// [`WITH_STATES`]. What is not asked is left out, so that the planner need not allow for it.
    pub(crate) async fn tests(
        &mut self,
        filter: &Filter<'_>,
    ) -> Result<(String, [Param<'static>; 4])> {
        let Filter { status, monitor_type, tag, text } = filter;
        let has_tag =
            "EXISTS (SELECT 1 FROM monitor_tags WHERE monitor_id = monitors.id AND tag_id = $3)";
        let tests = [
            status.map(|_| format!(" AND {STATUS} = $1")),
            monitor_type.map(|_| " AND monitor_type = $2".into()),
            tag.map(|_| format!(" AND {has_tag}")),
            text.map(|_| r" AND search_text LIKE $4 ESCAPE '\'".into()),
        ];
        let pattern = text.map(|text| {
            let text = text.to_lowercase().replace('\\', r"\\").replace('%', r"\%");
            format!("%{}%", text.replace('_', r"\_"))
        });
        // Given its id, the planner knows whether a tag is rare.
        let tag: Option<TagId> = match tag.map(str::to_lowercase) {
            Some(name) => {
                self.optional("SELECT id FROM tags WHERE name_key = $1", params![name]).await?
            }
            None => None,
        };
        Ok((tests.into_iter().flatten().collect(), row![status, monitor_type, tag, pattern]))
    }

    /// The monitors of these types, newest first. It reads only an index.
    pub async fn monitors_of_types(&mut self, types: &[&str]) -> Result<Vec<MonitorId>> {
        let (sql, mut ids) = ("SELECT id FROM monitors WHERE monitor_type = $1", Vec::new());
        for name in types {
            ids.extend(self.all::<MonitorId>(sql, params![*name]).await?);
        }
        ids.sort_by(|one, other| other.cmp(one));
        Ok(ids)
    }

    /// By ascending id.
    pub async fn find_monitors(
        &mut self,
        filter: &Filter<'_>,
        slice: Slice,
    ) -> Result<Vec<MonitorId>> {
        let (tests, values) = self.tests(filter).await?;
        let sql = format!("SELECT id FROM {WITH_STATES} WHERE id > $5{tests} ORDER BY id LIMIT $6");
        self.all(&sql, &[&values[..], &row![slice.above(), slice.limit]].concat()).await
    }

    /// Those that exist, by ascending id.
    pub async fn standings(&mut self, ids: &[MonitorId]) -> Result<Vec<(Monitor, Standing)>> {
        let (among, ids) = among(ids);
        let sql = format!(
            "SELECT {}, {STATUS}, raw_status, raw_status_since, message FROM {WITH_STATES}
             WHERE id {among} ORDER BY id",
            Monitor::COLUMNS
        );
        self.all(&sql, &ids).await
    }
}
