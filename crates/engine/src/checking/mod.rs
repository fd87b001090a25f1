//! The recorder: the one writer of every status, on the one node that holds the lease.
//!
//! Each turn it observes (finished checks, reports, edits, the time), lets the [`Fleet`] decide,
//! and commits. If a commit fails the recorder ends, and its successor starts from the store.
//! While none can, a [`StandIn`] checks without recording.
//!
//! Alone on SQLite it has the scheduler. Where nodes [share](crate::sharing) the checks it has none,
//! and theirs arrive through the store, as probes' do.

mod arrivals;
mod commit;
mod edits;
mod fleet;
mod mirror;
mod stand_in;

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::history::SERVER;
use belfry_domain::status::Trouble;
use belfry_ops::Ops;
use belfry_store::Lease;
use belfry_store::states::StoredReport;
use futures_util::future::OptionFuture;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep};
use tokio_util::sync::CancellationToken;

pub use self::edits::{FEW, MONITORS_AT_ONCE};
use self::fleet::Fleet;
use self::mirror::Mirror;
pub use self::stand_in::{Sighting, StandIn};
use crate::board::{Board, Live};
use crate::bookmark::Bookmark;
use crate::clock::ClockWatch;
use crate::scheduler::{Order, Round, Scheduler};
use crate::{Failure, Pulse};

const LEASE: &str = "checks";
const LEASE_LASTS: Duration = Duration::from_secs(9);
const CLAIM_AGAIN: Duration = Duration::from_millis(500);
/// How closely deadlines, windows and other processes' reports are followed.
const GLANCE: Duration = Duration::from_millis(250);
const REPORTS_AT_ONCE: usize = 5000;
/// Belfry is unhealthy when nothing has been recorded for this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

pub async fn run(
    ops: Ops,
    board: Arc<Board>,
    stop: CancellationToken,
    pulse: Pulse,
) -> Result<(), Failure> {
    let mut mirror = Mirror::default();
    while !stop.is_cancelled() {
        let now = ops.clock.now();
        if let Some(lease) = ops.store.claim(LEASE, now, now + LEASE_LASTS).await? {
            drop(mirror);
            return Recorder::new(ops, board, pulse, lease).await?.run(stop).await;
        }
        mirror.follow(&ops.store, &board).await?;
        pulse.beat_again_within(LONGEST_SILENCE);
        stop.run_until_cancelled(sleep(CLAIM_AGAIN)).await;
    }
    Ok(())
}

struct Recorder {
    ops: Ops,
    board: Arc<Board>,
    pulse: Pulse,
    lease: Lease,
    scheduler: Option<Scheduler>,
    fleet: Fleet,
    /// The edit that the fleet has caught up with.
    followed: Option<i64>,
    bookmark: Bookmark,
    maintenance_changes_at: Option<Time>,
    /// Applied, and to be removed from the inbox by the next commit.
    taken_reports: Vec<i64>,
    taken_arrivals: Vec<i64>,
    roll_called_at: Instant,
    /// Every commit renews the lease.
    renewed_at: Instant,
    clock: ClockWatch,
}

impl Recorder {
    async fn new(ops: Ops, board: Arc<Board>, pulse: Pulse, lease: Lease) -> Result<Self, Failure> {
        let mut db = ops.store.read().await?;
        let (troubles, failing) = (db.troubles().await?, db.failing().await?);
        let fleet = Fleet::new(db.last_event_id().await?, troubles, failing, ops.clock.now());
        let start = || Scheduler::start(ops.network.clone(), ops.clock.clone());
        let scheduler = (!ops.store.is_shared()).then(start).transpose()?;
        board.live().is_recording = true;
        let (followed, bookmark, maintenance_changes_at, taken_reports, taken_arrivals) =
            <_>::default();
        Ok(Self {
            ops,
            board,
            pulse,
            lease,
            scheduler,
            fleet,
            followed,
            bookmark,
            maintenance_changes_at,
            taken_reports,
            taken_arrivals,
            roll_called_at: Instant::now(),
            renewed_at: Instant::now(),
            clock: ClockWatch::default(),
        })
    }

