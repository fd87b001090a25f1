//! Adding, changing, ending and deleting windows.

use belfry_domain::id::WindowId;
use belfry_domain::maintenance::Window;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::fields::Names;
use super::{Purpose, WindowFields, WindowView};
use crate::{About, Command, Done, Error, Found, Operation, Patch, Reference, Result, Writing};

/// Schedule a maintenance window: once, or repeating by the clock of any time zone. While it is
/// open its monitors raise no alerts and lose no uptime. It needs a `title`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct CreateWindow {
    /// Tell the subscribers of its pages. Needs a token that was granted this.
    pub notify: Option<bool>,
    #[serde(flatten)]
    #[schemars(with = "WindowFields")]
    pub fields: Map<String, Value>,
}

impl Operation for CreateWindow {
    const ABOUT: About = About::editor("schedule_maintenance").create("/maintenance").tool();
    type Output = WindowView;
}

impl Command for CreateWindow {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<WindowView>> {
        let fields = WindowFields::default().patched(self.fields)?;
        save(cx, None, fields, self.notify, "scheduled").await
    }
}

/// Change some of a maintenance window's fields.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdateWindow {
    pub id: WindowId,
    /// Tell the subscribers of its pages. Needs a token that was granted this.
    pub notify: Option<bool>,
    #[serde(flatten)]
    pub patch: Patch<WindowFields>,
}

impl Operation for UpdateWindow {
    const ABOUT: About = About::editor("update_maintenance").patch("/maintenance/{id}");
    type Output = WindowView;
}

impl Command for UpdateWindow {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<WindowView>> {
        let old = load(cx, self.id).await?;
        let fields = WindowFields::of(&old).patched(self.patch.fields)?;
        save(cx, Some(&old), fields, self.notify, "changed").await
    }
}

/// Put monitors into maintenance now, until end_maintenance is called.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartMaintenance {
    /// Public on the pages that announce it.
    pub title: String,
    /// By id or name. A group stands for its members too.
    #[schemars(length(min = 1))]
    pub monitor_ids: Vec<Reference>,
    /// In Markdown, and as public as the title.
    pub description: Option<String>,
    /// The status pages that announce it, by id or slug.
    pub status_page_ids: Option<Vec<Reference>>,
    /// Tell the subscribers of those pages. Needs a token that was granted this.
    pub notify: Option<bool>,
}

impl Operation for StartMaintenance {
    const ABOUT: About = About::editor("start_maintenance").tool();
    type Output = WindowView;
}

impl Command for StartMaintenance {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<WindowView>> {
        if self.monitor_ids.is_empty() {
            return Err(Error::invalid("monitor_ids", "must name at least one monitor"));
        }
        let purpose = Purpose {
            title: self.title,
            description: self.description.unwrap_or_default(),
            active: true,
            monitor_ids: self.monitor_ids,
            status_page_ids: self.status_page_ids.unwrap_or_default(),
        };
        let fields = WindowFields { purpose, ..WindowFields::default() };
        save(cx, None, fields, self.notify, "started").await
    }
}

/// End a manual maintenance window. A scheduled one is paused, and opens no more until resumed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndMaintenance {
    pub id: WindowId,
}

impl Operation for EndMaintenance {
    const ABOUT: About = About::editor("end_maintenance").tool();
    type Output = WindowView;
}

impl Command for EndMaintenance {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<WindowView>> {
        let mut window = load(cx, self.id).await?;
        window.deactivated_at.get_or_insert(cx.now);
        cx.tx.update_window(&window).await?;
        Ok(done(cx, window, "ended"))
    }
}

/// Delete a maintenance window. Time that it has covered stays maintenance.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteWindow {
    pub id: WindowId,
}

impl Operation for DeleteWindow {
    const ABOUT: About = About::editor("delete_maintenance").delete("/maintenance/{id}");
    type Output = ();
}

impl Command for DeleteWindow {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let window = load(cx, self.id).await?;
        cx.tx.delete_window(self.id).await?;
        Ok(done(cx, window, "deleted").map(drop))
    }
}

async fn load(cx: &mut Writing<'_>, id: WindowId) -> Result<Window> {
    cx.tx.window(id).await?.found("maintenance window", id)
}

async fn save(
    cx: &mut Writing<'_>,
    old: Option<&Window>,
    fields: WindowFields,
    notify: Option<bool>,
    verb: &str,
) -> Result<Done<WindowView>> {
    let notify = notify.unwrap_or(false);
    cx.actor.require_notify(notify)?;
    let names = Names::load_for(cx, &fields).await?;
    let window = fields.save(cx, old, &names).await?;
    if notify {
        cx.announce_maintenance(&window).await?;
    }
    Ok(done(cx, window, verb))
}

fn done(cx: &Writing<'_>, window: Window, verb: &str) -> Done<WindowView> {
    let (id, summary) = (window.id, format!("{verb} the maintenance \"{}\"", window.title));
    Done::new(WindowView::new(window, cx.now), summary).on(id)
}
