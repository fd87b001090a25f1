//! Checking while the store can be read and not written, so that an outage still reaches someone.
//!
//! It decides as the recorder does, from the stored states, and keeps nothing. Pushes and probes
//! come in through the store, so it sees only monitors that the server alone checks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::history::SERVER;
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::monitor::Status;
use belfry_ops::Ops;
use belfry_ops::settings::Settings;
use belfry_store::{Db, Result};
use itertools::Itertools;
use tokio::time::{Instant, timeout, timeout_at};

use super::edits::{MONITORS_AT_ONCE, read_monitors};
use super::fleet::Fleet;
use crate::Failure;
use crate::board::Board;
use crate::scheduler::{Order, Scheduler};

/// A database that fails may also hang.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct StandIn {
    ops: Ops,
    board: Arc<Board>,
    scheduler: Scheduler,
    fleet: Fleet,
    /// Each one's name, and the channels that it alerts first.
    monitors: HashMap<MonitorId, (String, Vec<ChannelId>)>,
    with_probes: HashSet<MonitorId>,
    /// None stands for every monitor.
    muted: HashSet<Option<MonitorId>>,
    told_down: HashSet<MonitorId>,
    /// The edit as of which it read the monitors.
    edits: i64,
}

/// A monitor is down, or is no longer.
pub struct Sighting {
    pub id: MonitorId,
    pub name: String,
    pub failure: Option<String>,
    pub channels: Vec<ChannelId>,
}

impl StandIn {
    pub async fn start_if_needed(ops: &Ops, board: &Arc<Board>) -> Result<Option<Self>, Failure> {
        let edits = ops.store.changes().borrow().edits;
        let (mut db, now) = (ops.store.read().await?, ops.clock.now());
        if !is_needed(&mut db, board, now).await? {
            return Ok(None);
        }
        let mut fleet = Fleet::new(0, Vec::new(), db.failing().await?, now);
        fleet.set_maintenance(db.maintenance(now).await?.monitors.into_keys().collect(), now);
        fleet.backlog.orders.push(Order::Canary(Settings::load(&mut db).await?.canary_check()));
        let (mut monitors, mut with_probes) = (HashMap::new(), HashSet::new());
        for batch in db.monitor_revisions().await?.chunks(MONITORS_AT_ONCE) {
            let ids = batch.iter().map(|(id, _)| *id).collect_vec();
            let mut links = db.alert_links(&ids).await?;
            for (configured, kept) in read_monitors(&mut db, &ids).await? {
                let links = links.remove(&configured.id).into_iter().flatten();
                let channels = links.filter(|it| !it.escalation).map(|it| it.channel).collect();
                monitors.insert(configured.id, (configured.name.clone(), channels));
                with_probes.extend((!configured.locations.is_empty()).then_some(configured.id));
                fleet.put(configured, kept, now);
            }
        }
        let scheduler = Scheduler::start(ops.network.clone(), ops.clock.clone())?;
        let (ops, board, (muted, told_down)) = (ops.clone(), board.clone(), <_>::default());
        Ok(Some(Self {
            ops,
            board,
            scheduler,
            fleet,
            monitors,
            with_probes,
            muted,
            told_down,
            edits,
        }))
    }

    /// What changes within `span`. None once it is not needed.
    pub async fn watch(&mut self, span: Duration) -> Option<Vec<Sighting>> {
        timeout(span, self.follow_edits()).await.unwrap_or_default();
        let (until, mut seen) = (Instant::now() + span, Vec::new());
        loop {
            let backlog = &mut self.fleet.backlog;
            let mut orders = std::mem::take(&mut backlog.orders);
            orders.retain(
                |it| !matches!(it, Order::Put { job, .. } if self.with_probes.contains(&job.id)),
            );
            self.scheduler.order(orders);
            seen.extend(backlog.take().1.news.changes.iter().map(|change| change.monitor_id));
            backlog.checks.clear();
            backlog.nudges.clear();

            let Ok(round) = timeout_at(until, self.scheduler.round()).await else { break };
            let now = self.ops.clock.now();
            for finished in round.ok()?.finished {
                seen.push(finished.id);
                self.fleet.take_finished(SERVER, finished, now);
            }
            self.fleet.settle(now);
        }
        let sightings =
            |this: &mut Self| seen.into_iter().filter_map(|id| this.sight(id)).collect();
        match timeout(PATIENCE, self.is_relieved()).await {
            // What is still down will be the recorder's to tell.
            Ok(Ok(true)) => None,
            _ => Some(sightings(self)),
        }
    }

    /// Writes may still work beside damage. If the monitors cannot be read again, it keeps those it has.
    async fn follow_edits(&mut self) {
        let is_current = self.ops.store.changes().borrow().edits == self.edits;
        if !is_current && let Ok(Some(fresh)) = Self::start_if_needed(&self.ops, &self.board).await
        {
            *self = Self { told_down: std::mem::take(&mut self.told_down), ..fresh };
        }
    }

    /// It also follows what silences a monitor.
    async fn is_relieved(&mut self) -> Result<bool> {
        let (mut db, now) = (self.ops.store.read().await?, self.ops.clock.now());
        self.fleet.set_maintenance(db.maintenance(now).await?.monitors.into_keys().collect(), now);
        self.muted = db.mutes(now).await?.into_iter().map(|mute| mute.monitor_id).collect();
        Ok(!is_needed(&mut db, &self.board, now).await?)
    }

    /// An outage that was already stored is told too, since its alert may be stuck in the outbox.
    fn sight(&mut self, id: MonitorId) -> Option<Sighting> {
        let state = &self.fleet.stored_form(id)?.1.state;
        let is_muted = self.muted.contains(&Some(id)) || self.muted.contains(&None);
        let failure = match state.status {
            _ if is_muted || state.is_doubted() => return None,
            Status::Down if self.told_down.insert(id) => Some(state.message.clone()),
            // While it flaps it stays down, which is one message.
            Status::Up | Status::Degraded if !state.is_flapping() && self.told_down.remove(&id) => {
                None
            }
            _ => return None,
        };
        let (name, channels) = self.monitors.get(&id)?.clone();
        Some(Sighting { id, name, failure, channels })
    }
}

/// When no node records. Or when damage lies in an alert's way, since routine writes may pass it by.
async fn is_needed(db: &mut Db, board: &Board, now: Time) -> Result<bool> {
    let is_damaged = ["check", "deliver"].iter().any(|name| board.loops.has_met_damage(name));
    Ok(is_damaged || db.absent_since(now).await?.is_some())
}
