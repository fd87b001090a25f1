//! One monitor: how it stands and why, its response times, its uptime, and its past.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_checks::MonitorType;
use belfry_domain::Time;
use belfry_domain::check::Detail;
use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::history::SERVER;
use belfry_domain::id::{CheckId, MonitorId, OutageId};
use belfry_domain::monitor::Status;
use belfry_domain::status::EventKind;
use belfry_domain::time::{DAY, HOUR};
use belfry_domain::word::Word;
use belfry_ops::alerts::channels::ListChannels;
use belfry_ops::alerts::mutes::ListMutes;
use belfry_ops::alerts::open::{Acknowledge, ListAlerts, OpenAlert};
use belfry_ops::health::{
    CheckNow, EventView, Explanation, GetEvent, GetHeartbeat, GetUptime, Heartbeat, Latency,
    LatencySummary, ListEvents, ListHeartbeats, MarkFalseOutage, UptimeView, WhyIsItDown,
};
use belfry_ops::monitors::{DeleteMonitor, GetMonitor, MonitorView, PauseMonitor, ResumeMonitor};
use belfry_ops::{Cursor, Error, Limit, List, Ops};

use super::first_steps::FirstSteps;
use super::monitor_locations::LocationRows;
use super::pieces::{Evidence, Reply, Snippet};
use crate::web::buttons::{button, button_to};
use crate::web::charts::{Columns, Days, Waterfall};
use crate::web::guard::Outcome;
use crate::web::show::{Count, Figure, Moment, Sentence, State};
use crate::web::visit::Visit;

const CHARTED_CHECKS: u32 = 60;
const LISTED_CHECKS: usize = 6;
/// Each range of the chart by its days, where 0 is the latest checks one by one.
const RANGES: [(u32, &str); 5] =
    [(0, "Latest"), (1, "24 h"), (7, "7 days"), (30, "30 days"), (90, "90 days")];

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/monitors/{id}", get(monitor))
        .route("/monitors/{id}/check", button::<CheckNow>("Checked."))
        .route("/monitors/{id}/pause", button::<PauseMonitor>("Paused."))
        .route("/monitors/{id}/resume", button::<ResumeMonitor>("Resumed."))
        .route("/monitors/{id}/acknowledge", button::<Acknowledge>("Acknowledged. Reminders stop."))
        .route("/monitors/{id}/delete", button_to::<DeleteMonitor>("", "The monitor is deleted."))
        .route("/monitors/{id}/checks", get(checks))
        .route("/monitors/{id}/checks/{check_id}", get(check))
        .route("/monitors/{id}/events", get(events))
        .route("/monitors/{id}/events/{event_id}", get(event))
        .route(
            "/monitors/{id}/events/{event_id}/mark",
            button::<MarkFalseOutage>("Uptime now follows that."),
        )
}

#[derive(Template)]
#[template(path = "web/monitor.html")]
struct MonitorScreen<'a> {
    visit: &'a Visit,
    monitor: &'a MonitorView,
    why: &'a Explanation,
    locations: Option<LocationRows<'a>>,
    /// The one that the chart and the checks are narrowed to.
    location: Option<String>,
    alert: Option<OpenAlert>,
    muted_until: Option<Time>,
    /// The names of those that it alerts.
    channels: Vec<String>,
    uptime: UptimeView,
    days: u32,
    latency: Latency,
    chart: Columns,
    checks: Vec<Heartbeat>,
    events: Vec<EventView>,
    push: Option<Snippet>,
    first_steps: Option<FirstSteps>,
}

async fn monitor(Path(id): Path<MonitorId>, visit: Visit) -> Outcome {
    let (monitor, now) = (visit.query(GetMonitor { id }).await?, visit.ops.clock.now());
    let days = visit.parameter("days").unwrap_or(0);
    let location: Option<String> = visit.parameter("location");
    let why = visit.query(WhyIsItDown { id }).await?;
    let uptime = visit.query(GetUptime { id, days: Some(90) }).await?;
    let (split, within) = (days > 0, Some(days.max(1)));
    let latency =
        visit.query(LatencySummary { id, days: within, location: location.clone(), split }).await?;
    let mut checks = list_checks(&visit, id, location.clone(), CHARTED_CHECKS).await?.data;
    let mut locations = None;
    if !why.locations.is_empty() {
        let lined = if split { 0 } else { CHARTED_CHECKS * why.locations.len() as u32 };
        let lined = list_checks(&visit, id, None, lined).await?.data;
        locations = Some(LocationRows::new(&visit, &why.locations, &lined, &latency, &uptime));
    }
    let chart = match days {
        0 => Columns::of_checks(&checks, CHARTED_CHECKS.into(), now),
        1 | 2 => Columns::of_periods(&latency, HOUR, now),
        _ => Columns::of_periods(&latency, DAY, now),
    };
    checks.truncate(LISTED_CHECKS);

    let mut alerts =
        visit.query(ListAlerts { limit: Limit(1), cursor: Some(Cursor(id.0 - 1)) }).await?;
    let mutes = visit.query(ListMutes {}).await?.data;
    let mut channels = visit.query(ListChannels::default()).await?.data;
    channels.retain(|it| monitor.links.notifications.iter().any(|link| link.channel_id == it.id));
    let home = visit.home().await?;
    let push = monitor.push_token.as_ref().filter(|_| visit.is_editor()).map(|token| Snippet {
        heading: "Have the job call this when it succeeds",
        text: format!("curl -fsS {home}/api/push/{token}"),
    });
    let screen = MonitorScreen {
        visit: &visit,
        monitor: &monitor,
        why: &why,
        locations,
        location,
        alert: alerts.data.pop().filter(|alert| alert.monitor_id == id && alert.standing.is_some()),
        muted_until: mutes.iter().find(|mute| mute.monitor_id == Some(id)).map(|mute| mute.ends_at),
        channels: channels.into_iter().map(|channel| channel.name).collect(),
        uptime,
        days,
        latency,
        chart,
        checks,
        events: list_events(&visit, id, 12).await?.data,
        push,
        first_steps: FirstSteps::remaining(&visit).await?,
    };
    visit.show(&monitor.name, &screen).await
}

