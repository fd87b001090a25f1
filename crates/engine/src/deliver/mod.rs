//! Turning news into alerts, and sending them.
//!
//! [`enqueue`] commits alerts with the change that causes them. [`run`] reads what is due and does
//! it, each lane in a task of its own, so no channel ever waits for another. Every node does, and a
//! lane's lease keeps its messages in order.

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
use tokio_util::sync::CancellationToken;

use self::dispatcher::Dispatcher;
pub use self::review::enqueue;
use crate::{Failure, Pulse};

/// Longer than any attempt. The leases of a node that has died end sooner, with its eviction.
const LEASE_TIME: Duration = Duration::from_secs(45);
/// The longest that a loop goes without looking at the store.
const TICK: Duration = Duration::from_secs(1);

/// Runs on every node until `stop`.
pub async fn run(ops: Ops, stop: CancellationToken, pulse: Pulse) -> Result<(), Failure> {
    let mut dispatcher = Dispatcher::new(&ops);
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
