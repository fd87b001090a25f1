//! What each of a monitor's locations sees, and has seen.

use belfry_domain::Time;
use belfry_domain::history::{ByLocation, SERVER, Totals};
use belfry_domain::location::{Presence, SILENT_AFTER};
use belfry_domain::monitor::Status;
use belfry_store::locations::Location;
use belfry_store::monitors::Monitor;
use schemars::JsonSchema;
use serde::Serialize;

use super::heartbeats::Heartbeat;
use crate::{Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sighting {
    pub location: String,
    pub label: String,
    /// Of the location itself.
    pub state: Presence,
    /// The monitor's, as seen from there. It is unknown while the location is silent.
    pub status: Status,
    /// Null when there is no recent one.
    pub last_check: Option<Heartbeat>,
}

/// None for a monitor that the server alone checks.
pub async fn sightings(
    cx: &mut Reading<'_>,
    monitor: &Monitor,
    names: &[String],
) -> Result<Vec<Sighting>> {
    if names == [SERVER] {
        return Ok(Vec::new());
    }
    let (rules, now) = (monitor.rules.0, cx.now);
    let since = now - rules.interval().max(rules.retry_interval()) * 2 - SILENT_AFTER;
    let checks = cx.ops.checks(&mut cx.db, monitor.id, since..Time::MAX, usize::MAX).await?;
    let sighting = |location: Location| {
        let state = location.presence(now);
        let last = checks.iter().find(|it| it.result.location == location.name);
        let status = match last {
            _ if !monitor.active => Status::Paused,
            Some(last) if state == Presence::Online => last.result.status,
            _ => Status::Unknown,
        };
        let last_check = last.map(|it| Heartbeat::new(monitor.id, it.clone()));
        Sighting { location: location.name, label: location.label, state, status, last_check }
    };
    let locations = cx.db.locations().await?.into_iter();
    Ok(locations.filter(|it| names.contains(&it.name)).map(sighting).collect())
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LocationChecks {
    pub location: String,
    pub checks: u64,
    /// Those that left it pending or down there.
    pub failed: u64,
    /// The share that passed, rounded down, of those outside maintenance that could tell.
    pub passed_pct: Option<f64>,
    pub avg_ms: Option<u32>,
}

impl From<(&str, &Totals)> for LocationChecks {
    fn from((location, totals): (&str, &Totals)) -> Self {
        let (passed, failed) = (totals.up + totals.degraded, totals.pending + totals.down);
        Self {
            location: location.to_owned(),
            checks: totals.checks(),
            failed,
            passed_pct: (passed * 10_000).checked_div(passed + failed).map(|it| it as f64 / 100.0),
            avg_ms: totals.mean_ms(),
        }
    }
}

/// Each location's totals, or none if they would only repeat the server's.
pub(super) fn apart(totals: &ByLocation) -> impl Iterator<Item = (&str, &Totals)> {
    let has_probes = totals.iter().any(|(location, _)| location != SERVER);
    totals.iter().filter(move |_| has_probes)
}
