//! A check on demand. It is the schedule's own check, and counts as one.

use belfry_checks::{Checker, Mode};
use belfry_domain::Time;
use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::Report;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::heartbeats::Heartbeat;
use crate::monitors::Private;
use crate::{About, Action, Actor, Body, Done, Error, Found, Operation, Ops, Result};

/// More than a monitor can gather while one check runs to its longest timeout.
const CHECKS_MEANWHILE: usize = 500;

/// Check a monitor now from the server, and wait for the result. It counts like any other check, so a failure may
/// leave the monitor `pending` while it has retries left.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckNow {
    pub id: MonitorId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checked {
    pub status: Status,
    /// Null when no running server recorded the check in time. It is recorded when one can.
    pub heartbeat: Option<Heartbeat>,
}

impl Operation for CheckNow {
    const ABOUT: About =
        About::editor("check_now").post("/monitors/{id}/check").body(Body::None).tool();
    type Output = Checked;
}

impl Action for CheckNow {
    async fn run(self, ops: &Ops, _: &Actor) -> Result<Done<Checked>> {
        let Self { id } = self;
        let monitor = ops.store.read().await?.monitor(id).await?.found("monitor", id)?;
        let Private { settings, .. } = ops.store.unseal(&monitor.sealed)?;
        if !monitor.active {
            return Err(Error::Conflict(format!("monitor {id} is paused; resume it first")));
        }
        if !matches!(settings.mode(), Mode::Polled) {
            let kind = settings.monitor_type();
            return Err(Error::Conflict(format!("Belfry does not run checks for {kind} monitors")));
        }
        let links = ops.store.read().await?.links(&[id]).await?.remove(&id).unwrap_or_default();
        if !links.locations.iter().any(|it| it == SERVER) {
            let probes = links.locations.join(", ");
            return Err(Error::Conflict(format!(
                "monitor {id} is checked only from {probes}, on its schedule"
            )));
        }
        let at = ops.clock.now();
        let check =
            Checker::new(ops.network.clone()).run(&settings, monitor.rules.0.timeout(), at).await;
        ops.report(id, Report::Checked(check)).await?;

        let mut db = ops.store.read().await?;
        let status = db.statuses(&[id]).await?.remove(&id).found("monitor", id)?;
        let entry =
            ops.checks_at(&mut db, id, Some(SERVER), at..Time::MAX, CHECKS_MEANWHILE).await?.pop();
        let checked = Checked { status, heartbeat: entry.map(|entry| Heartbeat::new(id, entry)) };
        Ok(Done::new(checked, format!("checked {}", monitor.name)).on(id))
    }
}
