//! Reading windows.

use belfry_domain::Time;
use belfry_domain::id::{MonitorId, PageId, WindowId};
use belfry_domain::maintenance::{ScheduleFields, Window, WindowState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{About, Cursor, Found, Limit, List, Operation, Query, Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Window")]
pub struct WindowView {
    pub id: WindowId,
    pub title: String,
    pub description: String,
    /// Whether it is switched on. `state` says whether it is open.
    pub active: bool,
    #[serde(flatten)]
    pub schedule: ScheduleFields,
    pub state: WindowState,
    /// The start of the turn that is running, or else of the next one.
    pub opens_at: Option<Time>,
    /// The end of that turn. Null for a manual window.
    pub closes_at: Option<Time>,
    pub monitor_ids: Vec<MonitorId>,
    pub status_page_ids: Vec<PageId>,
}

impl WindowView {
    pub(super) fn new(window: Window, now: Time) -> Self {
        let turn = window.turn_at(now);
        Self {
            id: window.id,
            active: window.is_switched_on(),
            state: window.state(now),
            opens_at: turn.map(|turn| turn.start),
            closes_at: turn.and_then(|turn| turn.known_end()),
            title: window.title,
            description: window.description,
            schedule: window.schedule.into(),
            monitor_ids: window.monitor_ids,
            status_page_ids: window.status_page_ids,
        }
    }
}

/// List the maintenance windows, oldest first, each with its state and its running or next turn.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListWindows {
    /// Only those in this state.
    pub state: Option<WindowState>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListWindows {
    const ABOUT: About = About::viewer("list_maintenance").get("/maintenance").tool();
    type Output = List<WindowView>;
}

impl Query for ListWindows {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let mut windows = cx.db.windows().await?;
        windows.retain(|window| {
            window.id.0 > slice.above() && self.state.is_none_or(|it| it == window.state(cx.now))
        });
        Ok(List::new(windows, slice, |window| window.id).map(|it| WindowView::new(it, cx.now)))
    }
}

/// Get one maintenance window.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetWindow {
    pub id: WindowId,
}

impl Operation for GetWindow {
    const ABOUT: About = About::viewer("get_maintenance").get("/maintenance/{id}");
    type Output = WindowView;
}

impl Query for GetWindow {
    async fn run(self, cx: &mut Reading<'_>) -> Result<WindowView> {
        let window = cx.db.window(self.id).await?.found("maintenance window", self.id)?;
        Ok(WindowView::new(window, cx.now))
    }
}
