//! Keeping a node's scheduler in line with the monitors that fall to it.

use std::collections::BTreeSet;

use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_ops::Ops;
use belfry_ops::monitors::Private;
use belfry_ops::settings::Settings;
use belfry_store::monitors::Monitor;
use belfry_store::{Db, Result};
use itertools::Itertools;

use super::crew::Crew;
use crate::bookmark::{Bookmark, Edits};
use crate::checking::{FEW, MONITORS_AT_ONCE};
use crate::scheduler::{Job, Order, Roster, Scheduler};

/// So that a large share is loaded over several turns, with checks handed in between.
const BATCHES_IN_A_TURN: usize = 20;

#[derive(Default)]
pub struct Jobs {
    crew: Crew,
    roster: Roster,
    /// The edit that has been caught up with.
    followed: Option<i64>,
    bookmark: Bookmark,
    unloaded: BTreeSet<MonitorId>,
}

impl Jobs {
    /// Its cost follows what was edited, unless a monitor was deleted or a node came or went.
    pub async fn follow(&mut self, ops: &Ops, scheduler: &Scheduler) -> Result<()> {
        let edits = Some(ops.store.changes().borrow().edits);
        let nodes = ops.store.read().await?.sharing_nodes(ops.clock.now()).await?;
        let crew = Crew::new(ops.store.node(), &nodes);
        if crew != self.crew || edits != self.followed {
            let mut db = ops.store.snapshot().await?;
            scheduler.order(vec![Order::Canary(Settings::load(&mut db).await?.canary_check())]);
            scheduler.order(self.survey(&mut db, crew).await?);
            self.followed = edits;
        }
        let is_awaited = self.unloaded.len() <= FEW;
        for _ in 0..self.unloaded.len().div_ceil(MONITORS_AT_ONCE).min(BATCHES_IN_A_TURN) {
            let ids = self.unloaded.iter().take(MONITORS_AT_ONCE).copied().collect_vec();
            scheduler.order(self.load(&mut ops.store.read().await?, &ids, is_awaited).await?);
            ids.iter().for_each(|id| _ = self.unloaded.remove(id));
        }
        Ok(())
    }

    /// A database that has come back may be a replica that lacks the last edits.
    pub fn survey_again(&mut self) {
        self.crew = Crew::default();
    }

    /// Notes what must be loaded, and removes what is no longer this node's.
    async fn survey(&mut self, db: &mut Db, crew: Crew) -> Result<Vec<Order>> {
        if crew != self.crew {
            (self.bookmark, self.unloaded) = <_>::default();
        }
        let Edits { edited, remaining } = self.bookmark.advance(db).await?;
        let removals =
            remaining.map(|it| self.roster.keep_only(|id| crew.is_ours(id) && it.has(id)));
        let stale =
            edited.into_iter().filter(|&(id, it)| crew.is_ours(id) && !self.roster.has(id, it));
        self.unloaded.extend(stale.map(|(id, _)| id));
        self.crew = crew;
        Ok(removals.unwrap_or_default())
    }

    async fn load(
        &mut self,
        db: &mut Db,
        ids: &[MonitorId],
        is_awaited: bool,
    ) -> Result<Vec<Order>> {
        let (mut links, mut orders) = (db.links(ids).await?, Vec::new());
        for Monitor { id, revision, active, rules, sealed, .. } in db.monitors(ids).await? {
            let locations = links.remove(&id).unwrap_or_default().locations;
            let is_wanted = active && locations.iter().any(|it| it == SERVER);
            // The recorder reports settings that cannot be read.
            let private = db.store().unseal::<Private>(&sealed).ok().filter(|_| is_wanted);
            match private.and_then(|it| Job::new(id, revision, &rules.0, &it.settings)) {
                Some(job) => orders.extend(self.roster.put(job)),
                None => orders.extend(self.roster.remove(id)),
            }
            // Left to its turn, this location could be late and drop out of the monitor's quorum.
            orders.extend((is_awaited || locations.len() > 1).then_some(Order::Hurry(id)));
        }
        Ok(orders)
    }
}
