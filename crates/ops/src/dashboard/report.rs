//! Every monitor's uptime over one calendar month, in UTC.

use std::ops::Range;

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::time::DAY;
use belfry_store::Slice;
use belfry_store::monitors::Filter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::health::Shares;
use crate::{About, Error, File, Operation, Query, Reading, Result};

/// Get every monitor's uptime for one month, the worst first. The current month runs up to now.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
pub struct GetReport {
    /// YYYY-MM, in UTC. The current month when left out.
    pub month: Option<String>,
    /// Only monitors with this tag.
    pub tag: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "UptimeReport")]
pub struct Report {
    pub month: String,
    pub starts_at: Time,
    pub ends_at: Time,
    pub monitors: Vec<ReportLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReportLine {
    pub id: MonitorId,
    pub name: String,
    /// How many times it was down.
    pub outages: u64,
    #[serde(flatten)]
    pub shares: Shares,
}

impl Operation for GetReport {
    const ABOUT: About = About::viewer("get_uptime_report").get("/reports/uptime");
    type Output = Report;
}

impl Query for GetReport {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Report> {
        let whole = self.month.as_deref().map_or_else(|| month(&month_of(cx.now)), month);
        let whole =
            whole.ok_or_else(|| Error::invalid("month", "must be a month such as 2030-01"))?;
        let past = whole.start..whole.end.min(cx.now).max(whole.start);

        let filter = Filter { tag: self.tag.as_deref(), ..Filter::default() };
        let ids = cx.db.find_monitors(&filter, Slice::ALL).await?;
        let timelines = cx.db.timelines(&ids, past.start, cx.now).await?;
        let outages = cx.db.outage_counts(&ids, &past).await?;
        let lines = cx.db.all_statuses().await?.into_iter().filter_map(|line| {
            Some(ReportLine {
                shares: timelines.get(&line.id)?.over(past.clone()).into(),
                outages: outages.get(&line.id).copied().unwrap_or(0),
                id: line.id,
                name: line.name,
            })
        });
        let mut monitors: Vec<_> = lines.collect();
        let uptime = |line: &ReportLine| line.shares.uptime_pct.unwrap_or(f64::MAX);
        monitors.sort_by(|a, b| uptime(a).total_cmp(&uptime(b)).then_with(|| a.name.cmp(&b.name)));
        Ok(Report {
            month: month_of(whole.start),
            starts_at: whole.start,
            ends_at: whole.end,
            monitors,
        })
    }
}

fn month_of(time: Time) -> String {
    time.timestamp().strftime("%Y-%m").to_string()
}

fn month(text: &str) -> Option<Range<Time>> {
    let first = |month: &str| format!("{month}-01T00:00:00Z").parse::<Time>().ok();
    let start = first(text).filter(|start| month_of(*start) == text)?;
    Some(start..first(&month_of(start + DAY * 31))?)
}

/// Get the uptime report as a CSV file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct GetReportCsv(pub GetReport);

impl Operation for GetReportCsv {
    const ABOUT: About = About::viewer("get_uptime_report_csv").get("/reports/uptime.csv");
    const FILES: &[&str] = &["text/csv"];
    type Output = Report;

    fn file(report: &Report) -> Option<File> {
        let name = Some(format!("uptime-{}.csv", report.month));
        let text = csv_of(report).expect("every row has the same columns, and memory takes them");
        Some(File { media_type: "text/csv; charset=utf-8", name, text })
    }
}

impl Query for GetReportCsv {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Report> {
        self.0.run(cx).await
    }
}

fn csv_of(report: &Report) -> csv::Result<String> {
    let mut bytes = Vec::new();
    // Quoted text stays one cell also where a spreadsheet splits at semicolons.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(&mut bytes);
    writer.write_record([
        "id",
        "name",
        "uptime_pct",
        "outages",
        "down_seconds",
        "degraded_seconds",
        "maintenance_seconds",
        "no_data_seconds",
    ])?;
    for ReportLine { id, name, outages, shares } in &report.monitors {
        // A spreadsheet would run such a cell as a formula.
        let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        writer.serialize((
            id,
            format!("{guard}{name}"),
            shares.uptime_pct,
            outages,
            shares.down_seconds,
            shares.degraded_seconds,
            shares.maintenance_seconds,
            shares.no_data_seconds,
        ))?;
    }
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
