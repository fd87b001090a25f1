//! Drafts: what the responder would publish on a page where it may not, until a person decides.

use std::sync::LazyLock;

use belfry_domain::id::{DraftId, IncidentId, PageId, RunId};
use belfry_domain::incident::Stage;
use belfry_domain::{Problems, Time};
use belfry_store::responder::{Draft, DraftState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hand_over::mark_automatic;
use super::platform::{OpenLedger, publish};
use crate::incidents::{AffectedComponent, IncidentView};
use crate::{
    About, Actor, Command, Cursor, Done, Error, Found, Limit, List, Operation, Query, Reading,
    Result, Writing,
};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Draft")]
pub struct DraftView {
    pub id: DraftId,
    pub status_page_id: PageId,
    /// The incident that it updates. Null while it would open one.
    pub incident_id: Option<IncidentId>,
    /// The responder run that holds its evidence.
    pub run_id: RunId,
    /// A draft is `withdrawn` when it is no longer true.
    pub state: DraftState,
    pub status: Stage,
    pub title: String,
    pub body: String,
    pub components: Vec<AffectedComponent>,
    pub created_at: Time,
    pub closed_at: Option<Time>,
}

impl From<Draft> for DraftView {
    fn from(draft: Draft) -> Self {
        let components = draft.components.0.into_iter();
        let components = components.map(|it| AffectedComponent {
            id: it.id,
            name: it.name,
            impact: Some(it.impact),
        });
        Self {
            id: draft.id,
            status_page_id: draft.page_id,
            incident_id: draft.incident_id,
            run_id: draft.run_id,
            state: draft.state,
            status: draft.stage,
            title: draft.title,
            body: draft.message,
            components: components.collect(),
            created_at: draft.created_at,
            closed_at: draft.closed_at,
        }
    }
}

/// List the responder's drafts of incidents and updates, newest first. None of them is public.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListDrafts {
    pub status_page_id: Option<PageId>,
    /// `waiting` when left out.
    pub state: Option<DraftState>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListDrafts {
    const ABOUT: About = About::viewer("list_drafts").get("/drafts").tool();
    type Output = List<DraftView>;
}

impl Query for ListDrafts {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let (state, slice) =
            (self.state.unwrap_or(DraftState::Waiting), self.limit.after(self.cursor));
        let drafts = cx.db.drafts(state, self.status_page_id, slice).await?;
        Ok(List::new(drafts, slice, |draft| draft.id).map(Into::into))
    }
}

/// Get one draft.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetDraft {
    pub draft_id: DraftId,
}

impl Operation for GetDraft {
    const ABOUT: About = About::viewer("get_draft").get("/drafts/{draft_id}").tool();
    type Output = DraftView;
}

impl Query for GetDraft {
    async fn run(self, cx: &mut Reading<'_>) -> Result<DraftView> {
        Ok(cx.db.draft(self.draft_id).await?.found("draft", self.draft_id)?.into())
    }
}

/// Publish a draft if it is still true, as written or in your own words. The responder then goes on
/// to update and resolve that incident by itself. Subscribers are not notified.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveDraft {
    pub draft_id: DraftId,
    /// In place of the draft's title.
    pub title: Option<String>,
    /// In place of the draft's body, in Markdown.
    pub body: Option<String>,
}

impl Operation for ApproveDraft {
    const ABOUT: About = About::editor("approve_draft").post("/drafts/{draft_id}/approve").tool();
    type Output = IncidentView;
}

impl Command for ApproveDraft {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        static RESPONDER: LazyLock<Actor> = LazyLock::new(Actor::responder);

        let Draft { id, page_id: page, run_id, title, message, .. } =
            waiting(cx, self.draft_id).await?;
        let new_title = self.title.map(|it| it.trim().to_owned()).filter(|it| *it != title);
        let new_body = self.body.filter(|body| *body != message);
        new_body.as_ref().map(|it| Problems::of_text("body", it, 1..=usize::MAX)).transpose()?;
        let (is_retitled, is_edited) =
            (new_title.is_some(), new_title.is_some() || new_body.is_some());

        let (mut open, before) = OpenLedger::open(cx, page).await?;
        let (title, message) = (new_title.unwrap_or(title), new_body.unwrap_or(message));
        let checked = open.ledger.check_draft(id, title, message, &before.situation());
        let mut approval = checked.map_err(|stale| Error::Conflict(stale.to_string()))?;
        approval.retitles |= is_retitled;

        // The words are published as whoever wrote them.
        let approver = cx.actor;
        cx.actor = if is_edited { approver } else { &RESPONDER };
        let published = publish(cx, &approval.publication, approval.retitles).await;
        cx.actor = approver;
        let incident = published?;

        if open.ledger.approved(approval, incident, &before.situation()) {
            mark_automatic(cx, incident).await?;
        }
        open.save(&mut cx.tx, page).await?;
        cx.tx.close_draft(id, DraftState::Approved, Some(incident), cx.now).await?;
        cx.tx.mark_run_published(run_id, incident).await?;
        let view = IncidentView::load(&mut cx.tx, page, incident).await?;
        let summary = format!("approved it into incident {incident}, \"{}\"", view.title);
        Ok(Done::new(view, summary).on(id))
    }
}

/// Turn a draft down. The responder says nothing more on that page about the outages in it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiscardDraft {
    pub draft_id: DraftId,
}

impl Operation for DiscardDraft {
    const ABOUT: About = About::editor("discard_draft").post("/drafts/{draft_id}/discard").tool();
    type Output = DraftView;
}

impl Command for DiscardDraft {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<DraftView>> {
        let draft = waiting(cx, self.draft_id).await?;
        let (mut open, before) = OpenLedger::open(cx, draft.page_id).await?;
        open.ledger.discard_draft(draft.id, &before.situation());
        open.save(&mut cx.tx, draft.page_id).await?;
        let (id, state) = (draft.id, DraftState::Discarded);
        cx.tx.close_draft(id, state, None, cx.now).await?;
        let summary = format!("discarded \"{}\"", draft.title);
        Ok(Done::new(Draft { state, closed_at: Some(cx.now), ..draft }.into(), summary).on(id))
    }
}

async fn waiting(cx: &mut Writing<'_>, id: DraftId) -> Result<Draft> {
    match cx.tx.draft(id).await?.found("draft", id)? {
        draft if draft.state == DraftState::Waiting => Ok(draft),
        Draft { state, .. } => Err(Error::Conflict(format!(
            "draft {id} has been {state}; list the drafts to see which are waiting"
        ))),
    }
}
