//! How a monitor's checks have gone, from hourly totals.

use belfry_domain::check::Timing;
use belfry_domain::history::Totals;
use belfry_domain::id::MonitorId;
use belfry_domain::{Time, location};
use belfry_openstatus::rpc::region;
use belfry_ops::{About, Error, Found, Operation, Query, Reading, Result};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::regions::{Atlas, Places};
use super::status::{Counts, TimeRange, locations};

/// Get how a monitor's checks have gone: counts, percentiles of the response time in milliseconds,
/// and the mean of each phase.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSummary {
    monitor_id: MonitorId,
    /// `1d` when left out.
    time_range: Option<TimeRange>,
    /// Count only the checks from these.
    regions: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    monitor_id: MonitorId,
    time_range: TimeRange,
    regions: Vec<String>,
    #[serde(flatten)]
    counts: Counts,
    p50: u32,
    p75: u32,
    p90: u32,
    p95: u32,
    p99: u32,
    /// Null when no check got an answer.
    timing: Option<Timing>,
    /// Empty when there was no check.
    last_ping_at: String,
}

impl Operation for GetSummary {
    const ABOUT: About = About::viewer("get_monitor_summary").tool();
    type Output = Summary;
}

impl Query for GetSummary {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Summary> {
        let (id, time_range) = (self.monitor_id, self.time_range.unwrap_or_default());
        cx.db.monitor(id).await?.found("monitor", id)?;
        let by_location = time_range.totals(cx, id).await?;
        let mut regions = locations(cx, id).await?;
        regions.extend(by_location.iter().map(|(name, _)| name.to_owned()));
        regions = regions.into_iter().sorted().dedup().collect();
        let chosen =
            self.regions.iter().flatten().map(|it| location::name(it)).unique().collect_vec();
        if let Some(other) = chosen.iter().find(|it| !regions.contains(it)) {
            let reason = format!("{other} is not one of the monitor's: {}", regions.join(", "));
            return Err(Error::invalid("regions", reason));
        }
        let regions = if chosen.is_empty() { regions } else { chosen };

        let (mut totals, mut last) = (Totals::default(), None);
        for region in &regions {
            let Some(its_totals) = by_location.get(region) else { continue };
            totals.merge(its_totals);
            let within = time_range.start(cx.now)..Time::MAX;
            let latest = cx.ops.checks_at(&mut cx.db, id, Some(region), within, 1).await?;
            last = last.max(latest.first().map(|it| it.at));
        }
        let [p50, p75, p90, p95, p99] =
            [0.5, 0.75, 0.9, 0.95, 0.99].map(|rank| totals.quantile_ms(rank).unwrap_or(0));
        Ok(Summary {
            monitor_id: id,
            time_range,
            regions,
            counts: Counts::from(&totals),
            p50,
            p75,
            p90,
            p95,
            p99,
            timing: totals.mean_timing(),
            last_ping_at: last.map(|at| at.to_string()).unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    id: MonitorId,
    time_range: Option<TimeRange>,
    #[serde(default)]
    regions: Vec<String>,
}

pub async fn summary(
    cx: &mut Reading<'_>,
    Request { id, time_range, regions }: Request,
) -> Result<Value> {
    let names = Atlas::load(&mut cx.db).await?.names(&Places { regions, private: Vec::new() })?;
    let summary = GetSummary { monitor_id: id, time_range, regions: Some(names) }.run(cx).await?;
    let mut reply = json!(summary);
    reply["id"] = json!(id);
    reply["regions"] = summary.regions.iter().filter_map(|name| region(name)).collect();
    Ok(reply)
}
