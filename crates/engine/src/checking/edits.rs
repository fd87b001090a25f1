//! Bringing the fleet in line with what is configured.

use std::time::Duration;

use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_ops::monitors::Private;
use belfry_ops::settings::Settings;
use belfry_store::monitors::{Links, Monitor};
use belfry_store::states::Kept;
use belfry_store::{Db, Result, Store};
use itertools::Itertools;
use tokio::time::Instant;

use super::Recorder;
use super::fleet::Configured;
use crate::bookmark::Edits;
use crate::scheduler::Order;

/// Bounds the memory that loading takes, and how long it holds a thread.
pub const MONITORS_AT_ONCE: usize = 250;
/// An edit of no more monitors than this is a person's, who is waiting to see the result.
pub const FEW: usize = 20;
/// How often to read when each probe last called.
const ROLL_CALL: Duration = Duration::from_secs(2);

impl Recorder {
    pub(super) async fn follow_edits(&mut self) -> Result<()> {
        let mut db = self.ops.store.snapshot().await?;
        let canary = Settings::load(&mut db).await?.canary_check();
        self.fleet.backlog.orders.push(Order::Canary(canary));
        self.fleet.set_locations(&db.locations().await?);

        let Edits { edited, remaining } = self.bookmark.advance(&mut db).await?;
        drop(db);
        if let Some(remaining) = remaining {
            self.fleet.keep_only(|id| remaining.has(id));
            self.board.live().keep_only(&remaining);
        }
        self.follow_maintenance().await?;

        for batch in edited.chunks(MONITORS_AT_ONCE) {
            let ids = batch.iter().map(|(id, _)| *id).collect_vec();
            self.load(&ids, edited.len() <= FEW).await?;
            self.keep_lease().await?;
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn load(&mut self, ids: &[MonitorId], is_awaited: bool) -> Result<()> {
        let monitors = read_monitors(&mut self.ops.store.read().await?, ids).await?;
        for (configured, kept) in monitors {
            let id = configured.id;
            if self.fleet.put(configured, kept, self.ops.clock.now()) && is_awaited {
                self.fleet.backlog.orders.push(Order::Hurry(id));
            }
        }
        self.send_orders();
        Ok(())
    }

    pub(super) async fn follow_probes(&mut self) -> Result<()> {
        if self.fleet.has_probes() && self.roll_called_at.elapsed() >= ROLL_CALL {
            self.fleet.set_locations(&self.ops.store.read().await?.locations().await?);
            self.roll_called_at = Instant::now();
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

/// Each as it is set up, with what is stored of its state.
pub async fn read_monitors(
    db: &mut Db,
    ids: &[MonitorId],
) -> Result<Vec<(Configured, Option<Kept>)>> {
    let (mut kept, mut links) = (db.kept(ids).await?, db.links(ids).await?);
    let mut monitors = Vec::new();
    for monitor in db.monitors(ids).await? {
        let id = monitor.id;
        let links = links.remove(&id).unwrap_or_default();
        monitors.push((configured(db.store(), monitor, links), kept.remove(&id)));
    }
    Ok(monitors)
}

fn configured(store: &Store, monitor: Monitor, links: Links) -> Configured {
    let Links { depends_on, locations, .. } = links;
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
        depends_on,
        locations: if locations == [SERVER] { Box::default() } else { locations.into() },
        rules: rules.0,
        settings: private.ok().map(|private| private.settings),
        edited_at: (updated_at > created_at).then_some(updated_at),
    }
}
