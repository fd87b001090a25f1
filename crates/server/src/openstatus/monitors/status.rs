//! How a monitor stands in each region.

use belfry_domain::history::{ByLocation, SERVER, Totals};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::time::DAY;
use belfry_domain::{Time, word_enum};
use belfry_openstatus::rpc::region;
use belfry_ops::health::sightings;
use belfry_ops::{About, Found, Operation, Query, Reading, Result};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

word_enum! {
    pub enum State {
        Active = "active",
        Degraded = "degraded",
        Error = "error",
    }
}

impl State {
    /// A failure that retries have yet to confirm changes nothing.
    pub fn of(status: Status) -> Option<Self> {
        match status {
            Status::Up | Status::Pending => Some(Self::Active),
            Status::Degraded => Some(Self::Degraded),
            Status::Down => Some(Self::Error),
            Status::Unknown | Status::Maintenance | Status::Paused => None,
        }
    }
}

word_enum! {
    #[derive(Default)]
    pub enum TimeRange {
        #[default]
        Day = "1d",
        Week = "7d",
        Fortnight = "14d",
    }
}

impl TimeRange {
    pub fn start(self, now: Time) -> Time {
        match self {
            Self::Day => now - DAY,
            Self::Week => now - DAY * 7,
            Self::Fortnight => now - DAY * 14,
        }
    }

    pub async fn totals(self, cx: &mut Reading<'_>, id: MonitorId) -> Result<ByLocation> {
        let hours = cx.db.hourly_totals_by_location(id, self.start(cx.now), cx.now).await?;
        Ok(hours.values().collect())
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    total_successful: u64,
    total_degraded: u64,
    total_failed: u64,
}

impl From<&Totals> for Counts {
    fn from(it: &Totals) -> Self {
        let total_failed = it.pending + it.down;
        Self { total_successful: it.up, total_degraded: it.degraded, total_failed }
    }
}

pub async fn locations(cx: &mut Reading<'_>, id: MonitorId) -> Result<Vec<String>> {
    Ok(cx.db.links(&[id]).await?.remove(&id).unwrap_or_default().locations)
}

/// Get how a monitor stands now in each region. A region is left out while it cannot tell, and
/// all are while the monitor is paused or in maintenance.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStatus {
    monitor_id: MonitorId,
    /// Also count each region's checks over this time.
    time_range: Option<TimeRange>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    monitor_id: MonitorId,
    regions: Vec<RegionStatus>,
}

#[derive(Serialize, JsonSchema)]
struct RegionStatus {
    region: String,
    status: State,
    #[serde(flatten)]
    counts: Option<Counts>,
}

impl Operation for GetStatus {
    const ABOUT: About = About::viewer("get_monitor_status").tool();
    type Output = Standing;
}

impl Query for GetStatus {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Standing> {
        let id = self.monitor_id;
        let (monitor, standing) = cx.db.standings(&[id]).await?.pop().found("monitor", id)?;
        let names = locations(cx, id).await?;
        let seen = sightings(cx, &monitor, &names).await?.into_iter();
        let only_server = (names == [SERVER]).then(|| (SERVER.to_owned(), standing.status));
        let totals = match self.time_range {
            Some(range) => Some(range.totals(cx, id).await?),
            None => None,
        };
        let regions = seen.map(|it| (it.location, it.status)).chain(only_server);
        let regions = regions.filter_map(|(region, status)| {
            let counts =
                totals.as_ref().map(|it| it.get(&region).map(Counts::from).unwrap_or_default());
            Some(RegionStatus { region, status: State::of(status)?, counts })
        });
        Ok(Standing { monitor_id: id, regions: regions.collect() })
    }
}

pub async fn status(cx: &mut Reading<'_>, id: MonitorId) -> Result<Value> {
    let regions = GetStatus { monitor_id: id, time_range: None }.run(cx).await?.regions;
    let regions =
        regions.iter().map(|it| json!({ "region": region(&it.region), "status": it.status }));
    Ok(json!({ "id": id, "regions": regions.collect_vec() }))
}
