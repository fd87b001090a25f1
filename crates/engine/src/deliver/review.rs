//! From news to queued alerts, a batch of monitors at a time and in the caller's transaction.
//!
//! That transaction advances the change sequence, so no two reviews ever run at once.

use std::collections::{BTreeMap, HashMap};

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Watch};
use belfry_domain::id::MonitorId;
use belfry_domain::status::{Change, News};
use belfry_store::alerts::Watched;
use belfry_store::{Json, Result, Tx};
use itertools::Itertools;

use super::surroundings::Surroundings;

/// Queues whatever `news` gives channels to hear.
pub async fn enqueue(tx: &mut Tx, news: &News, now: Time) -> Result<()> {
    for trouble in &news.troubles {
        tx.tell_operators(&Alert::of_trouble(trouble, now), &[]).await?;
    }
    for changes in rounds(&news.changes) {
        let mut batch =
            Batch::load(tx, &changes.iter().map(|it| it.monitor_id).collect_vec()).await?;
        changes.iter().for_each(|change| batch.watch(change.monitor_id).observe(change));
        batch.review(tx, now).await?;
    }
    if !news.expiries.is_empty() {
        let ids = news.expiries.iter().map(|expiry| expiry.monitor_id).collect_vec();
        let mut batch = Batch::load(tx, &ids).await?;
        for expiry in &news.expiries {
            batch.watch(expiry.monitor_id).expiring = Some((*expiry.certificate).clone());
        }
        batch.review(tx, now).await?;
    }
    Ok(())
}

/// Queues what time or an edit has made due for these monitors.
pub(super) async fn review(tx: &mut Tx, monitors: &[MonitorId], now: Time) -> Result<()> {
    Batch::load(tx, monitors).await?.review(tx, now).await
}

/// Each monitor's first change, then each one's second, and so on, so that none hides another.
fn rounds(changes: &[Change]) -> Vec<Vec<&Change>> {
    let mut rounds: Vec<Vec<_>> = Vec::new();
    let mut next_round = HashMap::new();
    for change in changes {
        let round = next_round.entry(change.monitor_id).or_insert(0);
        rounds.resize_with(rounds.len().max(*round + 1), Vec::new);
        rounds[*round].push(change);
        *round += 1;
    }
    rounds
}

#[derive(Default)]
struct Batch {
    /// As they were read, so that only what changes is written.
    stored: HashMap<MonitorId, Watched>,
    watches: BTreeMap<MonitorId, Watch>,
}

impl Batch {
    async fn load(tx: &mut Tx, monitors: &[MonitorId]) -> Result<Self> {
        let mut batch = Self::default();
        batch.add(tx, monitors).await.map(|()| batch)
    }

    async fn add(&mut self, tx: &mut Tx, monitors: &[MonitorId]) -> Result<()> {
        for watched in tx.watches(monitors).await? {
            self.watches.entry(watched.monitor_id).or_insert_with(|| watched.watch.0.clone());
            self.stored.insert(watched.monitor_id, watched);
        }
        Ok(())
    }

    fn watch(&mut self, monitor: MonitorId) -> &mut Watch {
        self.watches.entry(monitor).or_default()
    }

    fn ids(&self) -> Vec<MonitorId> {
        self.watches.keys().copied().collect()
    }

    async fn review(mut self, tx: &mut Tx, now: Time) -> Result<()> {
        self.watches.retain(|id, watch| !watch.is_idle() || self.stored.contains_key(id));
        if self.watches.is_empty() {
            return Ok(());
        }
        // Whatever depends on these may have been waiting for them.
        let waiting = tx.all_dependents_of(&self.ids()).await?.into_iter().map(|(_, id, _)| id);
        let waiting = waiting.filter(|id| !self.watches.contains_key(id)).unique().collect_vec();
        self.add(tx, &waiting).await?;

        let surroundings = Surroundings::load(tx, &self.watches, now).await?;
        let (mut alerts, mut changed, mut idle) = (Vec::new(), Vec::new(), Vec::new());
        for (id, mut watch) in self.watches {
            let review = surroundings.review(id, &mut watch, now);
            alerts.extend(review.alerts);
            let watched = Watched { monitor_id: id, review_at: review.next_at, watch: Json(watch) };
            if watched.watch.0.is_idle() {
                idle.push(id);
            } else if self.stored.get(&id) != Some(&watched) {
                changed.push(watched);
            }
        }
        tx.delete_watches(&idle).await?;
        tx.save_watches(&changed).await?;
        tx.queue_alerts(&alerts, now).await
    }
}
