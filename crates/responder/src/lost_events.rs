//! Finding the events that a webhook never brought, by reading the platform.
//!
//! One reading may only be ahead of a webhook, or wrong, so it takes three that agree.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::signal::{Condition, Signal, Source, Standing};
use belfry_domain::time::MINUTE;
use itertools::Itertools;
use tokio::time::{Instant, sleep};

use crate::platform::PlatformError;
use crate::{Error, Responder};

const AGREEING: u32 = 3;
/// Between readings that disagree with a signal: longer than a sender goes on retrying.
const WHILE_IN_DOUBT: Duration = Duration::from_secs(20);
const WHILE_OPEN: Duration = MINUTE;
const OTHERWISE: Duration = MINUTE.saturating_mul(5);
/// A round reads at most this many monitors that are in trouble, and as many others, in turn.
const ROUND: usize = 100;

/// What the responder believes of each monitor to be read, if anything.
pub type Beliefs = BTreeMap<MonitorId, Option<Condition>>;

/// A platform whose signals can be lost, and which can be asked instead.
#[async_trait]
pub trait Readings: Sync {
    /// Leaves out a monitor whose condition is not clear.
    async fn read(&self, of: &Beliefs) -> Result<BTreeMap<MonitorId, Condition>, PlatformError>;
}

/// Readings in a row that agree with each other, and not with the monitor's signal.
struct Doubt {
    condition: Condition,
    /// When the signal in doubt was received.
    against: Option<Time>,
    first_read_at: Time,
    count: u32,
}

#[derive(Default)]
struct Search {
    doubts: BTreeMap<MonitorId, Doubt>,
    read_at: BTreeMap<MonitorId, Time>,
}

impl Responder {
    /// Runs for ever, beside [`Self::run`].
    pub async fn find_lost_events(&self, readings: &dyn Readings) {
        let mut search = Search::default();
        let mut last_round: Option<Instant> = None;
        loop {
            let open = self.status.open.lock().expect("no holder panics").clone();
            let period = if open.is_empty() { OTHERWISE } else { WHILE_OPEN };
            if !search.doubts.is_empty() || last_round.is_none_or(|at| at.elapsed() >= period) {
                let started = Instant::now();
                match search.round(self, readings, open.into_values().flatten().collect()).await {
                    Ok(()) => last_round = Some(started),
                    Err(error) => tracing::warn!(%error, "could not look for lost events"),
                }
            }
            sleep(WHILE_IN_DOUBT).await;
        }
    }
}

impl Search {
    async fn round(
        &mut self,
        responder: &Responder,
        readings: &dyn Readings,
        in_incidents: BTreeSet<MonitorId>,
    ) -> Result<(), Error> {
        let Responder { key, store, clock, .. } = responder;
        let standings = store.read().await?.all_signals(key).await?;
        let believed = |id: &MonitorId| standings.get(id).map(Standing::condition);
        let known = standings.keys().chain(&in_incidents).copied().unique();
        let (troubled, others): (Vec<_>, Vec<_>) = known
            .sorted_by_key(|id| (!self.doubts.contains_key(id), self.read_at.get(id).copied()))
            .partition(|id| {
                in_incidents.contains(id) || believed(id) > Some(Condition::Unobserved)
            });
        let chosen = troubled.into_iter().take(ROUND).chain(others.into_iter().take(ROUND));
        let beliefs: Beliefs = chosen.map(|id| (id, believed(&id))).collect();

        let now = clock.now();
        let read =
            if beliefs.is_empty() { <_>::default() } else { readings.read(&beliefs).await? };
        self.read_at.extend(beliefs.keys().map(|id| (*id, now)));
        let mut earlier = std::mem::take(&mut self.doubts);
        let mut found = Vec::new();
        for (id, condition) in read.into_iter().filter(|(id, it)| believed(id) != Some(*it)) {
            let standing = standings.get(&id);
            let against = standing.map(|standing| standing.received_at);
            let mut doubt = (earlier.remove(&id))
                .filter(|doubt| (doubt.condition, doubt.against) == (condition, against))
                .unwrap_or(Doubt { condition, against, first_read_at: now, count: 0 });
            doubt.count += 1;
            if doubt.count < AGREEING {
                self.doubts.insert(id, doubt);
                continue;
            }
            tracing::info!(monitor = %id, %condition, "found a change that no event announced");
            let mut signal = Signal::new(id, condition, doubt.first_read_at, Source::Reading);
            if let Some(Standing { signal: latest, .. }) = standing {
                (signal.name, signal.target) = (latest.name.clone(), latest.target.clone());
            }
            found.push(signal);
        }
        if !found.is_empty() {
            let mut tx = store.event().await?;
            tx.record_signals(key, found, clock.now()).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
