//! Turning news into alerts, and sending them.
//!
//! [`enqueue`] commits alerts with the change that causes them. [`run`] reads what is due and does
//! it, each lane in a task of its own, so no channel ever waits for another.

mod courier;
mod dispatcher;
mod heartbeat;
mod plan;
mod review;
mod surroundings;
#[cfg(test)]
mod tests;

use std::time::Duration;

use belfry_ops::Ops;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::dispatcher::Dispatcher;
pub use self::review::enqueue;
use crate::{Failure, Pulse};

/// How soon another node takes over from one that has died.
const LEASE_TIME: Duration = Duration::from_secs(15);
/// The longest that a loop goes without looking at the store.
const TICK: Duration = Duration::from_secs(1);

/// Runs on every node until `stop`. The one that holds the lease does the work.
pub async fn run(ops: Ops, stop: CancellationToken, pulse: Pulse) -> Result<(), Failure> {
    let mut dispatcher = loop {
        pulse.beat();
        if let Some(dispatcher) = Dispatcher::claim(&ops).await? {
            break dispatcher;
        }
        if stop.run_until_cancelled(sleep(TICK)).await.is_none() {
            return Ok(());
        }
    };
    let dispatch = async {
        loop {
            pulse.beat();
            dispatcher.turn().await?;
            dispatcher.rest().await?;
        }
    };
    tokio::select! {
        failed = dispatch => return failed,
        failed = heartbeat::run(&ops) => return Ok(failed?),
        () = stop.cancelled() => {}
    }
    Ok(dispatcher.finish().await?)
}
