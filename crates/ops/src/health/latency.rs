//! Response times over hours or days, from totals.

use belfry_domain::Time;
use belfry_domain::check::Timing;
use belfry_domain::history::{ByLocation, Totals};
use belfry_domain::id::MonitorId;
use belfry_domain::time::{DAY, HOUR};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::locations::apart;
use super::uptime::first_day;
use super::{DAYS, known_location, require_monitor, within};
use crate::{About, Operation, Query, Reading, Result};

const MOST_DAYS_BY_HOUR: u32 = 2;

/// Get a monitor's response times: percentiles, the mean of each phase, and how they moved. Only
/// checks that got an answer count.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct LatencySummary {
    pub id: MonitorId,
    /// How far back to look; 1 when left out. Up to 2 days come by the hour, and more by UTC day.
    #[schemars(range(min = 1, max = 365))]
    pub days: Option<u32>,
    /// Count only the checks from the location of this name.
    pub location: Option<String>,
    /// Give each of `locations` a series of its own.
    #[serde(default)]
    pub split: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Latency {
    pub monitor_id: MonitorId,
    pub days: u32,
    #[serde(flatten)]
    pub overall: ResponseTimes,
    /// Each hour or day that had checks, oldest first.
    pub series: Vec<ResponseTimes>,
    /// Each location that made checks, unless only the server did.
    pub locations: Vec<LocationLatency>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LocationLatency {
    pub location: String,
    #[serde(flatten)]
    pub overall: ResponseTimes,
    /// Empty without `split`.
    pub series: Vec<ResponseTimes>,
}

/// Percentiles are within 1%.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ResponseTimes {
    pub since: Time,
    pub checks: u64,
    pub answered: u64,
    pub avg_ms: Option<u32>,
    pub min_ms: Option<u32>,
    pub p50_ms: Option<u32>,
    pub p90_ms: Option<u32>,
    pub p95_ms: Option<u32>,
    pub p99_ms: Option<u32>,
    pub max_ms: Option<u32>,
    pub avg_timing: Option<Timing>,
}

impl ResponseTimes {
    fn new(since: Time, totals: &Totals) -> Self {
        let [min_ms, p50_ms, p90_ms, p95_ms, p99_ms, max_ms] =
            [0.0, 0.5, 0.9, 0.95, 0.99, 1.0].map(|quantile| totals.quantile_ms(quantile));
        Self {
            since,
            checks: totals.checks(),
            answered: totals.answered(),
            avg_ms: totals.mean_ms(),
            min_ms,
            p50_ms,
            p90_ms,
            p95_ms,
            p99_ms,
            max_ms,
            avg_timing: totals.mean_timing(),
        }
    }
}

impl Operation for LatencySummary {
    const ABOUT: About = About::viewer("latency_summary").get("/monitors/{id}/latency").tool();
    type Output = Latency;
}

impl Query for LatencySummary {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Latency> {
        let days = within("days", self.days.unwrap_or(1), DAYS)?;
        require_monitor(&mut cx.db, self.id).await?;
        let location = known_location(&mut cx.db, self.location).await?;
        let (since, periods) = if days <= MOST_DAYS_BY_HOUR {
            let since = (cx.now - DAY * days).floor(HOUR);
            (since, cx.db.hourly_totals_by_location(self.id, since, cx.now).await?)
        } else {
            let since = first_day(days, cx.now);
            (since, cx.db.daily_totals_by_location(self.id, since).await?)
        };
        let overall: ByLocation = periods.values().collect();
        let of_location = |(name, totals): (&str, &Totals)| {
            let series = periods.iter().filter(|_| self.split);
            let series = series.filter_map(|(at, it)| Some(ResponseTimes::new(*at, it.get(name)?)));
            let overall = ResponseTimes::new(since, totals);
            LocationLatency { location: name.to_owned(), overall, series: series.collect() }
        };
        let locations = apart(&overall).map(of_location).collect();
        let times = |(since, totals): (Time, ByLocation)| {
            ResponseTimes::new(since, &totals.into_totals(location.as_deref()))
        };
        Ok(Latency {
            monitor_id: self.id,
            days,
            overall: times((since, overall)),
            series: periods.into_iter().map(times).filter(|it| it.checks > 0).collect(),
            locations,
        })
    }
}
