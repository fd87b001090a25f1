//! Drafts that wait, and what approving or discarding one means for the outage.

use belfry_domain::id::{DraftId, IncidentId, RunId};
use serde::{Deserialize, Serialize};

use super::{Intent, Ledger};
use crate::plan::{Action, Gist, Situation, plan};
use crate::platform::{Findings, Page, Publication};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub id: DraftId,
    pub run: RunId,
    pub gist: Gist,
    /// What it was planned from, to plan it again when it is approved.
    pub findings: Findings,
}

/// A draft that is still true. Publish it, then pass it to [`Ledger::approved`].
#[derive(Debug)]
pub struct Approval {
    pub publication: Publication,
    /// Whether an existing incident takes the publication's title.
    pub retitles: bool,
    draft: DraftId,
    intent: Intent,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "things have changed since this draft was written; list the drafts to see what is true now"
)]
pub struct StaleDraft;

impl Ledger {
    /// Checks a draft again, by planning afresh and seeing whether the same is still to be said.
    pub fn check_draft(
        &self,
        id: DraftId,
        title: String,
        message: String,
        situation: &Situation<'_>,
    ) -> Result<Approval, StaleDraft> {
        let waiting = self.drafts.iter().find(|it| it.id == id && !self.has_write_in_flight());
        let waiting = waiting.ok_or(StaleDraft)?;
        let plan = plan(self, situation, &waiting.findings);
        let action = plan.action.into_iter().chain(plan.offers).find(|it| it.gist == waiting.gist);
        let intent =
            Intent::new(action.ok_or(StaleDraft)?, waiting.run, title, message, situation.page);
        let publication = intent.publication(situation.page);
        Ok(Approval { publication, retitles: intent.action.retitles, draft: id, intent })
    }

    /// From here on the incident is the responder's to update and resolve, unless it is a person's
    /// and the responder has another open. Says whether it is.
    pub fn approved(
        &mut self,
        approval: Approval,
        incident: IncidentId,
        before: &Situation<'_>,
    ) -> bool {
        let is_theirs = self.is_theirs(&approval.intent.action, before.page);
        if is_theirs && self.adopt(before.page, incident).is_err() {
            self.discard_draft(approval.draft, before);
            return false;
        }
        self.drafts.retain(|waiting| waiting.id != approval.draft);
        let intent = self.intent.insert(approval.intent);
        intent.action.retitles = approval.retitles;
        self.confirm(incident);
        if let Some(own) = self.own.get_mut(&incident) {
            own.approved = true;
            own.retitled();
        }
        true
    }

    /// Nothing more is drafted or published about the outages that the draft would have announced.
    pub fn discard_draft(&mut self, id: DraftId, situation: &Situation<'_>) {
        let Some(waiting) = self.drafts.extract_if(.., |it| it.id == id).next() else { return };
        let named = situation.standings().filter(|(it, _)| waiting.gist.names(it.id));
        self.discarded.extend(named.filter_map(|(it, standing)| Some((it.id, standing.outage?))));
        if waiting.gist.incident.is_some_and(|incident| self.own.contains_key(&incident)) {
            self.declined = Some(waiting.gist);
        }
    }

    pub(crate) fn has_declined(&self, action: &Action) -> bool {
        self.declined.as_ref() == Some(&action.gist)
    }

    fn is_theirs(&self, action: &Action, page: &Page) -> bool {
        self.others(page).any(|incident| Some(incident.id) == action.incident)
    }
}
