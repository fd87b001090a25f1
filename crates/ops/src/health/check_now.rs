//! A check on demand. It is the schedule's own check, and counts as one.

use std::time::Duration;

use belfry_checks::{Checker, Mode, Settings};
use belfry_domain::Time;
use belfry_domain::history::{Entry, SERVER};
use belfry_domain::id::MonitorId;
use belfry_domain::location::Presence;
use belfry_domain::monitor::Status;
use belfry_domain::relay::Nudge;
use belfry_domain::status::Report;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::heartbeats::Heartbeat;
use crate::monitors::Private;
use crate::{About, Action, Actor, Body, Done, Error, Found, Operation, Ops, Result};

/// More than a monitor can gather while one check runs to its longest timeout.
const CHECKS_MEANWHILE: usize = 500;
/// Besides its timeout, for a probe to hear of a check and for the recorder to store it.
const ROUND_TRIP: Duration = Duration::from_secs(8);
const LOOK_AGAIN: Duration = Duration::from_millis(200);

/// Check a monitor now, and wait for the result. It counts like any other check, so a failure may
/// leave the monitor `pending` while it has retries left. If the server is not among its locations,
/// its probes are asked, and the first answer is returned.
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
        let timeout = monitor.rules.0.timeout();
        let entry = if links.locations.iter().any(|location| location == SERVER) {
            check_here(ops, id, &settings, timeout).await?
        } else {
            ask_probes(ops, id, links.locations, timeout).await?
        };
        let status = ops.store.read().await?.statuses(&[id]).await?.remove(&id);
        let status = status.found("monitor", id)?;
        let checked = Checked { status, heartbeat: entry.map(|entry| Heartbeat::new(id, entry)) };
        Ok(Done::new(checked, format!("checked {}", monitor.name)).on(id))
    }
}

async fn check_here(
    ops: &Ops,
    id: MonitorId,
    settings: &Settings,
    timeout: Duration,
) -> Result<Option<Entry>> {
    let at = ops.clock.now();
    let check = Checker::new(ops.network.clone()).run(settings, timeout, at).await;
    ops.report(id, Report::Checked(check)).await?;
    let mut db = ops.store.read().await?;
    Ok(ops.checks_at(&mut db, id, Some(SERVER), at..Time::MAX, CHECKS_MEANWHILE).await?.pop())
}

async fn ask_probes(
    ops: &Ops,
    id: MonitorId,
    locations: Vec<String>,
    timeout: Duration,
) -> Result<Option<Entry>> {
    let (at, until) = (ops.clock.now(), Instant::now() + timeout + ROUND_TRIP);
    let known = ops.store.read().await?.locations().await?;
    if !known.iter().any(|it| locations.contains(&it.name) && it.presence(at) == Presence::Online) {
        let names = locations.join(" or ");
        return Err(Error::Conflict(format!(
            "no probe is online at {names} to check monitor {id}"
        )));
    }
    let mut tx = ops.store.write().await?;
    tx.put_nudges(locations.into_iter().map(|it| (it, Nudge::Hurry(id))).collect(), at).await?;
    tx.commit().await?;
    loop {
        sleep(LOOK_AGAIN).await;
        // Only a stored check is sure to show in the stored status.
        let entry =
            ops.store.read().await?.checks(id, at..Time::MAX, CHECKS_MEANWHILE).await?.pop();
        if entry.is_some() || Instant::now() >= until {
            return Ok(entry);
        }
    }
}
