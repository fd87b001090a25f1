//! Keeps loops running: one that fails, panics or stalls is started again, and is seen to have been.

mod health;
#[cfg(test)]
mod tests;

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use belfry_ops::Ops;
use futures_util::FutureExt;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

pub use self::health::{Ailment, Loops, Pulse};
use crate::Failure;

/// The pause before each start in a run of failures; the last repeats.
const BACKOFF_MS: [u64; 5] = [100, 500, 1000, 2000, 5000];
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
        let failures = pulse.fail(&error);
        let pause = Duration::from_millis(BACKOFF_MS[failures.min(BACKOFF_MS.len()) - 1]);
        stop.run_until_cancelled(sleep(pause)).await;
    }
}
