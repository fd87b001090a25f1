//! The one scheduler. It has a thread to itself, so that neither requests nor the database can
//! make a check late or seem slow.
//!
//! It wakes at most once a tick, starts all that is due, and hands over all that has finished:
//! waking for each check would cost more than the check.

mod roster;
mod runner;
#[cfg(test)]
mod tests;
mod timetable;
mod witnesses;

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use belfry_checks::{Checker, Mode, Settings};
use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Rules;
pub use belfry_domain::relay::Finished;
use belfry_domain::relay::Nudge;
use belfry_domain::status::Trouble;
use belfry_domain::{Check, Time};
use belfry_net::{Clock, Network};
use futures_util::FutureExt;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

pub use self::roster::Roster;
use self::runner::Runner;

/// Left for the database, the web server and alerts.
const RESERVED_DESCRIPTORS: u64 = 128;
/// Bounds memory and local ports when the descriptor limit does not.
const MOST_AT_ONCE: u64 = 25_000;

#[derive(Clone)]
pub struct Job {
    pub id: MonitorId,
    /// Tells this job's checks from those of the monitor's earlier settings.
    pub revision: i64,
    pub settings: Settings,
    pub interval: Duration,
    pub timeout: Duration,
    pub degraded_after: Option<Duration>,
}

impl Job {
    /// None for a monitor that is not polled.
    pub fn new(id: MonitorId, revision: i64, rules: &Rules, settings: &Settings) -> Option<Self> {
        matches!(settings.mode(), Mode::Polled).then(|| Self {
            id,
            revision,
            settings: settings.clone(),
            interval: rules.interval(),
            timeout: rules.timeout(),
            degraded_after: rules.degraded_after_ms.map(|it| Duration::from_millis(it.into())),
        })
    }
}

pub enum Order {
    /// Adds or replaces a job. `reached_at` is where its target answers, if it is thought to.
    Put {
        job: Job,
        reached_at: Option<IpAddr>,
    },
    Remove(MonitorId),
    /// One check as soon as may be, besides the regular ones.
    Hurry(MonitorId),
    /// The next check, this long after the last one started.
    Retry(MonitorId, Duration),
    /// What answers whenever Belfry's own link works.
    Canary(Option<Settings>),
}

impl Order {
    /// What it asks of a scheduler elsewhere, which learns of its jobs by itself.
    pub fn nudge(&self) -> Option<Nudge> {
        match *self {
            Self::Hurry(id) => Some(Nudge::Hurry(id)),
            Self::Retry(id, after) => Some(Nudge::Retry(id, after)),
            Self::Put { .. } | Self::Remove(_) | Self::Canary(_) => None,
        }
    }
}

impl From<Nudge> for Order {
    fn from(nudge: Nudge) -> Self {
        match nudge {
            Nudge::Hurry(id) => Self::Hurry(id),
            Nudge::Retry(id, after) => Self::Retry(id, after),
        }
    }
}

/// What happened since the last one. An empty one comes each second, as a sign of life.
#[derive(Default)]
pub struct Round {
    pub finished: Vec<Finished>,
    /// How long after it was due each check started.
    pub delays: Vec<Duration>,
    pub running: usize,
    /// What has been making checks late for a while.
    pub strain: Option<Trouble>,
}

/// Runs one check.
trait Look: Clone + Send + Sync + 'static {
    fn look(
        &self,
        settings: &Settings,
        timeout: Duration,
        now: Time,
    ) -> impl Future<Output = Check> + Send;
}

/// A check that panics has seen nothing, and harms nothing else.
async fn look_safely(
    looker: &impl Look,
    settings: &Settings,
    timeout: Duration,
    now: Time,
) -> Check {
    let looking = AssertUnwindSafe(looker.look(settings, timeout, now)).catch_unwind();
    looking.await.unwrap_or_else(|_| {
        Check::new(now, Outcome::Blind(Blindness::Fault), "The check broke; see the log")
    })
}

impl Look for Checker {
    fn look(
        &self,
        settings: &Settings,
        timeout: Duration,
        now: Time,
    ) -> impl Future<Output = Check> + Send {
        self.run(settings, timeout, now)
    }
}

/// Dropping it ends the thread, with any checks that are running.
pub struct Scheduler {
    pub orders: UnboundedSender<Vec<Order>>,
    pub rounds: UnboundedReceiver<Round>,
}

impl Scheduler {
    pub fn start(network: Network, clock: Clock) -> std::io::Result<Self> {
        let (orders, to_obey) = unbounded_channel();
        let (to_hand_over, rounds) = unbounded_channel();
        std::thread::Builder::new().name("checks".into()).spawn(move || {
            let run = async {
                Runner::new(Checker::new(network), clock, capacity())
                    .run(to_obey, to_hand_over)
                    .await;
            };
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(run),
                Err(error) => tracing::error!(%error, "could not start the scheduler"),
            }
        })?;
        Ok(Self { orders, rounds })
    }

    pub async fn round(&mut self) -> Result<Round, &'static str> {
        self.rounds.recv().await.ok_or("the scheduler has ended")
    }

    pub fn waiting_rounds(&mut self) -> Vec<Round> {
        std::iter::from_fn(|| self.rounds.try_recv().ok()).collect()
    }

    /// A scheduler that has ended is noticed where its rounds are awaited.
    pub fn order(&self, orders: Vec<Order>) {
        if !orders.is_empty() {
            self.orders.send(orders).unwrap_or_default();
        }
    }
}

/// Raises the limit on open files as far as it goes, and says how many checks fit under it. A
/// check holds two sockets while it races address families.
fn capacity() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current != maximum
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })
    {
        tracing::warn!(%error, "could not raise the limit on open files");
    }
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (limit.saturating_sub(RESERVED_DESCRIPTORS) / 2).clamp(4, MOST_AT_ONCE) as usize
}
