//! Pushes that have been heard and are not stored, because the database is slow or failing.
//!
//! The job did its part, so no deadline is judged past such a push until it is in the inbox.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::status::Report;
use belfry_ops::Ops;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::board::{Board, locked};
use crate::{Failure, Pulse};

/// Most are stored by their own request well within this.
const PATIENCE: Duration = Duration::from_secs(1);
/// Anyone can send a token that could not be looked up.
const MOST: usize = 100_000;

/// By the digest of their token.
#[derive(Default)]
pub struct Unstored(Mutex<HashMap<[u8; 32], Heard>>);

#[derive(Clone, Copy)]
struct Heard {
    first_at: Time,
    last_at: Time,
    since: Instant,
}

impl Unstored {
    pub fn hear(&self, token: [u8; 32], at: Time) {
        let mut all = locked(&self.0);
        if all.len() < MOST || all.contains_key(&token) {
            let first = Heard { first_at: at, last_at: at, since: Instant::now() };
            all.entry(token).or_insert(first).last_at = at;
        }
    }

    pub fn forget(&self, token: [u8; 32]) {
        locked(&self.0).remove(&token);
    }

    pub fn earliest(&self) -> Option<Time> {
        locked(&self.0).values().map(|heard| heard.first_at).min()
    }

    async fn store(&self, ops: &Ops) -> belfry_store::Result<()> {
        let is_overdue = |(_, heard): &(_, Heard)| heard.since.elapsed() >= PATIENCE;
        let overdue: Vec<_> = locked(&self.0).clone().into_iter().filter(is_overdue).collect();
        if overdue.is_empty() {
            return Ok(());
        }
        let (mut db, mut reports) = (ops.store.read().await?, Vec::new());
        for (token, heard) in &overdue {
            let monitor = db.monitor_by_push_token(*token).await?;
            reports.extend(monitor.map(|monitor| (monitor.id, Report::Heard(heard.last_at))));
        }
        drop(db);
        if !reports.is_empty() {
            let mut tx = ops.store.write().await?;
            tx.report(&reports).await?;
            tx.commit().await?;
        }
        let mut all = locked(&self.0);
        for (token, stored) in overdue {
            if let Some(later) = all.remove(&token).filter(|it| it.last_at != stored.last_at) {
                all.insert(token, Heard { first_at: stored.last_at, ..later });
            }
        }
        Ok(())
    }
}

pub async fn run(
    ops: Ops,
    board: Arc<Board>,
    stop: CancellationToken,
    pulse: Pulse,
) -> Result<(), Failure> {
    loop {
        board.pushes.store(&ops).await?;
        pulse.beat();
        if stop.run_until_cancelled(sleep(PATIENCE)).await.is_none() {
            return Ok(());
        }
    }
}
