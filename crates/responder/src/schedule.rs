//! When each page gets a pass: once its signals have stopped coming, when its last pass asked for
//! another, and after any edit. Nothing here is stored, since at start every page gets one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::Ordering;
use std::time::Duration;

use belfry_domain::id::{MonitorId, PageId};
use itertools::Itertools;
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::reconcile::{GATHER, reconcile};
use crate::{Error, Responder};

/// A page whose signals never pause waits no longer than this.
const LONGEST_GATHER: Duration = Duration::from_secs(5);
/// However many signals arrive, the platform is asked where they belong no more often than this.
const ROUTE_EVERY: Duration = Duration::from_millis(500);
/// After an edit, pages take turns this far apart, so that they do not hold up the next edit. All
/// have had theirs within [`LONGEST_GATHER`].
const BETWEEN_PAGES: Duration = Duration::from_millis(50);
/// Seconds from the start of a failed try to the next. The last repeats.
const RETRIES: [u64; 6] = [1, 2, 4, 8, 15, 30];
const PAGES_AT_ONCE: usize = 16;
/// How long passes get to finish at shutdown. One that does not is picked up at the next start.
const DRAIN: Duration = Duration::from_secs(3);

type Passed = Result<Option<Duration>, Error>;

#[derive(Default)]
struct Schedule {
    due: BTreeMap<PageId, Due>,
    passes: JoinSet<Passed>,
    running: HashMap<task::Id, (PageId, Instant)>,
    /// Failures in a row: of a page, or of routing.
    failures: BTreeMap<Option<PageId>, usize>,
    /// The revision of the last signal routed.
    routed: i64,
    /// The edit after which every page last got a pass.
    edits: Option<i64>,
}

struct Due {
    at: Instant,
    gathering_since: Option<Instant>,
}

impl Responder {
    /// Keeps every page true to its signals until `shutdown`. It outlasts any failure of the
    /// platform or the store.
    pub async fn run(&self, shutdown: CancellationToken) {
        let mut changes = self.store.changes();
        let mut schedule = Schedule::default();
        let (mut has_news, mut may_route_at) = (true, Instant::now());
        loop {
            let now = Instant::now();
            if has_news && may_route_at <= now {
                let edits = changes.borrow_and_update().edits;
                self.status.note_work(schedule.oldest_pass().or(Some(now)));
                let routing = shutdown.run_until_cancelled(schedule.route(self, edits));
                let Some(routed) = routing.await else { break };
                let retry = schedule.note(None, routed.err().map(|it| it.to_string()));
                (has_news, may_route_at) = (retry.is_some(), now + retry.unwrap_or(ROUTE_EVERY));
            }
            let wake_at =
                schedule.start_due(self).into_iter().chain(has_news.then_some(may_route_at));
            let wake_at = wake_at.min();
            self.status.is_failing.store(!schedule.failures.is_empty(), Ordering::Relaxed);
            self.status.note_work(schedule.oldest_pass());
            tokio::select! {
                biased;
                () = shutdown.cancelled() => break,
                Some(joined) = schedule.passes.join_next_with_id() => schedule.finish(joined),
                Ok(()) = changes.changed(), if !has_news => has_news = true,
                () = sleep_until(wake_at.unwrap_or(now)), if wake_at.is_some() => {}
            }
        }
        if timeout(DRAIN, schedule.passes.join_all()).await.is_err() {
            tracing::info!("leaving unfinished work for the next start");
        }
    }
}

