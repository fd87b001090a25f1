//! Keeping a page's waiting drafts the same as what there is to say.

use belfry_store::responder::{DraftComponent, DraftState, NewDraft, RunOutcome};

use super::Pass;
use crate::Error;
use crate::facts::Step;
use crate::ledger::Waiting;
use crate::notice::Notice;
use crate::plan::Action;
use crate::words::Author;

impl Pass<'_> {
    pub(super) async fn keep_drafts(&mut self, mut wanted: Vec<Action>) -> Result<(), Error> {
        let ledger = &self.book.ledger;
        // That nothing has changed is not worth asking a person about.
        wanted.retain(|it| it.facts.step != Step::Ongoing && !ledger.has_declined(it));
        let (kept, outdated): (Vec<_>, Vec<_>) = (ledger.drafts.iter().cloned())
            .partition(|waiting| wanted.iter().any(|action| action.gist == waiting.gist));
        wanted.retain(|action| kept.iter().all(|waiting| waiting.gist != action.gist));
        if wanted.is_empty() && outdated.is_empty() {
            return Ok(());
        }

        let mut worded = Vec::new();
        for action in wanted {
            // One run of the model serves a page.
            let words = match worded.is_empty() {
                true => self.word(&action).await?,
                false => Author::default().write(self.brief(&action)).await,
            };
            worded.push((action, words));
        }

        let mut tx = self.book.begin().await?;
        let now = self.responder.clock.now();
        for waiting in &outdated {
            tx.close_draft(waiting.id, DraftState::Withdrawn, None, now).await?;
        }
        self.book.ledger.drafts = kept;
        for (action, words) in worded {
            let run = self.record(&mut tx, &action, &words, RunOutcome::Drafted).await?;
            let components = action.impacts.iter().map(|(id, impact)| {
                let name = action.account.entries[id].name.clone();
                DraftComponent { id: *id, name, impact: *impact }
            });
            let draft = NewDraft {
                page: self.sight.page.id,
                incident: action.incident,
                run,
                stage: action.account.stage,
                title: &words.title,
                message: &words.message,
                components: components.collect(),
                at: now,
            };
            let id = tx.add_draft(draft).await?;
            let ledger = &mut self.book.ledger;
            if outdated.iter().all(|replaced| replaced.gist.incident != action.incident) {
                let (title, message) = (words.title, words.message);
                ledger.tell(Notice::DraftWaits { draft: id, title, message });
            }
            let findings = self.dossier.findings.clone();
            ledger.drafts.push(Waiting { id, run, gist: action.gist, findings });
        }
        self.book.commit(tx).await
    }
}
