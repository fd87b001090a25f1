//! Scheduling a window that opens once, and changing a window.

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, MonitorId, PageId, WindowId};
use belfry_domain::maintenance::Strategy;
use belfry_ops::maintenance::{CreateWindow, UpdateWindow};
use belfry_ops::{About, Composite, Error, Found, Operation, Result, Writing};
use belfry_store::pages::Component;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::read::{Maintenance, get, load};
use crate::openstatus::given;
use crate::openstatus::refusal::{refuse, renaming};

const NAMES: &[(&str, &str)] =
    &[("description", "message"), ("start_at", "from"), ("end_at", "to")];

/// Schedule a maintenance on a page. While it lasts, its components' monitors raise no alerts.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateMaintenance {
    title: String,
    /// In Markdown.
    message: String,
    from: Time,
    to: Time,
    page_id: PageId,
    /// The page's components that it affects. Each must have a monitor.
    page_component_ids: Option<Vec<ComponentId>>,
    /// Tell the page's subscribers. False when left out. Needs a token that was granted this.
    notify: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Scheduled {
    #[serde(flatten)]
    maintenance: Maintenance,
    notified: bool,
}

impl Operation for CreateMaintenance {
    const ABOUT: About = About::editor("create_maintenance").overwriting_tool();
    type Output = Scheduled;
}

impl Composite for CreateMaintenance {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Scheduled> {
        let Self { title, message, from, to, page_id, page_component_ids, notify } = self;
        cx.tx.page(page_id).await?.found("status page", page_id)?;
        let on_page = cx.tx.components(page_id).await?;
        let fields = given(json!({
            "title": title,
            "description": message,
            "strategy": Strategy::Once,
            "start_at": from,
            "end_at": to,
            "status_page_ids": [page_id],
            "monitor_ids": monitors_of(&page_component_ids.unwrap_or_default(), &on_page)?,
        }));
        let window = cx.perform(CreateWindow { notify, fields }).await.map_err(renaming(NAMES))?;
        let maintenance = load(&mut cx.tx, window.id, cx.now).await?;
        Ok(Scheduled { maintenance, notified: notify == Some(true) })
    }
}

fn monitors_of(chosen: &[ComponentId], on_page: &[Component]) -> Result<Vec<MonitorId>> {
    let monitor = |id: &ComponentId| {
        let reason = match on_page.iter().find(|it| it.id == *id).map(|it| it.monitor_id) {
            Some(Some(monitor)) => return Ok(monitor),
            Some(None) => "has no monitor, and Belfry's maintenance covers monitors; leave it out",
            None => "is not on the page",
        };
        Err(Error::invalid("pageComponentIds", format!("component {id} {reason}")))
    };
    chosen.iter().map(monitor).collect()
}

pub async fn create(cx: &mut Writing<'_>, request: CreateMaintenance) -> Result<Value> {
    Ok(json!({ "maintenance": request.run(cx).await?.maintenance }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    id: WindowId,
    title: Option<String>,
    message: Option<String>,
    from: Option<Time>,
    to: Option<Time>,
    page_id: Option<PageId>,
    #[serde(default)]
    page_component_ids: Vec<ComponentId>,
    #[serde(default)]
    update_page_component_ids: bool,
}

pub async fn update(cx: &mut Writing<'_>, change: Change) -> Result<Value> {
    let Change { id, title, message, from, to, page_id, .. } = change;
    let old = cx.tx.window(id).await?.found("maintenance", id)?;
    let is_moved = page_id.is_some_and(|page| !old.status_page_ids.contains(&page));
    let is_rescheduled = from.or(to).is_some() && old.schedule.strategy() != Strategy::Once;
    refuse(&[
        ("pageId", is_moved, "a maintenance's pages are changed under /api/v1/maintenance"),
        ("from, to", is_rescheduled, "this maintenance is manual or repeats"),
    ])?;
    let mut fields =
        given(json!({ "title": title, "description": message, "start_at": from, "end_at": to }));
    if change.update_page_component_ids {
        let on_page = match page_id.or(old.status_page_ids.first().copied()) {
            Some(page) => cx.tx.components(page).await?,
            None => Vec::new(),
        };
        // The caller cannot see the monitors that the page does not show, so those stay.
        let mut monitors = old.monitor_ids;
        monitors.retain(|id| on_page.iter().all(|it| it.monitor_id != Some(*id)));
        monitors.extend(monitors_of(&change.page_component_ids, &on_page)?);
        fields.insert("monitor_ids".into(), json!(monitors));
    }
    let write = UpdateWindow { id, notify: None, patch: fields.into() };
    cx.perform(write).await.map_err(renaming(NAMES))?;
    get(&mut cx.tx, id, cx.now).await
}
