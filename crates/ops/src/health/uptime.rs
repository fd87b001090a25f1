//! Uptime over days. Percentages and seconds come from events; counts come from totals.

use belfry_domain::Time;
use belfry_domain::history::{ByLocation, Totals};
use belfry_domain::id::MonitorId;
use belfry_domain::time::DAY;
use belfry_domain::uptime::Uptime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::heartbeats::{Heartbeat, latest};
use super::locations::{LocationChecks, apart};
use super::{DAYS, known_location, require_monitor, within};
use crate::{About, Operation, Query, Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Uptime")]
pub struct UptimeView {
    pub monitor_id: MonitorId,
    pub days: u32,
    #[serde(flatten)]
    pub shares: Shares,
    pub uptime_24h_pct: Option<f64>,
    /// Each UTC day, oldest first, ending with today.
    pub daily: Vec<UptimeDay>,
    /// How each location's checks went, unless only the server made any. The uptime itself follows
    /// the status that the locations agreed on.
    pub locations: Vec<LocationChecks>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shares {
    /// The share of watched time outside maintenance that was not down, rounded down. Null when
    /// there was no such time.
    pub uptime_pct: Option<f64>,
    pub down_seconds: u64,
    pub degraded_seconds: u64,
    pub maintenance_seconds: u64,
    /// Before the first check, paused, unknown, or with Belfry not running.
    pub no_data_seconds: u64,
}

impl From<Uptime> for Shares {
    fn from(uptime: Uptime) -> Self {
        Self {
            uptime_pct: uptime.percent(),
            down_seconds: uptime.down.as_secs(),
            degraded_seconds: uptime.degraded.as_secs(),
            maintenance_seconds: uptime.maintenance.as_secs(),
            no_data_seconds: uptime.no_data.as_secs(),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UptimeDay {
    /// YYYY-MM-DD.
    pub day: String,
    /// How many checks, from all locations, ended in each status.
    pub up: u64,
    pub degraded: u64,
    pub pending: u64,
    pub down: u64,
    pub maintenance: u64,
    pub unknown: u64,
    pub avg_ms: Option<u32>,
    #[serde(flatten)]
    pub shares: Shares,
}

/// The start of the first of `days` UTC days that end with today.
pub(super) fn first_day(days: u32, now: Time) -> Time {
    now.floor(DAY) - DAY * (days - 1)
}

async fn uptime(cx: &mut Reading<'_>, id: MonitorId, days: u32) -> Result<UptimeView> {
    let days = within("days", days, DAYS)?;
    require_monitor(&mut cx.db, id).await?;
    let (now, first) = (cx.now, first_day(days, cx.now));
    let timeline = &cx.db.timelines(&[id], first.min(now - DAY), now).await?[&id];
    let mut totals = cx.db.daily_totals_by_location(id, first).await?;
    let overall: ByLocation = totals.values().collect();
    let day = |start: Time| {
        let totals = totals.remove(&start).unwrap_or_default().into_totals(None);
        let Totals { up, degraded, pending, down, maintenance, unknown, .. } = totals;
        UptimeDay {
            day: start.timestamp().strftime("%F").to_string(),
            up,
            degraded,
            pending,
            down,
            maintenance,
            unknown,
            avg_ms: totals.mean_ms(),
            shares: timeline.over(start..now.min(start + DAY)).into(),
        }
    };
    Ok(UptimeView {
        monitor_id: id,
        days,
        shares: timeline.over(first..now).into(),
        uptime_24h_pct: timeline.over(now - DAY..now).percent(),
        daily: (0..days).map(|days| first + DAY * days).map(day).collect(),
        locations: apart(&overall).map(LocationChecks::from).collect(),
    })
}

/// Get a monitor's uptime, in all and day by day.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetUptime {
    pub id: MonitorId,
    /// How many UTC days, ending with today. 30 when left out.
    #[schemars(range(min = 1, max = 365))]
    pub days: Option<u32>,
}

impl Operation for GetUptime {
    const ABOUT: About = About::viewer("get_uptime").get("/monitors/{id}/uptime");
    type Output = UptimeView;
}

impl Query for GetUptime {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<UptimeView> {
        uptime(cx, self.id, self.days.unwrap_or(30)).await
    }
}

/// Get a monitor's uptime day by day, and its latest checks.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct MonitorHistory {
    pub id: MonitorId,
    /// How many UTC days, ending with today. 7 when left out.
    #[schemars(range(min = 1, max = 365))]
    pub days: Option<u32>,
    /// How many checks. 20 when left out.
    #[schemars(range(max = 100))]
    pub checks: Option<u32>,
    /// List only checks from the location of this name.
    pub location: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct History {
    pub monitor_id: MonitorId,
    pub days: u32,
    pub uptime: UptimeView,
    /// Newest first. Absent when `checks` is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recent_checks: Option<Vec<Heartbeat>>,
}

impl Operation for MonitorHistory {
    const ABOUT: About = About::viewer("monitor_history").get("/monitors/{id}/history").tool();
    type Output = History;
}

impl Query for MonitorHistory {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<History> {
        let count = within("checks", self.checks.unwrap_or(20), 0..=100)?;
        let location = known_location(&mut cx.db, self.location).await?;
        let entries = latest(cx, self.id, location.as_deref(), count as usize).await?.into_iter();
        let recent_checks =
            (count > 0).then(|| entries.map(|it| Heartbeat::new(self.id, it)).collect());
        let uptime = uptime(cx, self.id, self.days.unwrap_or(7)).await?;
        Ok(History { monitor_id: self.id, days: uptime.days, uptime, recent_checks })
    }
}
