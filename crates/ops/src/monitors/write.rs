//! Adding, changing and deleting one monitor.

use belfry_domain::Problems;
use belfry_domain::id::MonitorId;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::linking::TagChoice;
use super::{Definition, MonitorFields, MonitorView, Saving, Stored};
use crate::{About, Body, Command, Done, Error, Found, Operation, Patch, Result, Writing};

/// Add a monitor. It is checked within a second or so, and alerts the default channels unless
/// `notifications` names others.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct CreateMonitor {
    #[serde(flatten)]
    pub fields: MonitorFields,
}

impl Operation for CreateMonitor {
    const ABOUT: About = About::editor("create_monitor").create("/monitors").tool();
    type Output = MonitorView;
}

impl Command for CreateMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        save(cx, Definition::parse(self.fields.0, None)?, None).await
    }
}

/// Change some of a monitor's fields and keep the rest. A secret is kept when it is left out or
/// its mask is sent back, unless the destination changes: then send it again.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdateMonitor {
    pub id: MonitorId,
    #[serde(flatten)]
    pub patch: Patch<MonitorFields>,
}

impl Operation for UpdateMonitor {
    const ABOUT: About = About::editor("update_monitor").patch("/monitors/{id}").overwriting_tool();
    type Output = MonitorView;
}

impl Command for UpdateMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        if self.patch.fields.is_empty() {
            return Err(Error::invalid("", "name at least one field to change"));
        }
        edit(cx, self.id, |stored| Definition::patch(self.patch.fields, stored)).await
    }
}

/// Replace a monitor's fields. Those left out return to their defaults, but for tags and channels.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReplaceMonitor {
    pub id: MonitorId,
    #[serde(flatten)]
    pub fields: MonitorFields,
}

impl Operation for ReplaceMonitor {
    const ABOUT: About = About::editor("replace_monitor").put("/monitors/{id}");
    type Output = MonitorView;
}

impl Command for ReplaceMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        edit(cx, self.id, |stored| Definition::parse(self.fields.0, Some(stored))).await
    }
}

/// Stop checking a monitor, which closes its open outage. For planned work use maintenance instead.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PauseMonitor {
    pub id: MonitorId,
}

impl Operation for PauseMonitor {
    const ABOUT: About =
        About::editor("pause_monitor").post("/monitors/{id}/pause").body(Body::None).tool();
    type Output = MonitorView;
}

impl Command for PauseMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        set(cx, self.id, "active", false.into()).await
    }
}

/// Start checking a paused monitor again.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ResumeMonitor {
    pub id: MonitorId,
}

impl Operation for ResumeMonitor {
    const ABOUT: About =
        About::editor("resume_monitor").post("/monitors/{id}/resume").body(Body::None).tool();
    type Output = MonitorView;
}

impl Command for ResumeMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        set(cx, self.id, "active", true.into()).await
    }
}

/// Replace a monitor's tags.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetMonitorTags {
    pub id: MonitorId,
    /// By name or id, or as objects with a value. New names become tags.
    pub tags: Vec<TagChoice>,
}

impl Operation for SetMonitorTags {
    const ABOUT: About =
        About::editor("set_monitor_tags").put("/monitors/{id}/tags").body(Body::Field("tags"));
    type Output = MonitorView;
}

impl Command for SetMonitorTags {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MonitorView>> {
        set(cx, self.id, "tags", json!(self.tags)).await
    }
}

/// Delete a monitor, with its history and its components. A group's members stay.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteMonitor {
    pub id: MonitorId,
}

impl Operation for DeleteMonitor {
    const ABOUT: About = About::editor("delete_monitor").delete("/monitors/{id}");
    type Output = ();
}

impl Command for DeleteMonitor {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let monitor = cx.tx.monitor(self.id).await?.found("monitor", self.id)?;
        cx.tx.delete_monitors(&[self.id]).await?;
        Ok(Done::new((), format!("deleted \"{}\"", monitor.name)).on(self.id))
    }
}

async fn set(
    cx: &mut Writing<'_>,
    id: MonitorId,
    field: &str,
    value: Value,
) -> Result<Done<MonitorView>> {
    edit(cx, id, |stored| Definition::patch(Map::from_iter([(field.into(), value)]), stored)).await
}

async fn edit(
    cx: &mut Writing<'_>,
    id: MonitorId,
    change: impl FnOnce(&Stored) -> Result<Definition, Problems>,
) -> Result<Done<MonitorView>> {
    let stored = Stored::load(&mut cx.tx, id).await?;
    save(cx, change(&stored)?, Some(stored)).await
}

async fn save(
    cx: &mut Writing<'_>,
    wanted: Definition,
    stored: Option<Stored>,
) -> Result<Done<MonitorView>> {
    let saved = Saving::one(cx, wanted, stored).await?;
    let view = MonitorView::load(&mut cx.tx, cx.actor, saved.id).await?;
    let summary = match (saved.is_new, saved.changed.is_empty()) {
        (true, _) => format!("added \"{}\"", view.name),
        (false, true) => format!("left \"{}\" as it was", view.name),
        (false, false) => format!("changed {} of \"{}\"", saved.changed.join(", "), view.name),
    };
    Ok(Done::new(view, summary).on(saved.id))
}
