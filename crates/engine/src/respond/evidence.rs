//! What Belfry itself knows of a monitor: its diagnosis, its checks, its baseline and its neighbours.

use std::time::{Duration, Instant};

use belfry_domain::Time;
use belfry_domain::diagnosis::{Failing, Neighbours};
use belfry_domain::history::{Entry, Totals};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::signal::{Condition, Signal};
use belfry_domain::status::{Poll, Vote};
use belfry_domain::time::DAY;
use belfry_ops::Ops;
use belfry_responder::platform::{Evidence, Finding, Location};
use belfry_store::Db;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

const RECENT_CHECKS: usize = 10;
const FAILING_KEPT: Duration = Duration::from_secs(1);

/// Every failing monitor, read once for all the evidence that a storm's pages gather together.
#[derive(Default)]
pub struct WhoFails(Mutex<Option<(Instant, Failing)>>);

impl WhoFails {
    async fn neighbours(&self, db: &mut Db, id: MonitorId) -> belfry_store::Result<Neighbours> {
        let mut kept = self.0.lock().await;
        let fresh = match kept.take().filter(|(at, _)| at.elapsed() < FAILING_KEPT) {
            Some(fresh) => fresh,
            None => db.failing().await.map(|failing| (Instant::now(), failing))?,
        };
        Ok(kept.insert(fresh).1.neighbours(id))
    }
}

pub async fn gather(
    ops: &Ops,
    failing: &WhoFails,
    signal: &Signal,
) -> belfry_store::Result<Evidence> {
    let (id, mut db) = (signal.monitor, ops.store.snapshot().await?);
    let Some(monitor) = db.monitor(id).await? else { return Ok(Evidence::default()) };
    let state = db.kept(&[id]).await?.remove(&id).map(|kept| kept.state);
    let mut diagnosis = None;
    if let Some(outage) = state.as_ref().and_then(|state| state.outage) {
        let neighbours = failing.neighbours(&mut db, id).await?;
        diagnosis = db.diagnosis(outage.id).await?.map(|diagnosis| diagnosis.among(neighbours));
    }
    let checks = db.checks(id, Time::EPOCH..Time::MAX, RECENT_CHECKS).await?;
    let mut week = Totals::default();
    for day in db.daily_totals(id, ops.clock.now() - DAY * 7).await?.values() {
        week.merge(day);
    }

    // In a young monitor's week the outage itself can be what is typical.
    let is_mostly_well = week.up * 4 > week.answered() * 3;
    let before_the_outage = diagnosis.as_ref().and_then(|it| it.usual_timing).map(|it| it.total());
    let votes = state.as_ref().and_then(|it| it.poll.as_deref()).map_or(&[][..], Poll::votes);
    let known = if votes.is_empty() { Vec::new() } else { db.locations().await? };
    let locate = |vote: &Vote| {
        let location = known.iter().find(|it| it.name == vote.location);
        let label = location.map(|it| it.label.clone()).unwrap_or_default();
        Location { name: label, condition: condition_at(vote, signal) }
    };
    let finding = Finding {
        locations: votes.iter().map(locate).collect(),
        are_labelled: true,
        symptom: checks.first().filter(|latest| confirms(latest, signal)).map(|latest| {
            super::symptom(signal.symptom.cause, latest.result.status_code, latest.response_ms())
        }),
        typical_latency_ms: week.quantile_ms(0.5).filter(|_| is_mostly_well).or(before_the_outage),
    };
    let details = Map::from_iter([
        ("monitor_type".into(), json!(monitor.monitor_type)),
        ("in_maintenance".into(), json!(state.map(|it| it.status == Status::Maintenance))),
        ("diagnosis".into(), json!(diagnosis)),
        ("recent_checks".into(), checks.iter().map(describe).collect()),
        ("last_7_days".into(), json!({ "checks": week.checks(), "up": week.up })),
    ]);
    let neighbours = diagnosis.into_iter().map(|diagnosis| diagnosis.neighbours);
    let neighbours = neighbours.flat_map(|it| [it.failing_dependencies, it.also_failing].concat());
    let private_names = neighbours.map(|it| it.name).chain([monitor.name, monitor.target]);
    let private_names = private_names.chain(known.into_iter().map(|it| it.name));
    Ok(Evidence { finding, details, private_names: private_names.collect() })
}

/// A location shares the monitor's condition if it fails as the signal says, so that a failure in
/// fewer than the quorum is described where it happens. Of any other failure nothing is said.
fn condition_at(vote: &Vote, signal: &Signal) -> Condition {
    let is_confirmed = vote.status != Status::Pending || signal.condition == Condition::Down;
    let is_alike = signal.condition.is_failing() && vote.cause == signal.symptom.cause;
    match vote.status {
        Status::Up => Condition::Well,
        Status::Unknown => Condition::Unobserved,
        _ if is_alike && is_confirmed && !vote.is_doubted => signal.condition,
        _ => Condition::Unobserved,
    }
}

/// Whether a check shows what the signal says, and so has fresher figures for it.
fn confirms(check: &Entry, signal: &Signal) -> bool {
    let status = if signal.condition == Condition::Down { Status::Down } else { Status::Degraded };
    (check.result.status, check.result.cause) == (status, signal.symptom.cause)
        && check.at >= signal.at
}

fn describe(check: &Entry) -> Value {
    json!({
        "at": check.at,
        "status": check.result.status,
        "cause": check.result.cause,
        "status_code": check.result.status_code,
        "timing": check.timing,
        "message": check.result.message,
    })
}
