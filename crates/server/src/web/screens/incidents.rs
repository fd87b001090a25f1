//! Incidents: what waits for a decision, what is public, and one incident's timeline.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::incident::Stage;
use belfry_ops::Ops;
use belfry_ops::incidents::{
    AddUpdate, DeleteIncident, DeleteUpdate, GetIncident, IncidentOnPage, IncidentView,
    ListIncidents, ListUpdates, TakeOverIncident, UpdateIncident, UpdateView,
};
use belfry_ops::pages::{GetPage, PageView};
use belfry_ops::responder::{DraftView, HandOverIncident, ListDrafts};
use serde_json::json;

use super::pieces::{PublicWords, Tabs, notify_field};
use super::{ALL, form};
use crate::web::buttons::{button, button_to};
use crate::web::form::{Fields, Form};
use crate::web::guard::Outcome;
use crate::web::show::{Moment, Prose, Sentence, State};
use crate::web::visit::Visit;

pub const PREVIEW: &str = "show preview";

pub fn routes() -> Router<Ops> {
    let one = Router::new()
        .route("/", form(incident))
        .route(
            "/take-over",
            button::<TakeOverIncident>("It is yours. The responder leaves it alone."),
        )
        .route(
            "/hand-back",
            button::<HandOverIncident>("The responder keeps it up to date from here."),
        )
        .route("/tell", button::<UpdateIncident>("The subscribers are being told."))
        .route("/delete", button_to::<DeleteIncident>("incidents", "The incident is deleted."))
        .route("/updates/{update_id}/delete", button::<DeleteUpdate>("The update is deleted."));
    Router::new()
        .route("/incidents", get(list))
        .nest("/pages/{status_page_id}/incidents/{incident_id}", one)
}

pub fn address(incident: &IncidentView) -> String {
    format!("pages/{}/incidents/{}", incident.status_page_id, incident.id)
}

pub fn tabs(visit: &Visit) -> Tabs {
    Tabs::new(visit, [("Incidents", "incidents"), ("Responder runs", "runs")])
}

#[derive(Template)]
#[template(path = "web/incidents.html")]
struct Incidents<'a> {
    visit: &'a Visit,
    drafts: Vec<DraftView>,
    /// Each list's heading and incidents.
    lists: [(&'static str, Vec<IncidentOnPage>); 2],
    more: Option<String>,
}

async fn list(visit: Visit) -> Outcome {
    let open = ListIncidents { open_only: Some(true), limit: ALL, ..ListIncidents::default() };
    let mut past =
        visit.query(ListIncidents { cursor: visit.cursor(), ..ListIncidents::default() }).await?;
    past.incidents.retain(|it| it.incident.resolved_at.is_some());
    let screen = Incidents {
        visit: &visit,
        drafts: visit.query(ListDrafts::default()).await?.data,
        more: visit.more(&past.next_cursor),
        lists: [("Open", visit.query(open).await?.incidents), ("Resolved", past.incidents)],
    };
    visit.show("Incidents", &screen).await
}

#[derive(Template)]
#[template(path = "web/incident.html")]
struct IncidentScreen<'a> {
    visit: &'a Visit,
    incident: &'a IncidentView,
    page: PageView,
    updates: Vec<UpdateView>,
    form: &'a Form,
    preview: Option<PublicWords<'a>>,
}

async fn incident(
    Path((status_page_id, incident_id)): Path<(PageId, IncidentId)>,
    visit: Visit,
) -> Outcome {
    let incident = visit.query(GetIncident { status_page_id, incident_id }).await?;
    let fields = Fields::of::<AddUpdate>()
        .only(&["status", "body"])
        .with("body", |it| it.labelled("Message"));
    let form = Form::new(
        &visit,
        fields.and([notify_field()]),
        &json!({ "status": incident.status }),
        "Post the update",
    );
    let mut form = form.with_button(PREVIEW, "Preview");
    let which = json!({ "status_page_id": status_page_id, "incident_id": incident_id });
    if form.is_submitted() && form.submit::<AddUpdate>(&visit, which).await?.is_some() {
        return Ok(visit.done(&address(&incident), "The update is posted."));
    }
    let updates = ListUpdates { status_page_id, incident_id, limit: ALL, cursor: None };
    let screen = IncidentScreen {
        visit: &visit,
        incident: &incident,
        page: visit.query(GetPage { id: status_page_id }).await?,
        updates: visit.query(updates).await?.data,
        form: &form,
        preview: form.was_sent_by(PREVIEW).then(|| PublicWords {
            title: &incident.title,
            stage: form.text("status").parse().ok(),
            body: form.text("body"),
        }),
    };
    visit.show_form(&incident.title, &form, &screen).await
}
