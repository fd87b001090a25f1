//! Finding what is due: watches to review, lanes to serve, old deliveries to forget.

use std::collections::HashMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::time::{DAY, HOUR};
use belfry_net::Clock;
use belfry_notify::Sender;
use belfry_ops::Ops;
use belfry_store::alerts::{Lane, LaneId, Wanted};
use belfry_store::{Lease, Result, Sequence, Store};
use tokio::sync::watch;
use tokio::task::{JoinError, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::courier::Courier;
use super::review::review;
use super::{LEASE_TIME, TICK};

/// A page may have thousands, and one mail server to reach them through.
const SUBSCRIBERS_AT_ONCE: usize = 16;
/// Rows for one transaction, so that recording checks never waits long.
const BATCH: usize = 2000;
const LOG_DAYS: u32 = 30;
/// How long attempts that are under way get when Belfry stops. One that is cut off is repeated.
const LAST_CHANCE: Duration = Duration::from_secs(3);

pub(super) struct Dispatcher {
    store: Store,
    clock: Clock,
    sender: Sender,
    stop: CancellationToken,
    changes: watch::Receiver<Sequence>,
    serving: JoinSet<Result<LaneId>>,
    busy: HashMap<LaneId, Lane>,
    /// Held by the one node that reviews and prunes. Two at once would only repeat each other.
    chores: Option<Lease>,
    reviewed_edits: Option<i64>,
    renewal: Every,
    review_of_edits: Every,
    pruning: Every,
}

impl Dispatcher {
    pub fn new(Ops { store, clock, network, .. }: &Ops) -> Self {
        Self {
            store: store.clone(),
            clock: clock.clone(),
            sender: Sender::new(network.clone(), clock.clone()),
            stop: CancellationToken::new(),
            changes: store.changes(),
            serving: JoinSet::new(),
            busy: HashMap::new(),
            chores: None,
            reviewed_edits: None,
            renewal: Every::new(LEASE_TIME / 3),
            review_of_edits: Every::new(TICK),
            pruning: Every::new(HOUR),
        }
    }

    /// Starts everything that is due.
    pub async fn turn(&mut self) -> Result<()> {
        let now = self.clock.now();
        let edits = self.changes.borrow_and_update().edits;
        if self.renewal.has_come(now) || self.chores.is_none() {
            self.chores = self.store.claim("review", now, now + LEASE_TIME).await?;
        }
        if self.chores.is_some() {
            self.review_watches(edits, now).await?;
        }
        self.serve_lanes().await?;
        if self.chores.is_some() && self.pruning.has_come(now) {
            let mut tx = self.store.write_routine().await?;
            if tx.prune_deliveries(now - DAY * LOG_DAYS, BATCH).await? {
                self.pruning = Every::new(HOUR);
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// Returns when there may be something to start.
    pub async fn rest(&mut self) -> Result<()> {
        let now = self.clock.now();
        let next = self.store.read().await?.next_alert_work(now).await?;
        tokio::select! {
            Some(served) = self.serving.join_next() => return self.note(served),
            _ = self.changes.changed() => {}
            () = sleep(next.map_or(TICK, |next| next.since(now).min(TICK))) => {}
        }
        Ok(())
    }

    /// Waits for every lane that is being served. Says whether there was one.
    pub async fn drain(&mut self) -> Result<bool> {
        let was_busy = !self.serving.is_empty();
        while let Some(served) = self.serving.join_next().await {
            self.note(served)?;
        }
        Ok(was_busy)
    }

    /// Lets the attempts under way end.
    pub async fn finish(mut self) -> Result<()> {
        self.stop.cancel();
        timeout(LAST_CHANCE, self.drain()).await.unwrap_or(Ok(true)).map(drop)
    }

    /// Any edit may link a channel, end a mute or delete a monitor, so it makes every watch due.
    async fn review_watches(&mut self, edits: i64, now: Time) -> Result<()> {
        let (store, clock, edits) = (&self.store, &self.clock, Some(edits));
        let due = if edits != self.reviewed_edits && self.review_of_edits.has_come(now) {
            self.reviewed_edits = edits;
            store.read().await?.watched_ids().await?
        } else {
            store.read().await?.watches_due(now).await?
        };
        for monitors in due.chunks(BATCH) {
            let mut tx = store.event().await?;
            review(&mut tx, monitors, clock.now()).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    async fn serve_lanes(&mut self) -> Result<()> {
        let subscribers = self.busy.values().filter(|lane| lane.channel_id.is_none()).count();
        let wanted = Wanted {
            now: self.clock.now(),
            busy: self.busy.keys().copied().collect(),
            most_subscribers: SUBSCRIBERS_AT_ONCE - subscribers,
        };
        if self.store.read().await?.due_lanes(&wanted).await?.is_empty() {
            return Ok(());
        }
        let mut tx = self.store.write_routine().await?;
        let claimed = tx.claim_lanes(&wanted, wanted.now + LEASE_TIME).await?;
        tx.commit().await?;
        for (lane, lease) in claimed {
            let (store, clock) = (self.store.clone(), self.clock.clone());
            let (sender, stop) = (self.sender.clone(), self.stop.clone());
            let courier = Courier { store, clock, sender, lane: lane.id, lease, stop };
            self.busy.insert(lane.id, lane);
            self.serving.spawn(async move { courier.serve().await.map(|()| lane.id) });
        }
        Ok(())
    }

    fn note(&mut self, served: Result<Result<LaneId>, JoinError>) -> Result<()> {
        let lane = served.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
        self.busy.remove(&lane);
        Ok(())
    }
}

/// Comes once in each period of the clock, whichever way the clock moves.
struct Every {
    period: Duration,
    last: Option<Time>,
}

impl Every {
    fn new(period: Duration) -> Self {
        Self { period, last: None }
    }

    fn has_come(&mut self, now: Time) -> bool {
        let this = now.floor(self.period);
        self.last.replace(this) != Some(this)
    }
}
