//! A monitor from each of its locations: what it sees now, and how its response times moved.

use askama::Template;
use askama::filters::HtmlSafe;
use belfry_domain::Time;
use belfry_domain::location::Presence;
use belfry_domain::monitor::Status;
use belfry_ops::health::{Heartbeat, Latency, Sighting, UptimeView};
use itertools::Itertools;

use crate::web::charts::line;
use crate::web::show::{Figure, Markup, State};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "web/monitor_locations.html")]
pub struct LocationRows<'a> {
    rows: Vec<Row<'a>>,
    /// Milliseconds at the top of every line, so that they can be compared.
    top: u32,
    from: Time,
    until: Time,
}

impl HtmlSafe for LocationRows<'_> {}

struct Row<'a> {
    seen: &'a Sighting,
    /// Narrows the screen's chart and checks to it.
    address: String,
    /// Oldest first. None where nothing answered.
    times: Vec<(Time, Option<u32>)>,
    p95_ms: Option<u32>,
    passed_pct: Option<f64>,
}

impl<'a> LocationRows<'a> {
    /// The lines are of `checks`, which are newest first, or of `latency` if that is split.
    pub fn new(
        visit: &Visit,
        sightings: &'a [Sighting],
        checks: &[Heartbeat],
        latency: &Latency,
        uptime: &UptimeView,
    ) -> Self {
        let row = |seen: &'a Sighting| {
            let latency = latency.locations.iter().find(|it| it.location == seen.location);
            let counts = uptime.locations.iter().find(|it| it.location == seen.location);
            let checks = checks.iter().rev().filter(|it| it.location == seen.location);
            let periods = latency.iter().flat_map(|it| &it.series).map(|it| (it.since, it.avg_ms));
            Row {
                seen,
                address: visit.here_with(&[("location", &seen.location)]),
                times: periods
                    .chain(checks.map(|it| (it.checked_at, it.response_time_ms)))
                    .collect(),
                p95_ms: latency.and_then(|it| it.overall.p95_ms),
                passed_pct: counts.and_then(|it| it.passed_pct),
            }
        };
        let rows = sightings.iter().sorted_by_key(|it| urgency(it.status)).map(row).collect_vec();
        let times = || rows.iter().flat_map(|row| &row.times);
        let top = times().filter_map(|(_, millis)| *millis).max().unwrap_or(0);
        let span = times().map(|(at, _)| *at).minmax().into_option();
        let (from, until) = span.unwrap_or_default();
        Self { rows, top, from, until }
    }

    fn line(&self, row: &Row<'_>) -> Markup {
        line(&row.times, self.from..self.until, self.top)
    }
}

/// Failures come first.
fn urgency(status: Status) -> u8 {
    match status {
        Status::Down | Status::Pending => 0,
        Status::Degraded | Status::Unknown => 1,
        Status::Up | Status::Maintenance | Status::Paused => 2,
    }
}

impl Row<'_> {
    fn note(&self) -> &str {
        match (self.seen.state, &self.seen.last_check) {
            (Presence::Waiting, _) => "Its probe has not connected yet",
            (Presence::Silent, _) => "Its probe is silent",
            (Presence::Online, None) => "No recent check",
            (Presence::Online, Some(check)) => check.message.as_deref().unwrap_or_default(),
        }
    }

    fn latest_ms(&self) -> Option<u32> {
        self.seen.last_check.as_ref()?.response_time_ms
    }
}
