//! The outgoing heartbeat. It stops when Belfry could no longer alert, not only when it has died.

use std::time::Duration;

use belfry_notify::Sender;
use belfry_ops::Ops;
use belfry_ops::settings::Settings;
use belfry_store::Result;
use tokio::time::{Instant, sleep};

use super::TICK;

/// Returns only if the store fails.
pub(super) async fn run(ops: &Ops) -> Result<()> {
    let sender = Sender::new(ops.network.clone(), ops.clock.clone());
    let mut beat_at: Option<Instant> = None;
    loop {
        sleep(TICK).await;
        let settings = Settings::load(&mut ops.store.read().await?).await?;
        let Some(url) = settings.heartbeat_url else { continue };
        let period = Duration::from_secs(settings.heartbeat_seconds.into());
        if beat_at.is_none_or(|at| at.elapsed() >= period) && is_well(ops).await? {
            beat_at = Some(Instant::now());
            if let Err(error) = sender.heartbeat(&url).await {
                tracing::warn!(%error, "the outgoing heartbeat failed");
            }
        }
    }
}

/// The recorder may be on another node.
async fn is_well(ops: &Ops) -> Result<bool> {
    let is_recorded = ops.store.read().await?.absent_since(ops.clock.now()).await?.is_none();
    Ok(is_recorded && ops.runtime.vitals().loops.iter().all(|it| it.is_healthy))
}
