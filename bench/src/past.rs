//! A made-up past, written straight into the store, for monitors whose ids run from 1.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use belfry_domain::access::Door;
use belfry_domain::alert::{self, Alert};
use belfry_domain::history::Entry;
use belfry_domain::id::{ChannelId, MonitorId, OutageId};
use belfry_domain::incident::{Impact, Severity};
use belfry_domain::monitor::Status;
use belfry_domain::status::{Event, EventKind, State};
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_domain::{Cause, Time};
use belfry_net::Clock;
use belfry_store::alerts::{DeliveryState, Wanted};
use belfry_store::audit::Deed;
use belfry_store::incidents::{Affected, Incident};
use belfry_store::pages::Component;
use belfry_store::states::Kept;
use belfry_store::{Slice, Store, Tx};
use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::scenarios::history::{MEDIANS, SPREAD_OF_CHECKS, passed, vary};

/// These have a check for every minute. The rest have totals for every day.
pub const IN_FULL: i64 = 100;
const FLUSH: Duration = Duration::from_secs(4);
const OUTAGES_OF_A_MONITOR: usize = 6;
const INCIDENTS_OF_A_PAGE: usize = 30;
const EDITS_OF_A_MONITOR: i64 = 5;
/// How long Belfry keeps the log of deliveries.
const ALERT_DAYS: u32 = 30;

/// The worst moment for a reader: `days` that are packed, and a whole hour that is not yet.
pub async fn checks(store: Store, monitors: i64, days: u32) -> Result<()> {
    let (now, mut random) = (Clock::system().now(), Rng::with_seed(1));
    let mut check = |id: i64, at: Time| {
        let timing =
            MEDIANS.map(|median| vary(&mut random, median, SPREAD_OF_CHECKS) as u32).into();
        (MonitorId(id), Entry { at, timing, result: passed(id), detail: None })
    };
    for days_ago in (1..=days).rev() {
        let start = now.floor(HOUR) - HOUR - DAY * days_ago;
        let minutes = iproduct!(1..=IN_FULL.min(monitors), 0..24 * 60);
        let all = minutes.chain((IN_FULL + 1..=monitors).map(|id| (id, 0)));
        let checks = all.map(|(id, minute)| check(id, start + MINUTE * minute)).collect();
        append(&store, checks, start).await?;
        while store.pack_checks(now).await? {}
    }
    let flushes_a_minute = MINUTE.div_duration_f64(FLUSH) as usize;
    for flush in 0..60 * flushes_a_minute {
        let at = now - HOUR + FLUSH * flush as u32;
        let due = (1..=monitors).skip(flush % flushes_a_minute).step_by(flushes_a_minute);
        let checks = due.map(|id| check(id, at)).collect();
        append(&store, checks, at).await?;
    }
    Ok(())
}

async fn append(store: &Store, checks: Vec<(MonitorId, Entry)>, written_at: Time) -> Result<()> {
    let mut tx = store.write_routine().await?;
    tx.append_checks(&checks, written_at).await?;
    Ok(tx.commit().await?)
}

/// Ninety days of them, with incidents about some on every page.
pub async fn outages(store: &Store, monitors: i64) -> Result<Vec<Event>> {
    let (now, mut random) = (Clock::system().now(), Rng::with_seed(1));
    let mut state = State::new(now - 90 * DAY);
    (state.status, state.raw_status) = (Status::Up, Status::Up);
    state.watched_since = Some(now - 90 * DAY);
    let kept = Kept { state, memory: <_>::default(), expectation: None };
    let outage = |(id, (_, monitor))| {
        let started_at = now - DAY - MINUTE * random.u32(..89 * 24 * 60);
        Event {
            id: OutageId(id),
            monitor_id: MonitorId(monitor),
            kind: EventKind::Down,
            started_at,
            ended_at: Some(started_at + Duration::from_secs(random.u64(30..5400))),
            cause: Some(Cause::ServerError),
            message: "HTTP 503 Service Unavailable".into(),
        }
    };
    let outages =
        (1..).zip(iproduct!(0..OUTAGES_OF_A_MONITOR, 1..=monitors)).map(outage).collect_vec();

    let mut tx = store.write().await?;
    tx.put_states(&(1..=monitors).map(|id| (MonitorId(id), &kept, None)).collect_vec()).await?;
    tx.put_events(&outages, &HashMap::new()).await?;
    tx.note_progress(now, outages.len() as i64).await?;
    for page in tx.pages(Slice::ALL).await? {
        let components = tx.components(page.id).await?;
        let components: HashMap<_, _> = components.iter().map(|it| (it.monitor_id, it)).collect();
        let shown =
            outages.iter().filter_map(|it| Some((components.get(&Some(it.monitor_id))?, it)));
        let reported = random.choose_multiple(shown, INCIDENTS_OF_A_PAGE);
        for (component, outage) in reported.into_iter().sorted_by_key(|(_, it)| it.started_at) {
            report(&mut tx, component, outage).await?;
        }
    }
    tx.commit().await?;
    Ok(outages)
}

async fn report(tx: &mut Tx, component: &Component, outage: &Event) -> Result<()> {
    let incident = Incident {
        page_id: component.page_id,
        title: format!("{}: server errors", component.name),
        body: format!("Requests to {} are failing with server errors.", component.name),
        body_is_automatic: true,
        postmortem: None,
        severity: Severity::Danger,
        pinned: true,
        automatic: true,
        created_at: outage.started_at,
        updated_at: outage.started_at,
        resolved_at: outage.ended_at,
    };
    let id = tx.add_incident(&incident).await?;
    let impact = Some(Impact::MajorOutage);
    let affected = Affected { component_id: component.id, impact, worst_impact: impact };
    Ok(tx.set_affected(id, &[affected]).await?)
}

/// The first channel was told when each began, and when it ended.
pub async fn alerts(store: &Store, outages: &[Event]) -> Result<()> {
    let now = Clock::system().now();
    let recent = outages.iter().filter(|outage| outage.started_at > now - DAY * ALERT_DAYS);
    let alerts =
        iproduct!(recent, [alert::Event::Down, alert::Event::Up]).map(|(outage, event)| {
            let Event { id, monitor_id, message, started_at, .. } = outage;
            let (key, title) = (format!("outage-{id}"), format!("Service {monitor_id}"));
            (ChannelId(1), Alert::notice(event, key, title, message, *started_at))
        });
    let mut tx = store.write().await?;
    tx.queue_alerts(&alerts.collect_vec(), now - DAY).await?;
    let wanted = Wanted { now, busy: Vec::new(), most_subscribers: 0 };
    let lane = tx.due_lanes(&wanted).await?.pop().context("a lane")?.id;
    let queued = tx.queued_by(lane, now).await?;
    tx.finish_deliveries(lane, &queued, (DeliveryState::Sent, None), now - DAY).await?;
    tx.schedule_lane(lane, now, None).await?;
    Ok(tx.commit().await?)
}

pub async fn edits(store: &Store, monitors: i64) -> Result<()> {
    let (now, mut tx) = (Clock::system().now(), store.write().await?);
    let count = (EDITS_OF_A_MONITOR * monitors) as u32;
    for (to_come, id) in (0..count).rev().zip((1..=monitors).cycle()) {
        let deed = Deed {
            at: now - DAY * 90 / count * to_come,
            actor: "token \"deploy\"".into(),
            user_id: None,
            token_id: None,
            door: Door::Rest,
            operation: "update_monitor".into(),
            subject_id: Some(id),
            summary: format!("changed description of \"Service {id}\""),
        };
        tx.record_deed(&deed).await?;
    }
    Ok(tx.commit().await?)
}
