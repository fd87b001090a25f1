//! Ninety days of made-up history, so that every screen has something to show. Each of its checks,
//! outages and incidents says that it is a sample.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use belfry_domain::history::{Entry, EntryResult};
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::incident::{Impact, Severity, Stage};
use belfry_domain::monitor::Status;
use belfry_domain::status::{Event, EventKind, State};
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_domain::{Cause, Time};
use belfry_net::Clock;
use belfry_ops::incidents::{AffectedChoice, CreateIncident, NewUpdate, UpdateIncident};
use belfry_ops::pages::{ListComponents, ListPages};
use belfry_ops::{Actor, Ops};
use belfry_store::states::Kept;
use fastrand::Rng;

pub const LENGTH: Duration = DAY.saturating_mul(90);

/// Each outage's monitor, how many hours ago it began, its minutes, its cause and its symptom.
const OUTAGES: [(&str, u32, u32, Cause, &str); 9] = [
    ("API", 1830, 12, Cause::ConnectionRefused, "The connection was refused"),
    ("Search", 1475, 140, Cause::Slow, "The answer was slow"),
    ("Checkout", 1204, 47, Cause::ServerError, "HTTP 502 Bad Gateway"),
    ("Downloads", 890, 4, Cause::ResponseTimeout, "No answer came in time"),
    ("Checkout", 610, 25, Cause::Slow, "The answer was slow"),
    ("Sign-in", 437, 18, Cause::WrongContent, "The keyword was missing"),
    ("Checkout", 222, 9, Cause::ServerError, "HTTP 503 Service Unavailable"),
    ("Search", 75, 35, Cause::Slow, "The answer was slow"),
    ("Downloads", 15, 40, Cause::ResponseTimeout, "No answer came in time"),
];

/// `ops` as it would act at `time`.
pub fn at(ops: &Ops, time: Time) -> Ops {
    Ops { clock: Clock::new(move || time), ..ops.clone() }
}

/// Call it before the engine runs.
pub async fn make_up(ops: &Ops) -> Result<()> {
    let now = ops.clock.now();
    let monitors = ops.store.read().await?.monitor_labels().await?;
    let mut events = Vec::new();
    for (id, (name, hours_ago, minutes, cause, symptom)) in (1..).zip(OUTAGES) {
        let monitor = monitors.iter().find(|monitor| monitor.name == name).context(name)?;
        let started_at = now - HOUR * hours_ago;
        events.push(Event {
            id: OutageId(id),
            monitor_id: monitor.id,
            kind: if cause == Cause::Slow { EventKind::Degraded } else { EventKind::Down },
            started_at,
            ended_at: Some(started_at + MINUTE * minutes),
            cause: Some(cause),
            message: format!("{symptom} (sample data)"),
        });
    }

    let mut tx = ops.store.write().await?;
    for monitor in &monitors {
        let last_outage = events.iter().rfind(|event| event.monitor_id == monitor.id);
        let mut state = State::new(last_outage.map_or(now - LENGTH, |event| span(event).end));
        (state.status, state.raw_status) = (Status::Up, Status::Up);
        state.watched_since = Some(now - LENGTH);
        let kept = Kept { state, memory: Default::default(), expectation: None };
        tx.put_states(&[(monitor.id, &kept, None)]).await?;
    }
    tx.put_events(&events, &HashMap::new()).await?;
    tx.note_progress(now, events.len() as i64).await?;
    let mut random = Rng::with_seed(1);
    for monitor in &monitors {
        let answers = monitor.monitor_type != "tcp";
        let check = |at| (monitor.id, check(monitor.id, answers, at, &events, &mut random));
        tx.append_checks(&times(now).map(check).collect::<Vec<_>>(), now - HOUR).await?;
    }
    tx.commit().await?;
    while ops.store.pack_checks(now + HOUR).await? {}

    for event in events.iter().filter(|event| event.kind == EventKind::Down) {
        tell(ops, event).await?;
    }
    Ok(())
}

/// Every ten minutes of the last two days, and before that of one hour in each day.
fn times(now: Time) -> impl Iterator<Item = Time> {
    let all = (1..LENGTH.as_secs() as u32 / 600).rev().map(move |turn| now - MINUTE * 10 * turn);
    all.filter(move |at| now.since(*at) < DAY * 2 || at.since(at.floor(DAY)) < HOUR)
}

/// `answers` is false for a check that only connects.
fn check(monitor: MonitorId, answers: bool, at: Time, events: &[Event], random: &mut Rng) -> Entry {
    let outage =
        events.iter().find(|event| event.monitor_id == monitor && span(event).contains(&at));
    let status = match outage.map(|outage| outage.kind) {
        None => Status::Up,
        Some(EventKind::Degraded) => Status::Degraded,
        Some(_) => Status::Down,
    };
    let hour = at.since(at.floor(DAY)).as_secs_f64() / 3600.0;
    let load = 1.0 + 0.3 * (hour / 24.0 * std::f64::consts::TAU).sin();
    let wait = if status == Status::Degraded { 900.0 } else { 55.0 * load };
    let usual = if answers { [4.0, 9.0, 16.0, wait, 5.0] } else { [4.0, 9.0, 0.0, 0.0, 0.0] };
    let timing = usual.map(|millis| (millis * (0.8 + random.f64().powi(3) * 0.9)) as u32).into();
    let result = EntryResult {
        location: "sample".into(),
        status,
        raw_status: status,
        cause: outage.and_then(|outage| outage.cause),
        answered: status != Status::Down,
        status_code: None,
        address: None,
        message: outage.map_or("Sample data".into(), |outage| outage.message.clone()),
    };
    Entry { at, timing, result, detail: None }
}

fn span(event: &Event) -> Range<Time> {
    event.started_at..event.ended_at.unwrap_or(Time::MAX)
}

/// Opens an incident for an outage, and resolves it.
async fn tell(ops: &Ops, outage: &Event) -> Result<()> {
    let actor = Actor::local();
    let status_page_id = ops.query(&actor, ListPages::default()).await?.data[0].id;
    let components = ops.query(&actor, ListComponents { status_page_id }).await?.data;
    let component = components.iter().find(|it| it.monitor_id == Some(outage.monitor_id));
    let component = component.context("the page shows every monitor that has a sample outage")?;
    let opening = CreateIncident {
        status_page_id,
        title: format!("{} was unavailable (sample)", component.name),
        body: Some("This incident is sample data. We are looking into it.".into()),
        severity: Some(Severity::Danger),
        pinned: None,
        components: Some(vec![AffectedChoice::Detailed {
            id: component.id,
            impact: Some(Impact::MajorOutage),
        }]),
        notify: None,
    };
    let incident = at(ops, outage.started_at).command(&actor, opening).await?;
    let update = Some(NewUpdate { status: Stage::Resolved, body: "It works again.".into() });
    let closing = UpdateIncident { update, ..UpdateIncident::of(status_page_id, incident.id) };
    at(ops, span(outage).end).command(&actor, closing).await?;
    Ok(())
}
