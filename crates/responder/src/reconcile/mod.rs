//! One pass over one page: look, gather evidence, plan, choose words, store the intent, write.
//!
//! A pass carries nothing in and may be cut short anywhere. The next one starts from the ledger and
//! the page, so recovering from a crash is the everyday path.

mod book;
mod drafting;
mod publishing;
mod wording;

use std::time::Duration;

use belfry_domain::id::PageId;
use belfry_domain::incident::ResponderMode;
use belfry_domain::time::MINUTE;
use belfry_store::responder::RunOutcome;

pub(crate) use self::book::Book;
use self::book::Sight;
pub use self::book::lease_name;
use self::wording::Dossier;
use crate::plan::{Action, Plan, plan};
use crate::{Error, Responder};

/// Signals this close together are handled together.
pub(crate) const GATHER: Duration = Duration::from_secs(1);
/// How often a page with trouble on it is looked at when nothing else happens.
const WATCH: Duration = MINUTE;
/// How often an unconfirmed write is looked for.
const CONFIRM: Duration = Duration::from_secs(2);

struct Pass<'a> {
    responder: &'a Responder,
    book: Book<'a>,
    sight: Sight,
    dossier: Dossier,
}

/// Returns how soon the page needs another pass, if it needs one without a new signal.
pub(crate) async fn reconcile(
    responder: &Responder,
    id: PageId,
    has_gathered: bool,
) -> Result<Option<Duration>, Error> {
    let mut book = Book::open(responder, id).await?;
    let Some(sight) = book.look().await? else {
        responder.status.open.lock().expect("no holder panics").remove(&id);
        return book.close().await.map(|()| None);
    };
    if book.ledger.has_write_in_flight() {
        return Ok(Some(CONFIRM));
    }
    // A pass that was due anyway must not answer the first signals of a storm.
    let now = sight.situation().now;
    let just_now = now - GATHER..now + GATHER;
    if !has_gathered && sight.signals.values().any(|it| just_now.contains(&it.received_at)) {
        return Ok(Some(GATHER));
    }
    let mut pass = Pass { responder, book, sight, dossier: Dossier::default() };
    if pass.sight.page.mode == ResponderMode::Off {
        pass.keep_drafts(Vec::new()).await?;
        return pass.book.save().await.map(|()| None);
    }
    pass.dossier = Dossier::gather(responder, &pass.book.ledger, &pass.sight.situation()).await;
    let acted = pass.act(has_gathered).await;
    pass.note_open_monitors();
    acted?;
    pass.tell_operator().await?;
    Ok(pass.next_look())
}

impl Pass<'_> {
    fn plan(&self) -> Plan {
        plan(&self.book.ledger, &self.sight.situation(), &self.dossier.findings)
    }

    async fn act(&mut self, is_answer: bool) -> Result<(), Error> {
        let settings = self.responder.settings;
        let Plan { action, offers, held } = self.plan();
        self.book.ledger.hold(&held);
        let mut drafts = if settings.offers_drafts { offers } else { Vec::new() };
        match action {
            Some(action) if settings.dry_run => self.rehearse(action).await?,
            Some(action) if self.may_publish(&action) => self.publish(action).await?,
            Some(action) => drafts.insert(0, action),
            None if is_answer && drafts.is_empty() => {
                tracing::info!(page = %self.sight.page.id, "nothing to publish now");
            }
            None => {}
        }
        self.keep_drafts(drafts).await?;
        if !settings.dry_run {
            self.retitle().await?;
        }
        self.book.save().await
    }

    fn may_publish(&self, action: &Action) -> bool {
        let own = action.incident.and_then(|incident| self.book.ledger.own.get(&incident));
        let is_in_doubt = self.sight.signals.values().any(|standing| standing.signal.is_doubted);
        match self.sight.page.mode {
            _ if is_in_doubt => false,
            ResponderMode::Publish => true,
            ResponderMode::Draft => own.is_some_and(|own| own.approved),
            ResponderMode::Off => false,
        }
    }

    async fn rehearse(&mut self, action: Action) -> Result<(), Error> {
        let words = self.word(&action).await?;
        let mut tx = self.book.begin().await?;
        self.record(&mut tx, &action, &words, RunOutcome::DryRun).await?;
        self.book.ledger.rehearsed = Some(action.account);
        self.book.commit(tx).await
    }

    async fn tell_operator(&mut self) -> Result<(), Error> {
        while let Some(notice) = self.book.ledger.untold.first().cloned() {
            self.book.claim().await?;
            if let Err(error) = self.responder.operator.tell(&self.sight.page, &notice).await {
                tracing::warn!(error, "could not tell the operator; will try again");
                break;
            }
            self.book.ledger.untold.remove(0);
            self.book.save().await?;
        }
        Ok(())
    }

    /// These are read for lost events even if, after a wiped disk, they have sent no signal.
    fn note_open_monitors(&self) {
        let page = &self.sight.page;
        let mut open = self.responder.status.open.lock().expect("no holder panics");
        open.remove(&page.id);
        if let Some((_, own)) = self.book.ledger.open_incident() {
            let listed =
                page.components.iter().filter(|it| own.account.entries.contains_key(&it.id));
            open.insert(page.id, listed.filter_map(|component| component.monitor).collect());
        }
    }

    fn next_look(&self) -> Option<Duration> {
        let (ledger, situation) = (&self.book.ledger, self.sight.situation());
        let is_unsettled = ledger.open_incident().is_some()
            || ledger.rehearsed.as_ref().is_some_and(|account| account.is_open())
            || !ledger.untold.is_empty();
        let failing = situation.standings().filter(|(_, it)| it.condition().is_failing());
        let waits = failing.map(|(component, _)| {
            component
                .maintenance_until
                .map_or(WATCH, |end| end.since(situation.now).clamp(CONFIRM, WATCH))
        });
        waits
            .chain(is_unsettled.then_some(WATCH))
            .min()
            .filter(|_| !self.responder.settings.answers_only)
    }
}
