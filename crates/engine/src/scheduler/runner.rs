//! The scheduler's loop. It never blames a target for Belfry's own want of sockets or CPU.

use std::time::Duration;

use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::id::MonitorId;
use belfry_domain::status::Trouble;
use belfry_domain::{Cause, Check};
use belfry_net::Clock;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::timetable::{Lane, Start, Timetable};
use super::witnesses::{Blame, Witnesses};
use super::{Finished, Job, Look, Order, Round, look_safely};

const TICK: Duration = Duration::from_millis(50);
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);
/// Keeps a backlog from being started as one herd.
const MOST_IN_A_TICK: usize = 500;
/// A tick that ends this late is counted as time in which no check could be served.
const TOLERATED_LAG: Duration = Duration::from_millis(100);
/// Checks that start this late, for this long, are trouble to tell of.
const LATE: Duration = Duration::from_secs(1);
const LASTING: Duration = Duration::from_secs(10);

pub struct Runner<L> {
    looker: L,
    clock: Clock,
    capacity: usize,
    timetable: Timetable,
    witnesses: Witnesses<L>,
    running: JoinSet<Ran>,
    running_stuck: usize,
    /// All the time so far in which this thread could not keep up.
    lag: Duration,
    late_since: Option<Instant>,
    round: Round,
}

struct Ran {
    id: MonitorId,
    ticket: u64,
    lane: Lane,
    lag_before: Duration,
    ran_out_of_time: bool,
    check: Check,
    blame: Option<Blame>,
}

impl<L: Look> Runner<L> {
    /// At most `capacity` checks run at once.
    pub fn new(looker: L, clock: Clock, capacity: usize) -> Self {
        Self {
            witnesses: Witnesses::new(looker.clone(), clock.clone()),
            looker,
            clock,
            capacity,
            timetable: Timetable::new(Instant::now()),
            running: JoinSet::new(),
            running_stuck: 0,
            lag: Duration::ZERO,
            late_since: None,
            round: Round::default(),
        }
    }

    /// Until either channel closes.
    pub async fn run(
        mut self,
        mut orders: UnboundedReceiver<Vec<Order>>,
        rounds: UnboundedSender<Round>,
    ) {
        let mut tick = Instant::now();
        let mut handed_over = tick;
        loop {
            // A new task runs after all that are ready, so this waits for the thread to catch up.
            tokio::spawn(async {}).await.unwrap_or_default();
            let now = Instant::now();
            self.lag += Some(now - tick).filter(|lag| *lag > TOLERATED_LAG).unwrap_or_default();

            while let Ok(orders) = orders.try_recv() {
                self.obey(orders);
            }
            while let Some(Ok(ran)) = self.running.try_join_next() {
                self.finish(ran, now);
            }
            self.start_due(now);
            if !self.round.finished.is_empty() || now >= handed_over + SIGN_OF_LIFE {
                handed_over = now;
                self.round.running = self.running.len();
                if rounds.send(std::mem::take(&mut self.round)).is_err() {
                    return;
                }
            }

            tick = if now < tick + TICK { tick + TICK } else { now + TICK };
            if self.running.is_empty() {
                let wake = self
                    .timetable
                    .next_due()
                    .into_iter()
                    .fold(handed_over + SIGN_OF_LIFE, Ord::min);
                match timeout_at(wake, orders.recv()).await {
                    Ok(Some(orders)) => self.obey(orders),
                    Ok(None) => return,
                    Err(_) => {}
                }
                tick = tick.max(Instant::now());
            }
            sleep_until(tick).await;
        }
    }

    fn obey(&mut self, orders: Vec<Order>) {
        let now = Instant::now();
        for order in orders {
            match order {
                Order::Put { job, reached_at } => {
                    self.witnesses.dismiss(job.id);
                    self.witnesses.enrol(&job, reached_at);
                    self.timetable.put(job, now);
                }
                Order::Remove(id) => {
                    self.witnesses.dismiss(id);
                    self.timetable.remove(id);
                }
                Order::Hurry(id) => self.timetable.hurry(id, now),
                Order::Retry(id, after) => self.timetable.retry(id, after, now),
                Order::Canary(canary) => self.witnesses.name_canary(canary),
            }
        }
    }

