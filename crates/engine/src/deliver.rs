//! Turning news into alerts, and sending them.

use belfry_domain::Time;
use belfry_domain::status::News;
use belfry_ops::Ops;
use belfry_store::Tx;
use tokio_util::sync::CancellationToken;

use crate::{Failure, Pulse};

/// Runs inside the transaction that commits `news`, after its states and events are written.
pub async fn enqueue(_tx: &mut Tx, _news: &News, _now: Time) -> belfry_store::Result<()> {
    Ok(())
}

/// Runs on every node until `stop`.
pub async fn run(_ops: Ops, stop: CancellationToken, _pulse: Pulse) -> Result<(), Failure> {
    stop.cancelled().await;
    Ok(())
}
