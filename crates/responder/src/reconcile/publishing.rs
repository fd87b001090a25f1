//! Writing on the platform. Nothing is sent before its intent is on disk.

use std::time::Duration;

use belfry_store::responder::RunOutcome;

use super::Pass;
use crate::Error;
use crate::ledger::{Intent, Settled};
use crate::plan::Action;
use crate::platform::PlatformError;
use crate::words::{Author, Words};

/// A process that was stopped for longer may have been replaced, and must look at the page again.
const LONGEST_HESITATION: Duration = Duration::from_secs(4);

enum Chosen {
    Fresh(Words),
    /// From a try that failed.
    Kept(Box<Intent>),
}

impl Pass<'_> {
    pub(super) async fn publish(&mut self, planned: Action) -> Result<(), Error> {
        self.book.claim().await?;
        let kept = self.book.ledger.intent.clone().filter(|it| it.action.gist == planned.gist);
        let mut chosen = match kept {
            Some(unsent) => Chosen::Kept(unsent.into()),
            None => Chosen::Fresh(self.word(&planned).await?),
        };

        // Evidence and words take time, in which a monitor may change or a person may step in.
        let Some(sight) = self.book.look().await? else { return Ok(()) };
        self.sight = sight;
        let Some(mut action) = self.plan().action.filter(|it| self.may_publish(it)) else {
            return Ok(());
        };
        if action.gist != planned.gist {
            chosen = Chosen::Fresh(self.reword(&action, chosen).await);
        }

        let mut tx = self.book.begin().await?;
        let (run, title, message) = match chosen {
            Chosen::Fresh(words) => {
                let run = self.record(&mut tx, &action, &words, RunOutcome::Pending).await?;
                (run, words.title, words.message)
            }
            Chosen::Kept(unsent) => {
                action.facts = unsent.action.facts;
                (unsent.run, unsent.title, unsent.message)
            }
        };
        let mut intent = Intent::new(action, run, title, message, &self.sight.page);
        let platform = &self.responder.platform;
        let decided_at = self.responder.clock.now();
        intent.in_flight_until = Some(decided_at + platform.slowest_write());
        let publication = intent.publication(&self.sight.page);
        self.book.ledger.intent = Some(intent);
        self.book.commit(tx).await?;

        if self.responder.clock.now().since(decided_at) > LONGEST_HESITATION {
            return self.note_failure(PlatformError::NotDone("Belfry stalled".into())).await;
        }
        match platform.publish(&publication).await {
            Ok(incident) => {
                tracing::info!(%run, %incident, "published");
                self.book.ledger.confirm(incident);
                self.book.settled.push(Settled::Published(run, incident));
                self.book.save().await
            }
            Err(error) => self.note_failure(error).await,
        }
    }

    /// Asking the model again could be overtaken again, so the built-in writer has this turn.
    async fn reword(&self, action: &Action, overtaken: Chosen) -> Words {
        let model_run = match overtaken {
            Chosen::Fresh(words) => words.model_run,
            Chosen::Kept(_) => None,
        };
        Words {
            reason: "the facts changed while the first words were being chosen".into(),
            model_run,
            ..Author::default().write(self.brief(action)).await
        }
    }

    async fn note_failure(&mut self, error: PlatformError) -> Result<(), Error> {
        let mut tx = self.book.begin().await?;
        if let Some(intent) = &mut self.book.ledger.intent {
            let now = self.responder.clock.now();
            let (outcome, until) = match error {
                PlatformError::NotDone(_) => (RunOutcome::Failed, None),
                PlatformError::Uncertain(_) => (RunOutcome::Pending, Some(now)),
                PlatformError::Unanswered(_) => {
                    (RunOutcome::Pending, Some(now + self.responder.platform.slowest_write()))
                }
            };
            intent.in_flight_until = until;
            tx.mark_run(intent.run, outcome, Some(&error.to_string())).await?;
        }
        self.book.commit(tx).await?;
        Err(error.into())
    }

    /// Setting a title twice does no harm, so it needs no intent.
    pub(super) async fn retitle(&mut self) -> Result<(), Error> {
        let own = self.book.ledger.own.iter();
        let due = own.filter_map(|(id, own)| Some((*id, own.next_title.clone()?))).next_back();
        let Some((incident, title)) = due else {
            return Ok(());
        };
        self.book.claim().await?;
        self.responder.platform.retitle(incident, &title).await?;
        self.book.ledger.own.entry(incident).and_modify(|own| own.retitled());
        Ok(())
    }
}
