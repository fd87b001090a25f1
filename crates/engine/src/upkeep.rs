//! Packing and pruning history, in batches with pauses between them so that checks never wait.

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::time::{DAY, HOUR};
use belfry_ops::Ops;
use belfry_ops::settings::Settings;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::board::Board;
use crate::{Failure, Pulse};

const LOOK_AGAIN: Duration = Duration::from_secs(5);
const BETWEEN_BATCHES: Duration = Duration::from_millis(20);

/// Works once in each hour, on the recorder's node.
pub async fn run(
    ops: Ops,
    board: Arc<Board>,
    stop: CancellationToken,
    pulse: Pulse,
) -> Result<(), Failure> {
    let hourly = async {
        let mut last_done = None;
        loop {
            pulse.beat();
            sleep(LOOK_AGAIN).await;
            let hour = Some(ops.clock.now().floor(HOUR));
            if hour != last_done && board.live().is_recording {
                tidy(&ops, &pulse).await?;
                last_done = hour;
            }
        }
    };
    stop.run_until_cancelled(hourly).await.unwrap_or(Ok(()))
}

async fn tidy(Ops { store, clock, .. }: &Ops, pulse: &Pulse) -> belfry_store::Result<()> {
    let rest = || {
        pulse.beat();
        sleep(BETWEEN_BATCHES)
    };
    while store.pack_checks(clock.now()).await? {
        rest().await;
    }
    let days = Settings::load(&mut store.read().await?).await?.history_days;
    while store.prune_checks(clock.now() - DAY * days).await? {
        rest().await;
    }
    for monitor in store.orphaned_histories().await? {
        while store.prune_history_of(monitor).await? {
            rest().await;
        }
    }
    Ok(())
}
