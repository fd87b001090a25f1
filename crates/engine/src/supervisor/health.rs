//! How each loop fares, judged by its beats and its failures.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use belfry_ops::runtime::LoopHealth;
use belfry_store::Fault;
use tokio::time::{Instant, sleep};

use crate::Failure;
use crate::board::locked;

/// A loop that has beaten before is unhealthy when it has not for this long, unless it says otherwise.
const SILENCE: Duration = Duration::from_secs(35);
/// After this long it is started again.
const STALL: Duration = Duration::from_secs(45);
/// A loop is unhealthy after this many failures in a run.
const FAILURES_OF_A_SICK_LOOP: usize = 3;
/// A run of failures is over when the loop has gone this long without one.
const RECOVERY: Duration = Duration::from_secs(15);
/// A run of failures this long is more than a database's restart, and people are told of it.
const LASTING: Duration = Duration::from_secs(12);

#[derive(Clone, Default)]
pub struct Loops(Arc<Mutex<BTreeMap<&'static str, Vitality>>>);

#[derive(Default)]
struct Vitality {
    /// With how soon it promised the next.
    beat: Option<(Instant, Duration)>,
    failed_at: Option<Instant>,
    failures_in_a_run: usize,
    /// From the first failure of the latest run to its last.
    length_of_the_run: Duration,
    error: String,
    /// The latest, which a stall that it goes on to cause does not replace.
    fault: Option<(Instant, Fault, String)>,
    /// Damage does not heal, though the loop may seldom come across it.
    has_met_damage: bool,
    restarts: u64,
}

/// What has kept loops from their work for a while.
#[derive(Debug, PartialEq)]
pub struct Ailment {
    pub loops: Vec<&'static str>,
    pub cause: String,
}

impl Vitality {
    fn is_silent(&self) -> bool {
        self.beat.is_some_and(|(at, promised)| at.elapsed() >= promised)
    }

    fn has_stalled(&self) -> bool {
        self.beat.is_some_and(|(at, _)| {
            self.failed_at.map_or(at, |failed_at| at.max(failed_at)).elapsed() >= STALL
        })
    }

    fn is_healthy(&self) -> bool {
        !self.is_silent()
            && self.recent_failures() < FAILURES_OF_A_SICK_LOOP
            && !self.has_met_damage
    }

    fn is_ailing(&self) -> bool {
        let keeps_failing =
            self.recent_failures() >= FAILURES_OF_A_SICK_LOOP && self.length_of_the_run >= LASTING;
        keeps_failing
            || self.has_met_damage
            || self.beat.is_some_and(|(at, _)| at.elapsed() >= SILENCE)
    }

    fn recent_failures(&self) -> usize {
        self.failed_at.filter(|at| at.elapsed() < RECOVERY).map_or(0, |_| self.failures_in_a_run)
    }
}

impl Loops {
    pub(super) fn pulse(&self, name: &'static str) -> Pulse {
        self.lock().entry(name).or_default();
        Pulse { name, loops: self.clone() }
    }

    pub fn health(&self) -> Vec<LoopHealth> {
        let health = |(&name, it): (_, &Vitality)| LoopHealth {
            name,
            is_healthy: it.is_healthy(),
            restarts: it.restarts,
        };
        self.lock().iter().map(health).collect()
    }

    pub fn has_failed_lately(&self, name: &str) -> bool {
        self.lock().get(name).is_some_and(|it| it.recent_failures() > 0)
    }

    pub fn has_met_damage(&self, name: &str) -> bool {
        self.lock().get(name).is_some_and(|it| it.has_met_damage)
    }

    /// How the database has lately failed any loop, with the whole message.
    pub fn fault(&self) -> Option<(Fault, String)> {
        let faults = self.lock().values().filter_map(|it| it.fault.clone()).collect::<Vec<_>>();
        let stands =
            |(at, fault, _): &(Instant, _, _)| *fault == Fault::Damaged || at.elapsed() < STALL;
        let latest = faults.into_iter().filter(stands).max_by_key(|it| it.0);
        latest.map(|(_, fault, message)| (fault, message))
    }

    pub fn ailment(&self) -> Option<Ailment> {
        let (fault, loops) = (self.fault(), self.lock());
        let ailing = loops.values().find(|it| it.is_ailing())?;
        let own = if ailing.recent_failures() > 0 { &ailing.error } else { "it stalled" };
        Some(Ailment {
            loops: loops.iter().filter(|(_, it)| !it.is_healthy()).map(|(name, _)| *name).collect(),
            cause: fault.map_or(own.to_owned(), |(_, message)| message),
        })
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<&'static str, Vitality>> {
        locked(&self.0)
    }
}

/// How a loop shows that it is alive. Once it has beaten, it must beat at least every 30 seconds.
#[derive(Clone)]
pub struct Pulse {
    pub(super) name: &'static str,
    loops: Loops,
}

impl Pulse {
    pub fn beat(&self) {
        self.beat_again_within(SILENCE);
    }

    /// For a loop whose silence matters sooner.
    pub fn beat_again_within(&self, promised: Duration) {
        self.with(|it| it.beat = Some((Instant::now(), promised)));
    }

    pub(super) async fn stalls(&self) {
        while !self.with(|it| it.has_stalled()) {
            sleep(STALL / 9).await;
        }
    }

    /// Returns how many failures the present run has.
    pub(super) fn fail(&self, error: &Failure) -> usize {
        let fault = error.downcast_ref().and_then(belfry_store::Error::fault);
        self.with(|it| {
            let earlier = it.failed_at.filter(|_| it.recent_failures() > 0);
            it.length_of_the_run =
                earlier.map_or(Duration::ZERO, |at| it.length_of_the_run + at.elapsed());
            it.error = error.to_string();
            if let Some(fault) = fault.filter(|_| !it.has_met_damage) {
                it.has_met_damage = fault == Fault::Damaged;
                it.fault = Some((Instant::now(), fault, error.to_string()));
            }
            it.failures_in_a_run = it.recent_failures() + 1;
            it.failed_at = Some(Instant::now());
            it.restarts += 1;
            it.failures_in_a_run
        })
    }

    fn with<T>(&self, visit: impl FnOnce(&mut Vitality) -> T) -> T {
        visit(self.loops.lock().entry(self.name).or_default())
    }
}
