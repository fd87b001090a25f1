//! The responder for one platform, and how it is set up.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use belfry_domain::id::{IncidentId, MonitorId, PageId};
use belfry_net::Clock;
use belfry_store::Store;
use itertools::Itertools;
use tokio::time::Instant;

use crate::ledger::CannotAdopt;
use crate::notice::Operator;
use crate::platform::{Incident, Platform, PlatformError};
use crate::reconcile::Book;
use crate::words::Author;

/// Cheap to clone.
#[derive(Clone)]
pub struct Responder {
    /// The name under which the store keeps this platform's signals, ledgers and runs.
    pub key: Arc<str>,
    pub store: Store,
    pub clock: Clock,
    pub platform: Arc<dyn Platform>,
    pub operator: Arc<dyn Operator>,
    pub author: Author,
    pub settings: Settings,
    pub status: Arc<Status>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Settings {
    /// Plan and choose words as usual, and publish nothing.
    pub dry_run: bool,
    /// Take over any open incident that covers a monitor.
    pub adopts_any: bool,
    /// Offer drafts for people's incidents, where there is a way to approve them.
    pub offers_drafts: bool,
    /// Look at a page only when a signal arrives, never because time has passed.
    pub answers_only: bool,
}

/// What a running responder knows about itself.
#[derive(Debug, Default)]
pub struct Status {
    /// The monitors of each page's open incident.
    pub(crate) open: Mutex<BTreeMap<PageId, Vec<MonitorId>>>,
    pub(crate) is_failing: AtomicBool,
    /// When the oldest unfinished work began.
    pub(crate) busy_since: Mutex<Option<Instant>>,
}

/// Longer than any pass can take within its deadlines, the model's included.
const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);

impl Status {
    pub fn is_stuck(&self) -> bool {
        let busy_since = self.busy_since.lock().unwrap_or_else(PoisonError::into_inner);
        busy_since.is_some_and(|since| since.elapsed() > STUCK_AFTER)
    }

    pub(crate) fn note_work(&self, oldest: Option<Instant>) {
        *self.busy_since.lock().unwrap_or_else(PoisonError::into_inner) = oldest;
    }

    /// Whether some work is waiting to be tried again.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] belfry_store::Error),
    #[error(transparent)]
    Platform(#[from] PlatformError),
    #[error(transparent)]
    CannotAdopt(#[from] CannotAdopt),
    #[error("another process is working on this page")]
    Contended,
}

impl Responder {
    /// Makes a person's open incident the responder's, also while another process runs it.
    pub async fn adopt(&self, page: PageId, incident: IncidentId) -> Result<(), Error> {
        let mut book = Book::open(self, page).await?;
        let sight = book.look().await?.ok_or(CannotAdopt::NotOpen(incident))?;
        book.ledger.adopt(&sight.page, incident)?;
        book.save_as_edit().await
    }

    /// The open incidents that the responder will leave alone, with the title of each one's page.
    pub async fn incidents_of_others(&self) -> Result<Vec<(String, Incident)>, Error> {
        let mut found = Vec::new();
        let placements = self.platform.placements().await?;
        for page in placements.into_iter().map(|(page, _)| page).unique().collect_vec() {
            let mut book = Book::open(self, page).await?;
            if let Some(sight) = book.look().await? {
                let others = book.ledger.others(&sight.page);
                found.extend(others.map(|it| (sight.page.title.clone(), it.clone())));
            }
        }
        Ok(found)
    }
}
