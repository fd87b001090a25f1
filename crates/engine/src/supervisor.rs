//! Keeps loops running: one that fails, panics or stalls is started again, and is seen to have been.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use belfry_ops::Ops;
use belfry_ops::runtime::LoopHealth;
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::Failure;

/// A loop that has beaten before is unhealthy when it has not for this long, unless it says otherwise.
const SILENCE: Duration = Duration::from_secs(35);
/// After this long it is started again.
const STALL: Duration = Duration::from_secs(45);
/// The pause before each start in a run of failures; the last repeats.
const BACKOFF_MS: [u64; 5] = [100, 500, 1000, 2000, 5000];
/// A loop is unhealthy after this many failures in a run.
const FAILURES_OF_A_SICK_LOOP: usize = 3;
/// A run of failures is over when the loop has gone this long without one.
const RECOVERY: Duration = Duration::from_secs(15);
/// How long a loop has to finish its work once it is asked to stop.
const GRACE: Duration = Duration::from_secs(8);

pub struct Supervisor {
    pub ops: Ops,
    pub loops: Loops,
    pub stop: CancellationToken,
}

impl Supervisor {
    /// The loop runs wherever the returned future does.
    pub fn keep<F, S>(&self, name: &'static str, start: S) -> impl Future<Output = ()> + use<F, S>
    where
        F: Future<Output = Result<(), Failure>>,
        S: Fn(Ops, CancellationToken, Pulse) -> F,
    {
        let (ops, stop) = (self.ops.clone(), self.stop.clone());
        keep(self.loops.pulse(name), stop.clone(), move |pulse| {
            start(ops.clone(), stop.clone(), pulse)
        })
    }
}

async fn keep<F>(pulse: Pulse, stop: CancellationToken, start: impl Fn(Pulse) -> F)
where
    F: Future<Output = Result<(), Failure>>,
{
    let name = pulse.name;
    while !stop.is_cancelled() {
        let ending = tokio::select! {
            ending = AssertUnwindSafe(Box::pin(start(pulse.clone()))).catch_unwind() => {
                ending.unwrap_or_else(|_| Err("it panicked".into()))
            }
            () = pulse.stalls() => Err("it stalled".into()),
            () = stop.cancelled().then(|()| sleep(GRACE)) => Err("it did not stop".into()),
        };
        if ending.is_ok() && stop.is_cancelled() {
            return;
        }
        let error = ending.err().unwrap_or_else(|| "it ended by itself".into());
        tracing::error!(%error, "the {name} loop failed");
        let failures = pulse.fail();
        let pause = Duration::from_millis(BACKOFF_MS[failures.min(BACKOFF_MS.len()) - 1]);
        stop.run_until_cancelled(sleep(pause)).await;
    }
}

/// How each loop fares.
#[derive(Clone, Default)]
pub struct Loops(Arc<Mutex<BTreeMap<&'static str, Vitality>>>);

#[derive(Default)]
struct Vitality {
    /// With how soon it promised the next.
    beat: Option<(Instant, Duration)>,
    failed_at: Option<Instant>,
    failures_in_a_run: usize,
    restarts: u64,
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

    fn recent_failures(&self) -> usize {
        self.failed_at.filter(|at| at.elapsed() < RECOVERY).map_or(0, |_| self.failures_in_a_run)
    }
}

impl Loops {
    fn pulse(&self, name: &'static str) -> Pulse {
        self.lock().entry(name).or_default();
        Pulse { name, loops: self.clone() }
    }

    pub fn health(&self) -> Vec<LoopHealth> {
        let health = |(&name, it): (_, &Vitality)| LoopHealth {
            name,
            is_healthy: !it.is_silent() && it.recent_failures() < FAILURES_OF_A_SICK_LOOP,
            restarts: it.restarts,
        };
        self.lock().iter().map(health).collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<&'static str, Vitality>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How a loop shows that it is alive. Once it has beaten, it must beat at least every 30 seconds.
#[derive(Clone)]
pub struct Pulse {
    name: &'static str,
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

    async fn stalls(&self) {
        while !self.with(|it| it.has_stalled()) {
            sleep(STALL / 9).await;
        }
    }

    /// Returns how many failures the present run has.
    fn fail(&self) -> usize {
        self.with(|it| {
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    /// Supervises a loop whose first starts go as `mishaps` say, and whose later ones work. Returns
    /// its health and restarts after each of `waits`.
    async fn health_after(mishaps: &'static [&str], waits: &[u64]) -> Vec<(bool, u64)> {
        let (loops, stop) = (Loops::default(), CancellationToken::new());
        let starts = AtomicUsize::new(0);
        let start = |pulse: Pulse| {
            let (mishap, stop) = (mishaps.get(starts.fetch_add(1, Relaxed)), stop.clone());
            async move {
                while !stop.is_cancelled() {
                    pulse.beat();
                    match mishap.copied() {
                        Some("error") => return Err("the disk is full".into()),
                        Some("panic") => panic!("a bug"),
                        Some(_) => std::future::pending().await,
                        None => sleep(Duration::from_secs(1)).await,
                    }
                }
                Ok(())
            }
        };
        let watch = async {
            let mut seen = Vec::new();
            for &seconds in waits {
                sleep(Duration::from_secs(seconds)).await;
                seen.extend(loops.health().iter().map(|it| (it.is_healthy, it.restarts)));
            }
            stop.cancel();
            seen
        };
        tokio::join!(keep(loops.pulse("test"), stop.clone(), start), watch).1
    }

    #[tokio::test(start_paused = true)]
    async fn one_panic_is_survived_without_alarm() {
        assert_eq!(health_after(&["panic"], &[1, 100]).await, [(true, 1), (true, 1)]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_loop_that_keeps_failing_is_unhealthy_until_it_holds() {
        let health = health_after(&["error", "panic", "error"], &[2, 20]).await;
        assert_eq!(health, [(false, 3), (true, 3)]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_stalled_loop_is_unhealthy_and_is_started_again() {
        let health = health_after(&["hang"], &[30, 10, 12]).await;
        assert_eq!(health, [(true, 0), (false, 0), (true, 1)]);
    }
}
