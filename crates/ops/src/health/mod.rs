//! How monitors stand and have stood, and how Belfry itself does.

mod check_now;
mod events;
mod explanation;
mod heartbeats;
mod instance;
mod latency;
mod locations;
mod push;
mod uptime;

use std::ops::RangeInclusive;

use belfry_domain::Problems;
use belfry_domain::id::MonitorId;
use belfry_store::Db;

pub use self::check_now::CheckNow;
pub use self::events::{EventView, GetEvent, ListEvents, MarkFalseOutage};
pub use self::explanation::{Explanation, WhyIsItDown};
pub use self::heartbeats::{GetHeartbeat, Heartbeat, ListHeartbeats};
pub use self::instance::{GetHealth, Health, InstanceSummary, Measure, Measures};
pub use self::latency::{Latency, LatencySummary, LocationLatency, ResponseTimes};
pub use self::locations::{LocationChecks, Sighting, sightings};
pub use self::push::Push;
pub use self::uptime::{GetUptime, MonitorHistory, Shares, UptimeDay, UptimeView};
use crate::{Entry, Found, Result};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<InstanceSummary>(),
        Entry::query::<GetHealth>(),
        Entry::query::<WhyIsItDown>(),
        Entry::query::<MonitorHistory>(),
        Entry::query::<GetUptime>(),
        Entry::query::<LatencySummary>(),
        Entry::query::<ListHeartbeats>(),
        Entry::query::<GetHeartbeat>(),
        Entry::query::<ListEvents>(),
        Entry::query::<GetEvent>(),
        Entry::command::<MarkFalseOutage>(),
        Entry::action::<CheckNow>(),
    ]
}

const DAYS: RangeInclusive<u32> = 1..=365;

async fn require_monitor(db: &mut Db, id: MonitorId) -> Result<()> {
    db.existing_monitors(&[id]).await?.get(&id).found("monitor", id).map(drop)
}

/// The name of the location that a query is narrowed to, if it is.
async fn known_location(db: &mut Db, typed: Option<String>) -> Result<Option<String>> {
    let Some(typed) = typed else { return Ok(None) };
    Ok(Some(crate::locations::find("location", &typed, &db.locations().await?)?.name.clone()))
}

fn within(field: &str, value: u32, allowed: RangeInclusive<u32>) -> Result<u32> {
    let mut problems = Problems::default();
    problems.range(field, value, allowed);
    Ok(problems.into_result().map(|()| value)?)
}