    fn start_due(&mut self, now: Instant) {
        let mut worst_delay = Duration::ZERO;
        let mut is_short = false;
        for lane in [Lane::Prompt, Lane::Stuck] {
            for _ in 0..MOST_IN_A_TICK {
                let Some((job, delay)) = self.timetable.first_due(lane, now) else { break };
                worst_delay = worst_delay.max(delay);
                let has_room = self.running.len() < self.capacity
                    && (lane == Lane::Prompt || self.running_stuck < self.capacity * 3 / 4);
                is_short |= !has_room;
                if !has_room && delay < job.interval {
                    break;
                }
                let Some(start) = self.timetable.start(lane, now) else { break };
                self.round.delays.push(delay);
                if has_room { self.launch(start, lane) } else { self.give_up(start, lane, now) }
            }
        }
        if worst_delay >= LATE {
            let is_lasting = now >= *self.late_since.get_or_insert(now) + LASTING;
            let strain = if is_short { Trouble::Sockets } else { Trouble::Overloaded };
            self.round.strain = is_lasting.then_some(strain);
        } else if !worst_delay.is_zero() || self.running.is_empty() {
            self.late_since = None;
        }
    }

    fn launch(&mut self, Start { job, ticket, is_at_fault }: Start, lane: Lane) {
        let (looker, clock, witnesses) =
            (self.looker.clone(), self.clock.clone(), self.witnesses.clone());
        let lag_before = self.lag;
        self.running_stuck += usize::from(lane == Lane::Stuck);
        self.running.spawn(async move {
            let (started, at) = (Instant::now(), clock.now());
            let check = look_safely(&looker, &job.settings, job.timeout, at).await;
            let ran_out_of_time =
                check.outcome != Outcome::Passed && started.elapsed() + TICK >= job.timeout;
            let blame = match check.outcome {
                Outcome::Failed(_) if is_at_fault => Some(Blame::Target),
                Outcome::Failed(_) => Some(Box::pin(witnesses.blame(&check, started)).await),
                Outcome::Passed | Outcome::Blind(_) => None,
            };
            Ran { id: job.id, ticket, lane, lag_before, ran_out_of_time, check, blame }
        });
    }

    /// A check that has waited a whole interval for a socket is recorded as not made.
    fn give_up(&mut self, Start { job, ticket, is_at_fault }: Start, lane: Lane, now: Instant) {
        self.timetable.finish(job.id, ticket, (lane, is_at_fault), now);
        let message = format!("Belfry has sockets for only {} checks at once", self.capacity);
        let check = Check::new(self.clock.now(), Outcome::Blind(Blindness::Sockets), message);
        self.round.finished.push(Finished {
            id: job.id,
            revision: job.revision,
            check,
            doubted: false,
        });
    }

    fn finish(
        &mut self,
        Ran { id, ticket, lane, lag_before, ran_out_of_time, mut check, blame }: Ran,
        now: Instant,
    ) {
        self.running_stuck -= usize::from(lane == Lane::Stuck);
        let lane = if ran_out_of_time { Lane::Stuck } else { Lane::Prompt };
        let is_at_fault = blame == Some(Blame::Target);
        let Some(job) = self.timetable.finish(id, ticket, (lane, is_at_fault), now) else { return };
        match blame {
            Some(Blame::Target) => self.witnesses.dismiss(id),
            Some(Blame::Link) => {
                excuse(&mut check, Blindness::Link, "The canary does not answer either")
            }
            None if check.outcome == Outcome::Passed => {
                self.witnesses.enrol(job, check.seen.address)
            }
            Some(Blame::Doubtful) | None => {}
        }
        if was_timed_unfairly(&check, ran_out_of_time, job, self.lag - lag_before) {
            excuse(&mut check, Blindness::Overloaded, "Belfry was too busy to time this check");
        }
        let doubted = blame == Some(Blame::Doubtful);
        self.round.finished.push(Finished { id, revision: job.revision, check, doubted });
    }
}

/// Whether `lag`, while the check ran, may be all that made it slow or late.
fn was_timed_unfairly(check: &Check, ran_out_of_time: bool, job: &Job, lag: Duration) -> bool {
    let took = Duration::from_millis(check.timing.total().into());
    match check.outcome {
        Outcome::Passed => {
            job.degraded_after.is_some_and(|limit| took > limit && took <= limit + lag)
        }
        Outcome::Failed(Cause::Slow) => lag > took / 4,

        _ => ran_out_of_time && lag > job.timeout / 2,
    }
}

fn excuse(check: &mut Check, blindness: Blindness, message: &str) {
    (check.outcome, check.message, check.detail) =
        (Outcome::Blind(blindness), message.into(), None);
}
