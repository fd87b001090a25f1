//! The responder's drafts beside their evidence, and the record of each of its runs.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::id::{DraftId, RunId};
use belfry_domain::monitor::Status;
use belfry_domain::signal::Signal;
use belfry_ops::incidents::{IncidentView, UpdateIncident};
use belfry_ops::responder::{
    ApproveDraft, DiscardDraft, DraftView, GetDraft, GetRun, ListRuns, RunView,
};
use belfry_ops::{Error, Ops};
use belfry_responder::words::{ModelRun, Writer};
use belfry_store::responder::DraftState;
use serde::Deserialize;

use super::form;
use super::incidents::{PREVIEW, address, tabs};
use super::pieces::{Evidence, PublicWords, notify_field};
use crate::web::buttons::{button, button_to};
use crate::web::form::{Fields, Form};
use crate::web::guard::Outcome;
use crate::web::show::{Count, Moment, Prose, Sentence, State, state};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/drafts/{draft_id}", form(draft))
        .route(
            "/drafts/{draft_id}/publish",
            button::<ApproveDraft>("Published. No subscriber was notified."),
        )
        .route(
            "/drafts/{draft_id}/discard",
            button_to::<DiscardDraft>("incidents", "The draft is discarded."),
        )
        .route("/runs", get(runs))
        .route("/runs/{run_id}", get(run))
}

/// What a run kept of how it worked. An older version's may lack any part.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workings {
    page: String,
    evidence: Vec<Exhibit>,
    writer: Option<Writer>,
    reason: String,
    model_run: Option<ModelRun>,
}

#[derive(Deserialize)]
struct Exhibit {
    component: Option<String>,
    signal: Signal,
    found: Found,
}

#[derive(Deserialize)]
struct Found {
    diagnosis: Option<Diagnosis>,
}

async fn load_run(visit: &Visit, run_id: RunId) -> Result<(RunView, Workings), Error> {
    let detail = visit.query(GetRun { run_id }).await?;
    Ok((detail.run, serde_json::from_value(detail.workings).unwrap_or_default()))
}

#[derive(Template)]
#[template(path = "web/draft.html")]
struct DraftScreen<'a> {
    visit: &'a Visit,
    draft: &'a DraftView,
    workings: Workings,
    form: &'a Form,
    words: PublicWords<'a>,
}

async fn draft(Path(draft_id): Path<DraftId>, visit: Visit) -> Outcome {
    let draft = visit.query(GetDraft { draft_id }).await?;
    let fields = Fields::of::<ApproveDraft>()
        .only(&["title", "body"])
        .with("title", |it| it.helped(""))
        .with("body", |it| it.labelled("Message").helped("In Markdown."))
        .folding("Edit the words", |_| true)
        .and([notify_field()]);
    let mut form = Form::new(&visit, fields, &draft, "Publish").with_button(PREVIEW, "Preview");
    if form.is_submitted() {
        visit.require::<ApproveDraft>()?;
        let published = publish(&visit, draft_id, &form).await;
        if let Some(incident) = form.keep(published)? {
            return Ok(visit.done(&address(&incident), "Published."));
        }
    }
    let workings = match load_run(&visit, draft.run_id).await {
        Err(Error::NotFound(_)) => Workings::default(),
        run => run?.1,
    };
    let words = PublicWords {
        title: form.text("title"),
        stage: Some(draft.status),
        body: form.text("body"),
    };
    let screen = DraftScreen { visit: &visit, draft: &draft, workings, form: &form, words };
    visit.show_form("Draft", &form, &screen).await
}

/// Approving and notifying are one transaction.
async fn publish(visit: &Visit, draft_id: DraftId, form: &Form) -> Result<IncidentView, Error> {
    let [title, body] = ["title", "body"].map(|name| Some(form.text(name).to_owned()));
    let mut cx = visit.ops.begin(&visit.actor).await?;
    let incident = cx.perform(ApproveDraft { draft_id, title, body }).await?;
    if form.values["notify"] == true {
        let unchanged = UpdateIncident::of(incident.status_page_id, incident.id);
        cx.perform(UpdateIncident { notify: Some(true), ..unchanged }).await?;
    }
    cx.commit().await.map(|()| incident)
}

#[derive(Template)]
#[template(path = "web/runs.html")]
struct Runs<'a> {
    visit: &'a Visit,
    runs: Vec<RunView>,
    more: Option<String>,
}

async fn runs(visit: Visit) -> Outcome {
    let list = visit.query(ListRuns { cursor: visit.cursor(), ..ListRuns::default() }).await?;
    visit
        .show(
            "Responder runs",
            &Runs { visit: &visit, more: visit.more(&list.next_cursor), runs: list.data },
        )
        .await
}

#[derive(Template)]
#[template(path = "web/run.html")]
struct RunScreen {
    run: RunView,
    workings: Workings,
}

async fn run(Path(run_id): Path<RunId>, visit: Visit) -> Outcome {
    let (run, workings) = load_run(&visit, run_id).await?;
    visit.show("Responder run", &RunScreen { run, workings }).await
}
