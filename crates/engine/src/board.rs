//! What the loops share with operations. None of it is needed after a restart.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::Time;
use belfry_domain::history::Entry;
use belfry_domain::id::MonitorId;
use belfry_ops::Runtime;
use belfry_ops::runtime::{Latest, LatestByLocation, Throughput, Vitals};
use belfry_store::Store;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::bookmark::Remaining;
use crate::pushes::Unstored;
use crate::scheduler::Round;
use crate::supervisor::Loops;
use crate::upkeep::ClockRecord;

/// Reports are safe once stored, so a caller is not kept waiting for a busy or absent engine.
const LONGEST_WAIT_FOR_REPORTS: Duration = Duration::from_secs(2);
/// How often to look whether another node has taken them.
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// How long connections that have been waiting get to come in, once they can.
const CATCHING_UP: Duration = Duration::from_secs(5);
const SHORTAGE_REMEMBERED: Duration = Duration::from_secs(8);

pub struct Board {
    store: Store,
    started_at: Time,
    pub loops: Loops,
    pub reports_waiting: Notify,
    pub reports_taken: Notify,
    pub stopped: CancellationToken,
    pub pushes: Unstored,
    /// When no connection could last be accepted.
    deaf_at: Mutex<Option<Instant>>,
    clock_record: Mutex<ClockRecord>,
    live: Mutex<Live>,
}

#[derive(Default)]
pub struct Live {
    /// This node holds the recorder's lease.
    pub is_recording: bool,
    pub throughput: Throughput,
    pub unsaved: Vec<(MonitorId, Entry)>,
    pub latest: HashMap<MonitorId, Latest>,
    pub by_location: LatestByLocation,
}

impl Live {
    pub fn note(&mut self, id: MonitorId, entry: &Entry, latest: Latest) {
        self.by_location.note(id, entry);
        self.latest.insert(id, latest);
    }

    pub fn keep_only(&mut self, remaining: &Remaining) {
        self.latest.retain(|id, _| remaining.has(*id));
        self.by_location.0.retain(|id, _| remaining.has(*id));
    }
}

impl Board {
    pub fn new(store: Store, started_at: Time) -> Self {
        let (loops, reports_waiting, reports_taken, stopped, live) = <_>::default();
        let (pushes, deaf_at, clock_record) = <_>::default();
        Self {
            store,
            started_at,
            loops,
            reports_waiting,
            reports_taken,
            stopped,
            pushes,
            deaf_at,
            clock_record,
            live,
        }
    }

    pub fn live(&self) -> MutexGuard<'_, Live> {
        locked(&self.live)
    }

    pub fn clock_record(&self) -> MutexGuard<'_, ClockRecord> {
        locked(&self.clock_record)
    }

    pub fn note_deafness(&self) {
        *locked(&self.deaf_at) = Some(Instant::now());
    }

    /// For long enough that a recorder which the shortage ended has been started again.
    pub fn was_short_of_descriptors(&self) -> bool {
        locked(&self.deaf_at).is_some_and(|at| at.elapsed() < SHORTAGE_REMEMBERED)
    }

    /// The time up to which every push is in the inbox, so that silence may be judged. None just
    /// after a failure, when pushes may be waiting to be accepted, or on another node.
    pub fn heard_until(&self, now: Time) -> Option<Time> {
        let was_deaf = locked(&self.deaf_at).is_some_and(|at| at.elapsed() < CATCHING_UP)
            || self.loops.has_failed_lately("check");
        (!was_deaf).then(|| self.pushes.earliest().map_or(now, |at| at.min(now)))
    }

    pub fn count(&self, Round { finished, delays, running, .. }: &Round) {
        self.live().throughput.add(delays, finished.iter().map(|it| it.check.outcome), *running);
    }

    async fn until_reports_are_taken(&self) -> belfry_store::Result<()> {
        let mut last_of_ours = None;
        loop {
            let taken = self.reports_taken.notified();
            match self.store.read().await?.waiting_reports().await? {
                Some((oldest, newest)) if oldest <= *last_of_ours.get_or_insert(newest) => {}
                _ => return Ok(()),
            }
            self.reports_waiting.notify_one();
            timeout(LOOK_AGAIN, taken).await.unwrap_or_default();
        }
    }
}

#[async_trait]
impl Runtime for Board {
    async fn take_reports(&self) {
        if let Ok(Err(error)) =
            timeout(LONGEST_WAIT_FOR_REPORTS, self.until_reports_are_taken()).await
        {
            tracing::warn!(%error, "could not see whether reports were taken");
        }
    }

    async fn stopped(&self) {
        self.stopped.cancelled().await;
    }

    fn hear_push(&self, token: [u8; 32], at: Time) {
        self.pushes.hear(token, at);
    }

    fn forget_push(&self, token: [u8; 32]) {
        self.pushes.forget(token);
    }

    fn unsaved_checks(&self, monitor: MonitorId) -> Vec<Entry> {
        let live = self.live();
        live.unsaved.iter().filter(|(id, _)| *id == monitor).map(|(_, it)| it.clone()).collect()
    }

    fn latest(&self) -> HashMap<MonitorId, Latest> {
        self.live().latest.clone()
    }

    fn response_ms(&self, monitor: MonitorId) -> Option<u32> {
        self.live().latest.get(&monitor)?.response_ms
    }

    fn latest_by_location(&self) -> LatestByLocation {
        self.live().by_location.clone()
    }

    fn vitals(&self) -> Vitals {
        let live = self.live();
        Vitals {
            started_at: Some(self.started_at),
            is_recording: live.is_recording,
            loops: self.loops.health(),
            fault: self.loops.fault().map(|(fault, _)| fault),
            throughput: live.throughput.clone(),
        }
    }
}

/// A panic elsewhere leaves nothing here half written.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
