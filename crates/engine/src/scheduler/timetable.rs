//! When each job is next due. A job has one check at a time, and keeps its place in its interval.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use belfry_domain::id::MonitorId;
use tokio::time::Instant;

use super::Job;

/// New jobs are placed this far apart, going round their interval when there are many.
const SPACING: Duration = Duration::from_millis(25);
/// Hurrying never brings a job's checks closer together than this.
const SHORTEST_GAP: Duration = Duration::from_secs(1);

/// Jobs whose last check ran out of time queue apart, so that they cannot crowd out the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Prompt,
    Stuck,
}

pub struct Timetable {
    slots: HashMap<MonitorId, Box<Slot>>,
    lanes: [BTreeSet<(Instant, MonitorId)>; 2],
    next_free: Instant,
    last_ticket: u64,
}

struct Slot {
    job: Job,
    /// The next regular check.
    turn: Instant,
    /// The next check of any kind. While one runs, it holds for the one after.
    due: Instant,
    started: Option<Instant>,
    /// The ticket of the check that is running.
    running: Option<u64>,
    lane: Lane,
    is_at_fault: bool,
}

/// A check to start now.
pub struct Start {
    pub job: Job,
    pub ticket: u64,
    /// Its last failure was shown to be its own, so another needs no inquiry.
    pub is_at_fault: bool,
}

impl Timetable {
    pub fn new(now: Instant) -> Self {
        Self { slots: HashMap::new(), lanes: <_>::default(), next_free: now, last_ticket: 0 }
    }

    pub fn put(&mut self, job: Job, now: Instant) {
        self.remove(job.id);
        let ahead = self.next_free.saturating_duration_since(now);
        self.next_free = now + ahead + SPACING;
        let turn = now + remainder(ahead, job.interval);
        self.lanes[Lane::Prompt as usize].insert((turn, job.id));
        let (started, running, is_at_fault) = <_>::default();
        let slot = Slot { job, turn, due: turn, started, running, lane: Lane::Prompt, is_at_fault };
        self.slots.insert(slot.job.id, slot.into());
    }

    pub fn remove(&mut self, id: MonitorId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.lanes[slot.lane as usize].remove(&(slot.due, id));
        }
    }

    pub fn hurry(&mut self, id: MonitorId, now: Instant) {
        self.move_due(id, |slot| {
            let soonest = slot.started.map_or(now, |started| now.max(started + SHORTEST_GAP));
            if slot.due <= soonest + SHORTEST_GAP { slot.due } else { soonest }
        });
    }

    pub fn retry(&mut self, id: MonitorId, after: Duration, now: Instant) {
        self.move_due(id, |slot| slot.started.map_or(now, |started| now.max(started + after)));
    }

    fn move_due(&mut self, id: MonitorId, to: impl FnOnce(&Slot) -> Instant) {
        let Some(slot) = self.slots.get_mut(&id) else { return };
        let lane = &mut self.lanes[slot.lane as usize];
        let was_waiting = lane.remove(&(slot.due, id));
        slot.due = to(slot);
        if was_waiting {
            lane.insert((slot.due, id));
        }
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.lanes.iter().filter_map(BTreeSet::first).map(|(due, _)| *due).min()
    }

    /// The job that has waited longest in `lane`, if it is due, and for how long.
    pub fn first_due(&self, lane: Lane, now: Instant) -> Option<(&Job, Duration)> {
        let (due, id) = self.lanes[lane as usize].first()?;
        Some((&self.slots[id].job, now.checked_duration_since(*due)?))
    }

    /// Starts the job that has waited longest in `lane`.
    pub fn start(&mut self, lane: Lane, now: Instant) -> Option<Start> {
        let (_, id) = self.lanes[lane as usize].pop_first()?;
        let slot = self.slots.get_mut(&id)?;
        // Turns that were missed are not made up for.
        if let Some(past) = now.checked_duration_since(slot.turn) {
            slot.turn = now + slot.job.interval - remainder(past, slot.job.interval);
        }
        self.last_ticket += 1;
        (slot.due, slot.started, slot.running) = (slot.turn, Some(now), Some(self.last_ticket));
        let (job, is_at_fault) = (slot.job.clone(), slot.is_at_fault);
        Some(Start { job, ticket: self.last_ticket, is_at_fault })
    }

    /// Returns the job, unless it was replaced or removed while its check ran.
    pub fn finish(
        &mut self,
        id: MonitorId,
        ticket: u64,
        (lane, is_at_fault): (Lane, bool),
        now: Instant,
    ) -> Option<&Job> {
        let slot = self.slots.get_mut(&id).filter(|slot| slot.running == Some(ticket))?;
        (slot.running, slot.lane, slot.is_at_fault) = (None, lane, is_at_fault);
        slot.due = slot.due.max(now);
        self.lanes[lane as usize].insert((slot.due, id));
        Some(&slot.job)
    }
}

fn remainder(span: Duration, interval: Duration) -> Duration {
    Duration::from_nanos_u128(span.as_nanos() % interval.as_nanos())
}
