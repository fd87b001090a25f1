//! Writing reports. The Connect methods run the tools, and answer with the whole report.

use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::{Severity, Stage};
use belfry_domain::{Problems, Time};
use belfry_ops::incidents::{CreateIncident, Dated, DeleteIncident, NewUpdate, UpdateIncident};
use belfry_ops::{About, Composite, Error, Operation, Result, Writing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::impacts::{ComponentImpact, Impacts};
use super::read::{Report, get, load};
use crate::openstatus::refusal::{renaming, required};

const NAMES: &[(&str, &str)] = &[("body", "message"), ("components", "pageComponentIds")];

/// Publish a status report on a page. Everything in it is public.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateReport {
    title: String,
    status: Stage,
    /// In Markdown.
    message: String,
    page_id: PageId,
    /// The page's components that it affects.
    page_component_ids: Option<Vec<ComponentId>>,
    /// Naming a component here adds it to the report.
    component_impacts: Option<Vec<ComponentImpact>>,
    /// When it began; now when left out.
    date: Option<Time>,
    /// Tell the page's subscribers. False when left out. Needs a token that was granted this.
    notify: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    status_report: Report,
    initial_update_id: i64,
    notified: bool,
}

impl Operation for CreateReport {
    const ABOUT: About = About::editor("create_status_report").overwriting_tool();
    type Output = Created;
}

impl Composite for CreateReport {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Created> {
        let Self { status, message, date, notify, .. } = self;
        Problems::of_text("message", &message, 1..=usize::MAX)?;
        let impacts = Impacts::default().only(self.page_component_ids.unwrap_or_default());
        let impacts = impacts.stating(self.component_impacts)?;
        // An opening message is always `investigating`, so any other status follows as an update.
        let opens = status == Stage::Investigating;
        let write = CreateIncident {
            status_page_id: self.page_id,
            title: self.title,
            body: opens.then(|| message.clone()),
            severity: if impacts.are_unstated() {
                Some(Severity::Warning)
            } else {
                impacts.severity()
            },
            pinned: None,
            components: impacts.choices(),
            notify: notify.filter(|_| opens),
        };
        let incident = cx.perform(Dated { write, date }).await.map_err(renaming(NAMES))?;
        let status_report = if opens {
            Report::from(&incident)
        } else {
            let (status_report_id, component_impacts) = (incident.id, None);
            let update =
                AddUpdate { status_report_id, status, message, component_impacts, date, notify };
            update.run(cx).await?.status_report
        };
        let initial_update_id = status_report.latest_update.id;
        Ok(Created { status_report, initial_update_id, notified: notify == Some(true) })
    }
}

/// Post an update to a status report. `resolved` resolves it, and any other status reopens it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddUpdate {
    status_report_id: IncidentId,
    status: Stage,
    /// In Markdown.
    message: String,
    /// Naming a component here adds it to the report. The others keep their impacts.
    component_impacts: Option<Vec<ComponentImpact>>,
    /// Not before the report's latest update; now when left out.
    date: Option<Time>,
    /// Tell the page's subscribers. False when left out. Needs a token that was granted this.
    notify: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Updated {
    status_report: Report,
    status_report_update_id: i64,
    notified: bool,
}

impl Operation for AddUpdate {
    const ABOUT: About = About::editor("add_status_report_update").overwriting_tool();
    type Output = Updated;
}

impl Composite for AddUpdate {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Updated> {
        let Self { status, message, date, notify, .. } = self;
        let old = load(&mut cx.tx, self.status_report_id).await?;
        let impacts = Impacts::of(&old);
        let impacts = if status == Stage::Resolved { impacts.recovered() } else { impacts };
        let impacts = impacts.stating(self.component_impacts)?;
        let write = UpdateIncident {
            severity: impacts.severity_at(status),
            components: impacts.choices(),
            update: Some(NewUpdate { status, body: message }),
            notify,
            ..UpdateIncident::of(old.status_page_id, old.id)
        };
        let names = [("update", "message"), ("components", "componentImpacts")];
        let updated = cx.perform(Dated { write, date }).await.map_err(renaming(&names))?;
        let status_report = Report::from(&updated.incident);
        let status_report_update_id = status_report.latest_update.id;
        Ok(Updated { status_report, status_report_update_id, notified: notify == Some(true) })
    }
}

/// Resolve a status report with a last update. Its components become operational.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResolveReport {
    status_report_id: IncidentId,
    /// In Markdown.
    message: String,
    /// Not before the report's latest update; now when left out.
    date: Option<Time>,
    /// Tell the page's subscribers. False when left out. Needs a token that was granted this.
    notify: Option<bool>,
}

impl Operation for ResolveReport {
    const ABOUT: About = About::editor("resolve_status_report").overwriting_tool();
    type Output = Updated;
}

impl Composite for ResolveReport {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Updated> {
        let Self { status_report_id, message, date, notify } = self;
        let (status, component_impacts) = (Stage::Resolved, None);
        AddUpdate { status_report_id, status, message, component_impacts, date, notify }
            .run(cx)
            .await
    }
}

/// Change a status report's title or components. It posts no update and notifies nobody.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateReport {
    status_report_id: IncidentId,
    title: Option<String>,
    /// Only the one that it has. To change it, use add_status_report_update.
    status: Option<Stage>,
    /// Replaces its components.
    page_component_ids: Option<Vec<ComponentId>>,
}

impl Operation for UpdateReport {
    const ABOUT: About = About::editor("update_status_report").overwriting_tool();
    type Output = Report;
}

impl Composite for UpdateReport {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Report> {
        let old = load(&mut cx.tx, self.status_report_id).await?;
        if self.status.is_some_and(|status| status != old.status) {
            let reason = "changes only with an update; use add_status_report_update";
            return Err(Error::invalid("status", reason));
        }
        let impacts = self.page_component_ids.map(|ids| Impacts::of(&old).only(ids));
        let components = impacts.as_ref().and_then(Impacts::choices);
        let severity = impacts.and_then(|impacts| impacts.severity_at(old.status));
        if self.title.is_none() && components.is_none() {
            return Ok(Report::from(&old));
        }
        let unchanged = UpdateIncident::of(old.status_page_id, old.id);
        let write = UpdateIncident { title: self.title, components, severity, ..unchanged };
        Ok(Report::from(&cx.perform(write).await.map_err(renaming(NAMES))?.incident))
    }
}

pub async fn create(cx: &mut Writing<'_>, request: CreateReport) -> Result<Value> {
    required("date", request.date)?;
    let id = request.run(cx).await?.status_report.id;
    get(&mut cx.tx, id).await
}

pub async fn add_update(cx: &mut Writing<'_>, request: AddUpdate) -> Result<Value> {
    let id = request.run(cx).await?.status_report.id;
    get(&mut cx.tx, id).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    id: IncidentId,
    title: Option<String>,
    #[serde(default)]
    page_component_ids: Vec<ComponentId>,
    #[serde(default)]
    update_page_component_ids: bool,
}

pub async fn update(cx: &mut Writing<'_>, change: Change) -> Result<Value> {
    let Change { id, title, page_component_ids: ids, update_page_component_ids } = change;
    let page_component_ids = update_page_component_ids.then_some(ids);
    UpdateReport { status_report_id: id, title, status: None, page_component_ids }.run(cx).await?;
    get(&mut cx.tx, id).await
}

pub async fn delete(cx: &mut Writing<'_>, id: IncidentId) -> Result<()> {
    let status_page_id = load(&mut cx.tx, id).await?.status_page_id;
    cx.perform(DeleteIncident { status_page_id, incident_id: id }).await
}