impl Schedule {
    /// Makes due the pages that show a monitor with a new signal, and after an edit every page.
    async fn route(&mut self, responder: &Responder, edits: i64) -> Result<(), Error> {
        let Responder { key, store, clock, platform, settings, .. } = responder;
        let arrivals = store.read().await?.arrivals(key, self.routed).await?;
        let is_for_all = self.edits != Some(edits) && !settings.answers_only;
        if arrivals.is_empty() && !is_for_all {
            return Ok(());
        }
        let placements = platform.placements().await?;
        let now = Instant::now();
        if is_for_all {
            let known = store.read().await?.pages_with_ledgers(key).await?;
            let pages: BTreeSet<_> =
                placements.iter().map(|(page, _)| *page).chain(known).collect();
            let gap = BETWEEN_PAGES.min(LONGEST_GATHER / pages.len().max(1) as u32);
            let gap = self.edits.map_or(Duration::ZERO, |_| gap);
            for (turn, page) in (0..).zip(pages) {
                self.no_later_than(page, now + gap * turn);
            }
        }
        let pages: HashMap<MonitorId, _> =
            placements.into_iter().map(|(page, monitor)| (monitor, page)).into_group_map();
        for arrival in arrivals {
            self.routed = arrival.revision;
            let Some(pages) = pages.get(&arrival.monitor_id) else {
                if settings.dry_run && !is_for_all {
                    tracing::info!(monitor = %arrival.monitor_id, "no page shows this monitor");
                }
                continue;
            };
            let quiet_at = now + GATHER.saturating_sub(clock.now().since(arrival.received_at));
            for page in pages {
                let since = self.due.get(page).and_then(|due| due.gathering_since).unwrap_or(now);
                let at = quiet_at.min(since + LONGEST_GATHER);
                self.due.insert(*page, Due { at, gathering_since: Some(since) });
            }
        }
        self.edits = Some(edits);
        Ok(())
    }

    /// A page that is gathering signals keeps its time, which is never far off.
    fn no_later_than(&mut self, page: PageId, at: Instant) {
        let due = self.due.entry(page).or_insert(Due { at, gathering_since: None });
        if due.gathering_since.is_none() {
            due.at = due.at.min(at);
        }
    }

    /// Returns when the next page that could start is due.
    fn start_due(&mut self, responder: &Responder) -> Option<Instant> {
        let now = Instant::now();
        let busy: BTreeSet<_> = self.running.values().map(|(page, _)| *page).collect();
        let idle = self.due.iter().filter(|(page, _)| !busy.contains(page));
        for (at, page) in idle.map(|(page, due)| (due.at, *page)).sorted() {
            if self.running.len() >= PAGES_AT_ONCE {
                return None;
            } else if at > now {
                return Some(at);
            }
            let has_gathered =
                self.due.remove(&page).is_some_and(|it| it.gathering_since.is_some());
            let responder = responder.clone();
            let pass =
                self.passes.spawn(async move { reconcile(&responder, page, has_gathered).await });
            self.running.insert(pass.id(), (page, now));
        }
        None
    }

    fn oldest_pass(&self) -> Option<Instant> {
        self.running.values().map(|(_, started)| *started).min()
    }

    fn finish(&mut self, joined: Result<(task::Id, Passed), JoinError>) {
        let (task, passed) = match joined {
            // The other process does the work; this one only sees that it gets done.
            Ok((task, Err(Error::Contended))) => (task, Ok(Some(GATHER))),
            Ok((task, passed)) => (task, passed.map_err(|error| error.to_string())),
            Err(panic) => (panic.id(), Err(panic.to_string())),
        };
        let Some((page, started)) = self.running.remove(&task) else { return };
        let retry = self.note(Some(page), passed.clone().err());
        let asked = passed.ok().flatten().map(|wait| Instant::now() + wait);
        if let Some(at) = retry.map(|wait| started + wait).or(asked) {
            self.no_later_than(page, at);
        }
    }

    /// Notes how a try went, and returns how soon to try again if it failed.
    fn note(&mut self, page: Option<PageId>, error: Option<String>) -> Option<Duration> {
        let Some(error) = error else {
            self.failures.remove(&page);
            return None;
        };
        let failures = self.failures.entry(page).or_default();
        let seconds = RETRIES[(*failures).min(RETRIES.len() - 1)];
        *failures += 1;
        tracing::warn!(page = page.map(i64::from), error, seconds, "could not respond; will retry");
        Some(Duration::from_secs(seconds))
    }
}
