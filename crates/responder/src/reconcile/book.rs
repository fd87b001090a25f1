//! A page's ledger while it is worked on: reading the page into it, and saving it safely.
//!
//! A save needs the page's lease, so that one node pays for words and writes at a time, and the
//! version that was read, so that an approval or a hand-over in between is never overwritten.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::PageId;
use belfry_store::responder::{DraftState, RunOutcome, Standings};
use belfry_store::{Lease, Tx};

use crate::ledger::{Ledger, Settled};
use crate::plan::Situation;
use crate::platform::Page;
use crate::{Error, Responder};

/// Longer than any pass, less its wait for a model. The leases of a node that has died end sooner, with its eviction.
const LEASE: Duration = Duration::from_secs(45);

/// A platform that lives in the store can require this lease in the transaction that publishes.
pub fn lease_name(key: &str, page: PageId) -> String {
    format!("responder {key} page {page}")
}

pub(crate) struct Book<'a> {
    pub ledger: Ledger,
    /// What became of writes, to be noted on their runs with the next save.
    pub settled: Vec<Settled>,
    saved: Ledger,
    version: i64,
    lease: Option<Lease>,
    page: PageId,
    responder: &'a Responder,
}

/// A page and its signals, read no earlier than `at`.
pub(crate) struct Sight {
    pub page: Page,
    pub signals: Standings,
    at: Time,
}

impl Sight {
    pub fn situation(&self) -> Situation<'_> {
        Situation { page: &self.page, signals: &self.signals, now: self.at }
    }
}

impl<'a> Book<'a> {
    pub async fn open(responder: &'a Responder, page: PageId) -> Result<Self, Error> {
        let (ledger, version): (Ledger, _) =
            responder.store.read().await?.ledger(&responder.key, page).await?;
        let saved = ledger.clone();
        Ok(Self { ledger, settled: Vec::new(), saved, version, lease: None, page, responder })
    }

    /// Reads the page and brings the ledger up to date with it. `None` if the page is gone.
    pub async fn look(&mut self) -> Result<Option<Sight>, Error> {
        let Responder { key, store, clock, platform, settings, .. } = self.responder;
        let at = clock.now();
        let Some(page) = platform.page(self.page, &self.ledger.interest(at)).await? else {
            return Ok(None);
        };
        let signals = store.read().await?.signals(key, &page.monitors()).await?;
        let sight = Sight { page, signals, at };
        self.settled.extend(self.ledger.settle(&sight.page, at));
        self.ledger.observe(&sight.situation());
        if settings.adopts_any {
            self.ledger.adopt_any(&sight.situation());
        }
        if !settings.dry_run {
            self.ledger.rehearsed = None;
        }
        Ok(Some(sight))
    }

    pub async fn claim(&mut self) -> Result<Lease, Error> {
        let Responder { key, store, clock, .. } = self.responder;
        if self.lease.is_none() {
            let (name, now) = (lease_name(key, self.page), clock.now());
            self.lease = store.claim(&name, now, self.lease_end()).await?;
        }
        self.lease.clone().ok_or(Error::Contended)
    }

    /// A transaction under the page's lease, for [`Self::commit`] to finish.
    pub async fn begin(&mut self) -> Result<Tx, Error> {
        let lease = self.claim().await?;
        let mut tx = self.responder.store.write().await?;
        tx.renew(&lease, self.lease_end()).await?;
        Ok(tx)
    }

    fn lease_end(&self) -> Time {
        self.responder.clock.now() + LEASE + self.responder.author.time_limit()
    }

    pub async fn commit(&mut self, mut tx: Tx) -> Result<(), Error> {
        if !tx.save_ledger(&self.responder.key, self.page, &self.ledger, self.version).await? {
            return Err(Error::Contended);
        }
        for settled in std::mem::take(&mut self.settled) {
            match settled {
                Settled::Published(run, incident) => tx.mark_run_published(run, incident).await?,
                Settled::Lost(run) => tx.mark_run(run, RunOutcome::Failed, None).await?,
            }
        }
        tx.commit().await?;
        (self.saved, self.version) = (self.ledger.clone(), self.version + 1);
        Ok(())
    }

    pub async fn save(&mut self) -> Result<(), Error> {
        if self.ledger == self.saved {
            return Ok(());
        }
        let tx = self.begin().await?;
        self.commit(tx).await
    }

    /// Saves a person's decision, and wakes the running responder to act on it.
    pub async fn save_as_edit(mut self) -> Result<(), Error> {
        let tx = self.responder.store.edit().await?;
        self.commit(tx).await
    }

    /// Forgets a page that no longer exists.
    pub async fn close(mut self) -> Result<(), Error> {
        let mut tx = self.begin().await?;
        for waiting in &self.ledger.drafts {
            let now = self.responder.clock.now();
            tx.close_draft(waiting.id, DraftState::Withdrawn, None, now).await?;
        }
        tx.delete_ledger(&self.responder.key, self.page).await?;
        Ok(tx.commit().await?)
    }
}
