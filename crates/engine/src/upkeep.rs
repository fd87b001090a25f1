//! Packing and pruning history, in batches with pauses between them so that checks never wait.
//!
//! Pruning cannot be undone, so it rests for a day after the clock has jumped.

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Event};
use belfry_domain::jump::Jump;
use belfry_domain::time::{DAY, HOUR};
use belfry_ops::Ops;
use belfry_ops::settings::Settings;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::board::Board;
use crate::clock::ClockWatch;
use crate::{Failure, Pulse};

const LOOK_AGAIN: Duration = Duration::from_secs(5);
const BETWEEN_BATCHES: Duration = Duration::from_millis(20);

/// It outlives a failure of the loop.
#[derive(Default)]
pub struct ClockRecord {
    watch: ClockWatch,
    jumped_at: Option<Instant>,
}

impl ClockRecord {
    /// The jump since the last look, and whether the clock has been steady for a day.
    fn look(&mut self, now: Time) -> (Option<Jump>, bool) {
        let jump = self.watch.look(now);
        self.jumped_at = jump.map(|_| Instant::now()).or(self.jumped_at);
        (jump, self.jumped_at.is_none_or(|at| at.elapsed() >= DAY))
    }
}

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
            let now = ops.clock.now();
            let (jump, is_steady) = board.clock_record().look(now);
            if let Some(jump) = jump {
                tell_of(&ops, jump).await?;
            }
            let hour = Some(now.floor(HOUR));
            if hour != last_done && board.live().is_recording {
                tidy(&ops, is_steady.then_some(now), &pulse).await?;
                last_done = hour;
            }
            sleep(LOOK_AGAIN).await;
        }
    };
    stop.run_until_cancelled(hourly).await.unwrap_or(Ok(()))
}

async fn tell_of(ops: &Ops, jump: Jump) -> belfry_store::Result<()> {
    tracing::warn!("the clock jumped {jump}");
    let text = format!(
        "It went {jump}: it was set, or the machine slept. If it is wrong now, set it right, since \
         certificates, maintenance and history go by it."
    );
    let key = format!("clock-{}", jump.to.millis());
    let notice = Alert::notice(Event::Notice, key, "Belfry's clock jumped", text, jump.to);
    let mut tx = ops.store.event().await?;
    tx.tell_operators(&notice, &[]).await?;
    tx.commit().await
}

async fn tidy(
    Ops { store, clock, .. }: &Ops,
    steady_now: Option<Time>,
    pulse: &Pulse,
) -> belfry_store::Result<()> {
    let rest = || {
        pulse.beat();
        sleep(BETWEEN_BATCHES)
    };
    while store.pack_checks(clock.now()).await? {
        rest().await;
    }
    let days = Settings::load(&mut store.read().await?).await?.history_days;
    while let Some(now) = steady_now
        && store.prune_checks(now - DAY * days).await?
    {
        rest().await;
    }
    for monitor in store.orphaned_histories().await? {
        while store.prune_history_of(monitor).await? {
            rest().await;
        }
    }
    Ok(())
}
