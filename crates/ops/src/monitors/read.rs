//! Finding and reading monitors.

use belfry_checks::MonitorType;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use belfry_store::monitors::Filter;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MonitorView;
use crate::{About, Cursor, Limit, List, Operation, Query, Reading, Result};

/// List monitors with their status, oldest first. Filters combine.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListMonitors {
    pub status: Option<Status>,
    #[serde(rename = "type")]
    pub monitor_type: Option<MonitorType>,
    /// A tag's name, in any case.
    pub tag: Option<String>,
    /// Part of the name, target or description, in any case.
    pub q: Option<String>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListMonitors {
    const ABOUT: About = About::viewer("list_monitors").get("/monitors").tool();
    type Output = List<MonitorView>;
}

impl Query for ListMonitors {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let filter = Filter {
            status: self.status,
            monitor_type: self.monitor_type.map(Word::as_str),
            tag: self.tag.as_deref(),
            text: self.q.as_deref(),
        };
        let slice = self.limit.after(self.cursor);
        let ids = List::new(cx.db.find_monitors(&filter, slice).await?, slice, |id| *id);
        let data = MonitorView::load_all(&mut cx.db, cx.actor, &ids.data).await?;
        Ok(List { data, next_cursor: ids.next_cursor })
    }
}

/// Get one monitor's settings and status. Secrets are masked.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetMonitor {
    pub id: MonitorId,
}

impl Operation for GetMonitor {
    const ABOUT: About = About::viewer("get_monitor").get("/monitors/{id}").tool();
    type Output = MonitorView;
}

impl Query for GetMonitor {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<MonitorView> {
        MonitorView::load(&mut cx.db, cx.actor, self.id).await
    }
}

/// Monitors' names, for a form to offer.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListMonitorNames {
    /// Of more monitors than this, or more groups, only so many are sure to be named.
    pub most: usize,
    /// These are named in any case.
    pub ids: Vec<MonitorId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MonitorName {
    pub id: MonitorId,
    pub name: String,
    /// Its name, unless that has changed or was taken. In a form it always refers to this monitor.
    pub key: String,
    pub is_group: bool,
}

impl Operation for ListMonitorNames {
    const ABOUT: About = About::viewer("list_monitor_names");
    type Output = Vec<MonitorName>;
}

impl Query for ListMonitorNames {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Vec<MonitorName>> {
        let labels = cx.db.some_monitor_labels(self.most, &self.ids).await?;
        let names = labels.into_iter().map(|label| MonitorName {
            id: label.id,
            is_group: label.monitor_type == MonitorType::Group.as_str(),
            name: label.name,
            key: label.key,
        });
        Ok(names.sorted_by_cached_key(|it| it.name.to_lowercase()).collect())
    }
}
