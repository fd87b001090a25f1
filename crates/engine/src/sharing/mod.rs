//! One node's share of the checks, on a database that several may share.
//!
//! It runs them and hands them to the recorder, wherever that is, through the store. It goes on
//! while the database is away, so an outage in that time is told late rather than never. What it
//! found after the others took its share is thrown away: it may have been cut off itself.

mod crew;
mod jobs;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use belfry_domain::history::SERVER;
use belfry_domain::relay::Finished;
use belfry_domain::status::Trouble;
use belfry_ops::Ops;
use belfry_store::{Error, Lease, Result};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use self::jobs::Jobs;
use crate::board::Board;
use crate::scheduler::{Order, Scheduler};
use crate::{Failure, Pulse};

const TURN: Duration = Duration::from_millis(250);
/// A node that is present but makes no checks loses its share after this long.
const LEASE_LASTS: Duration = Duration::from_secs(8);
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// Belfry is unhealthy when no check could be handed in for this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
/// Checks kept while the database is away. Past this the oldest go.
const MOST_UNSENT: usize = 100_000;
const CHECKS_IN_AN_ARRIVAL: usize = 1000;

pub async fn run(
    ops: Ops,
    board: Arc<Board>,
    stop: CancellationToken,
    pulse: Pulse,
) -> Result<(), Failure> {
    let mut share = Share::new(ops, board).await?;
    let mut failing_since = None;
    let mut heard_at = Instant::now();
    while !stop.is_cancelled() {
        if share.take_rounds() {
            heard_at = Instant::now();
        } else if heard_at.elapsed() > LEASE_LASTS {
            return Err("the scheduler has stalled".into());
        }
        match share.turn().await {
            Ok(()) if failing_since.take().is_some() => share.jobs.survey_again(),
            Ok(()) => {}
            Err(lost @ Error::LeaseLost(_)) => return Err(lost.into()),
            Err(error) if failing_since.is_none() => {
                tracing::warn!(%error, "checks go on, and are kept until the database is back");
                failing_since = Some(Instant::now());
            }
            Err(_) => {}
        }
        let failed_for = failing_since.map_or(Duration::ZERO, |since| since.elapsed());
        pulse.beat_again_within(LONGEST_SILENCE.saturating_sub(failed_for));
        stop.run_until_cancelled(sleep(TURN)).await;
    }
    share.take_rounds();
    Ok(share.hand_in().await?)
}

struct Share {
    ops: Ops,
    board: Arc<Board>,
    lease: Lease,
    renewed_at: Option<Instant>,
    scheduler: Scheduler,
    jobs: Jobs,
    unsent: VecDeque<Finished>,
    strain: Option<Trouble>,
    relayed: watch::Receiver<()>,
    last_nudge: i64,
}

impl Share {
    async fn new(ops: Ops, board: Arc<Board>) -> Result<Self, Failure> {
        let lease = ops.store.claim_share(ops.clock.now()).await?;
        Ok(Self {
            lease: lease.ok_or("another node has this one's name")?,
            renewed_at: None,
            scheduler: Scheduler::start(ops.network.clone(), ops.clock.clone())?,
            jobs: Jobs::default(),
            unsent: VecDeque::new(),
            strain: None,
            relayed: ops.store.relayed(),
            last_nudge: ops.store.read().await?.nudges(SERVER, 0).await?.1,
            ops,
            board,
        })
    }

    /// Says whether the scheduler has given a sign of life.
    fn take_rounds(&mut self) -> bool {
        let rounds = self.scheduler.waiting_rounds();
        let is_alive = !rounds.is_empty();
        for round in rounds {
            self.board.count(&round);
            self.unsent.extend(round.finished);
            self.strain = round.strain.or(self.strain);
        }
        self.unsent.drain(..self.unsent.len().saturating_sub(MOST_UNSENT));
        is_alive
    }

    async fn turn(&mut self) -> Result<()> {
        self.hand_in().await?;
        self.jobs.follow(&self.ops, &self.scheduler).await?;
        if self.relayed.has_changed().unwrap_or_default() {
            self.relayed.mark_unchanged();
            let (nudges, last) =
                self.ops.store.read().await?.nudges(SERVER, self.last_nudge).await?;
            self.scheduler.order(nudges.into_iter().map(Order::from).collect());
            self.last_nudge = last;
        }
        Ok(())
    }

    async fn hand_in(&mut self) -> Result<()> {
        let is_renewed = self.renewed_at.is_some_and(|at| at.elapsed() < RENEW_EVERY);
        if is_renewed && self.unsent.is_empty() {
            return Ok(());
        }
        let mut tx = self.ops.store.write_routine().await?;
        tx.renew(&self.lease, self.ops.clock.now() + LEASE_LASTS).await?;
        for checks in self.unsent.make_contiguous().chunks(CHECKS_IN_AN_ARRIVAL) {
            tx.put_strained_arrival(SERVER, checks, self.strain).await?;
        }
        // A commit that seems to fail may have been made, and no check is to be stored twice.
        (self.unsent, self.strain) = <_>::default();
        tx.commit().await?;
        self.renewed_at = Some(Instant::now());
        Ok(())
    }
}