impl MonitorScreen<'_> {
    fn is_group(&self) -> bool {
        self.why.monitor.brief.monitor_type == MonitorType::Group.as_str()
    }

    fn is_polled(&self) -> bool {
        self.why.monitor.brief.monitor_type.parse().is_ok_and(belfry_checks::MonitorType::is_polled)
    }

    /// Nothing for a monitor with one location.
    fn quorum(&self) -> String {
        match (self.monitor.links.locations.len(), self.monitor.rules.quorum) {
            (1, _) => String::new(),
            (all, Some(quorum)) => format!(", at {quorum} of its {all} locations"),
            (all, None) => format!(", at a majority of its {all} locations"),
        }
    }

    fn everywhere(&self) -> String {
        self.visit.here_with(&[("location", "")])
    }

    /// Maintenance and pauses are not dated by checks.
    fn since(&self) -> Option<Time> {
        let outage = self.why.ongoing_outage.as_ref().map(|outage| outage.started_at);
        let since = outage.or(self.monitor.raw_status_since);
        since.filter(|_| self.monitor.raw_status == Some(self.monitor.status))
    }

    fn interval(&self) -> String {
        self.monitor.rules.interval().as_secs().figure()
    }

    /// Each range's label and address, and whether it is the one shown.
    fn ranges(&self) -> impl Iterator<Item = (&'static str, String, bool)> {
        let to = |days: u32| self.visit.here_with(&[("days", &days.to_string())]);
        RANGES.into_iter().map(move |(days, label)| (label, to(days), days == self.days))
    }
}

async fn list_checks(
    visit: &Visit,
    id: MonitorId,
    location: Option<String>,
    limit: u32,
) -> Result<List<Heartbeat>, Error> {
    let (limit, cursor) = (Limit(limit), visit.cursor());
    visit.query(ListHeartbeats { id, since: None, location, limit, cursor }).await
}

/// Without the recoveries, since each outage shows its own end.
async fn list_events(visit: &Visit, id: MonitorId, limit: u32) -> Result<List<EventView>, Error> {
    let mut events =
        visit.query(ListEvents { id, limit: Limit(limit), cursor: visit.cursor() }).await?;
    events.data.retain(|event| !matches!(event.kind, EventKind::Up | EventKind::Resumed));
    Ok(events)
}

/// A long list of either.
#[derive(Template)]
#[template(path = "web/monitor_past.html")]
struct Past {
    monitor: MonitorView,
    title: &'static str,
    checks: Vec<Heartbeat>,
    events: Vec<EventView>,
    more: Option<String>,
}

async fn checks(Path(id): Path<MonitorId>, visit: Visit) -> Outcome {
    let List { data: checks, next_cursor } =
        list_checks(&visit, id, visit.parameter("location"), 100).await?;
    let (monitor, more) = (visit.query(GetMonitor { id }).await?, visit.more(&next_cursor));
    visit.show("Checks", &Past { monitor, title: "Checks", checks, events: Vec::new(), more }).await
}

async fn events(Path(id): Path<MonitorId>, visit: Visit) -> Outcome {
    let List { data: events, next_cursor } = list_events(&visit, id, 100).await?;
    let (monitor, more) = (visit.query(GetMonitor { id }).await?, visit.more(&next_cursor));
    let title = "Outages and events";
    visit.show(title, &Past { monitor, title, checks: Vec::new(), events, more }).await
}

#[derive(Template)]
#[template(path = "web/check.html")]
struct CheckScreen {
    monitor: MonitorView,
    check: Heartbeat,
    waterfall: Waterfall,
    detail: Option<Box<Detail>>,
}

async fn check(Path((id, heartbeat_id)): Path<(MonitorId, CheckId)>, visit: Visit) -> Outcome {
    let found = visit.query(GetHeartbeat { id, heartbeat_id }).await?;
    let (check, detail) = (found.heartbeat, found.detail);
    let broken = detail.as_ref().and_then(|detail| detail.phase).map(|phase| phase as usize);
    let waterfall = Waterfall { timing: check.timing, usual: None, broken };
    let monitor = visit.query(GetMonitor { id }).await?;
    visit.show("Check", &CheckScreen { monitor, check, waterfall, detail }).await
}

#[derive(Template)]
#[template(path = "web/event.html")]
struct EventScreen<'a> {
    visit: &'a Visit,
    monitor: MonitorView,
    event: EventView,
    diagnosis: Option<Diagnosis>,
}

async fn event(Path((id, event_id)): Path<(MonitorId, OutageId)>, visit: Visit) -> Outcome {
    let found = visit.query(GetEvent { id, event_id }).await?;
    let monitor = visit.query(GetMonitor { id }).await?;
    let screen =
        EventScreen { visit: &visit, monitor, event: found.event, diagnosis: found.diagnosis };
    visit.show("Outage", &screen).await
}