    async fn run(mut self, stop: CancellationToken) -> Result<(), Failure> {
        let mut changes = self.ops.store.changes();
        let mut glances = interval(GLANCE);
        glances.set_missed_tick_behavior(MissedTickBehavior::Delay);

        loop {
            let round = tokio::select! {
                () = stop.cancelled() => break,
                Some(round) = OptionFuture::from(self.scheduler.as_mut().map(Scheduler::round)) => {
                    Some(round?)
                }
                _ = changes.changed() => None,
                () = self.board.reports_waiting.notified() => None,
                _ = glances.tick() => None,
            };
            let edits = changes.borrow().edits;
            if round.is_none() {
                self.glance(edits).await?;
            }
            self.take_rounds(round);
            self.settle();
            self.commit_if_due().await?;
        }
        self.take_rounds(None);
        self.settle();
        Ok(self.commit_and_leave().await?)
    }

    /// The inbox is read before deadlines are judged, so a push that is stored is never missed.
    async fn glance(&mut self, edits: i64) -> belfry_store::Result<()> {
        let now = self.ops.clock.now();
        let (jump, heard_until) = (self.clock.look(now), self.board.heard_until(now));
        let reports = self.ops.store.read().await?.reports(REPORTS_AT_ONCE).await?;
        let is_behind = reports.iter().any(|report| !self.fleet.is_active(report.monitor_id));
        if is_behind || self.followed != Some(edits) {
            self.follow_edits().await?;
            // The first commit tells the other nodes, and uptime, that Belfry is watching again.
            self.fleet.backlog.is_urgent |= self.followed.replace(edits).is_none();
        } else if self.maintenance_changes_at.is_some_and(|at| at <= now) {
            self.follow_maintenance().await?;
        }
        self.follow_probes().await?;
        let has_more = self.take_arrivals().await? || reports.len() == REPORTS_AT_ONCE;
        for StoredReport { id, monitor_id, report } in reports {
            if let Some(report) = report.0 {
                self.fleet.take_report(monitor_id, report, self.ops.clock.now());
            }
            self.taken_reports.push(id);
        }
        if self.board.was_short_of_descriptors() {
            self.fleet.troubles.feel(Trouble::Sockets, now);
        }
        if let Some(jump) = jump {
            self.fleet.follow_jump(jump);
        }
        if has_more {
            self.board.reports_waiting.notify_one();
        } else if let Some(until) = heard_until {
            self.fleet.wake(until);
        }
        Ok(())
    }

    /// Takes `first` and all that have come since, so that a backlog is one commit. The pulse
    /// beats here, so that a stalled scheduler shows as a stall of this loop.
    fn take_rounds(&mut self, first: Option<Round>) {
        let Some(scheduler) = &mut self.scheduler else {
            return self.pulse.beat_again_within(LONGEST_SILENCE);
        };
        let now = self.ops.clock.now();
        for round in first.into_iter().chain(scheduler.waiting_rounds()) {
            self.pulse.beat_again_within(LONGEST_SILENCE);
            self.board.count(&round);
            let Round { finished, strain, .. } = round;
            for finished in finished {
                self.fleet.take_finished(SERVER, finished, now);
            }
            if let Some(strain) = strain {
                self.fleet.troubles.feel(strain, now);
            }
        }
    }

    fn settle(&mut self) {
        self.fleet.settle(self.ops.clock.now());
        self.send_orders();
        let mut live = self.board.live();
        for (id, entry, latest) in self.fleet.backlog.checks.drain(..) {
            live.note(id, &entry, latest);
            live.unsaved.push((id, entry));
        }
    }

    fn send_orders(&mut self) {
        let orders = std::mem::take(&mut self.fleet.backlog.orders);
        match &self.scheduler {
            Some(scheduler) => scheduler.order(orders),
            None => {
                let nudges = orders.iter().filter_map(Order::nudge);
                self.fleet.backlog.nudges.extend(nudges.map(|it| (SERVER.to_owned(), it)));
            }
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let mut live = self.board.live();
        *live = Live { throughput: live.throughput.clone(), ..Live::default() };
    }
}
