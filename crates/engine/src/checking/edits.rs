//! Bringing the fleet in line with what is configured.

use belfry_domain::id::MonitorId;
use belfry_ops::monitors::Private;
use belfry_ops::settings::Settings;
use belfry_store::monitors::Monitor;
use belfry_store::{Result, Store};
use itertools::Itertools;

use super::Recorder;
use super::fleet::Configured;
use crate::scheduler::Order;

/// Bounds the memory that loading takes, and how long it holds a thread.
const MONITORS_AT_ONCE: usize = 250;
/// An edit of no more monitors than this is a person's, who is waiting to see the result.
const FEW: usize = 20;

impl Recorder {
    pub(super) async fn follow_edits(&mut self) -> Result<()> {
        let store = self.ops.store.clone();
        let mut db = store.read().await?;
        let canary = Settings::load(&mut db).await?.canary_check();
        self.fleet.backlog.orders.push(Order::Canary(canary));

        let revisions = db.monitor_revisions().await?;
        for id in self.fleet.keep_only(&revisions) {
            self.board.live().latest.remove(&id);
        }
        let is_edited = |(id, revision)| (self.fleet.revision(id) != Some(revision)).then_some(id);
        let edited: Vec<MonitorId> = revisions.into_iter().filter_map(is_edited).collect();
        if !edited.is_empty() {
            self.fleet.dependencies = db.dependencies().await?.into_iter().into_group_map();
        }
        drop(db);
        self.follow_maintenance().await?;

        for ids in edited.chunks(MONITORS_AT_ONCE) {
            let mut db = store.read().await?;
            let mut kept = db.kept(ids).await?;
            for monitor in db.monitors(ids).await? {
                let id = monitor.id;
                let configured = configured(&store, monitor);
                let is_new_job = self.fleet.put(configured, kept.remove(&id), self.ops.clock.now());
                if is_new_job && edited.len() <= FEW {
                    self.fleet.backlog.orders.push(Order::Hurry(id));
                }
            }
            self.send_orders();
            self.pulse.beat();
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    pub(super) async fn follow_maintenance(&mut self) -> Result<()> {
        let now = self.ops.clock.now();
        let maintenance = self.ops.store.read().await?.maintenance(now).await?;
        self.maintenance_changes_at = maintenance.next_change;
        self.fleet.set_maintenance(maintenance.monitors.into_keys().collect(), now);
        Ok(())
    }
}

fn configured(store: &Store, monitor: Monitor) -> Configured {
    let Monitor { id, revision, name, parent_id, active, rules, created_at, updated_at, .. } =
        monitor;
    let private = store.unseal::<Private>(&monitor.sealed).inspect_err(|error| {
        tracing::error!(monitor = id.0, %error, "a monitor's settings cannot be read");
    });
    Configured {
        id,
        revision,
        name,
        parent_id,
        active,
        rules: rules.0,
        settings: private.ok().map(|private| private.settings),
        edited_at: (updated_at > created_at).then_some(updated_at),
    }
}
