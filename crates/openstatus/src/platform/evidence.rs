//! What OpenStatus can tell about a monitor. Any part may be refused: logs exist only for HTTP
//! monitors on paid plans.

use std::time::Duration;

use belfry_domain::Address;
use belfry_domain::secret::{scrub, secrets_of};
use belfry_domain::signal::{Condition, Signal, Source, Symptom};
use belfry_domain::text::shorten;
use belfry_responder::platform::{Evidence, Finding, Location, PlatformError};
use serde_json::{Map, json};
use tokio::time::timeout;

use crate::wire::{Baseline, Log, LogDetail, Logs, Monitor, MonitorStatus};
use crate::{Client, symptom};

/// How long a report waits for a read that it can do without.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
const RECENT_CHECKS: u32 = 20;
const LONGEST_ERROR: usize = 500;

pub(super) async fn if_possible<T>(
    patience: Duration,
    read: impl Future<Output = Result<T, PlatformError>>,
) -> Option<T> {
    let read = timeout(patience, read).await.ok()?;
    read.inspect_err(|error| tracing::debug!(%error, "going on without some evidence")).ok()
}

pub(super) async fn gather(client: &Client, signal: &Signal) -> Evidence {
    let id = signal.monitor;
    let week = json!({ "monitorId": id, "timeRange": "7d" });
    let (monitor, status, baseline, (logs, error)) = tokio::join!(
        if_possible::<Monitor>(PATIENCE, client.tool("get_monitor", json!({ "monitorId": id }))),
        if_possible(PATIENCE, client.tool("get_monitor_status", json!({ "monitorId": id }))),
        if_possible::<Baseline>(PATIENCE, client.tool("get_monitor_summary", week)),
        recent_checks(client, signal),
    );
    let finding = Finding {
        are_labelled: false,
        locations: status.map(|status| locations(monitor.as_ref(), &status)).unwrap_or_default(),
        symptom: telling_check(&logs, signal).map(|log| symptom_of(log, &error, signal)),
        typical_latency_ms: baseline.as_ref().map(|it| it.p50).filter(|median| *median > 0),
    };

    let target = Address::new(monitor.as_ref().map_or("", |monitor| &monitor.url));
    // Without the URL, its secrets cannot be taken out of an error.
    let error = monitor.as_ref().map(|_| scrub(&error, &secrets_of(&target)));
    let details = Map::from_iter([
        ("monitor_type".into(), json!(monitor.as_ref().map(|monitor| &monitor.job_type))),
        ("last_7_days".into(), json!(baseline)),
        ("latest_error".into(), json!(error.as_ref().map(|it| shorten(it, LONGEST_ERROR)))),
        ("recent_checks".into(), json!(logs)),
    ]);
    let private_names = monitor.into_iter().flat_map(|it| [it.name, target.to_string()]).collect();
    Evidence { finding, details, private_names }
}

/// The logs, and the error text of the one that tells most, which only its own read gives.
async fn recent_checks(client: &Client, signal: &Signal) -> (Vec<Log>, String) {
    let arguments = json!({ "monitorId": signal.monitor, "limit": RECENT_CHECKS });
    let logs = if_possible::<Logs>(PATIENCE, client.tool("list_response_logs", arguments)).await;
    let logs = logs.map(|it| it.logs).unwrap_or_default();
    let failed = telling_check(&logs, signal).filter(|_| signal.condition == Condition::Down);
    let Some(id) = failed.and_then(|log| log.id.as_ref()) else { return (logs, String::new()) };
    let read = client.tool("get_response_log", json!({ "monitorId": signal.monitor, "logId": id }));
    let detail = if_possible::<LogDetail>(PATIENCE / 2, read).await;
    (logs, detail.and_then(|detail| detail.message).unwrap_or_default())
}

/// A check of the latest tick that fails as the signal says. Regions may fail in different ways,
/// so one that agrees with the signal is preferred, and otherwise always the same region.
fn telling_check<'a>(logs: &'a [Log], signal: &Signal) -> Option<&'a Log> {
    let latest = logs.iter().map(|log| log.cron_timestamp).max()?;
    let is_current = signal.source == Source::Reading || latest >= signal.at.millis();
    let failing = logs.iter().filter(|log| {
        log.cron_timestamp == latest && log.request_status.map(Into::into) == Some(signal.condition)
    });
    let telling =
        failing.min_by_key(|it| (it.status_code != signal.symptom.http_status, &it.region));
    telling.filter(|_| is_current && signal.condition.is_failing())
}

fn symptom_of(log: &Log, error: &str, signal: &Signal) -> Symptom {
    let seen = symptom::of(signal.condition, log.status_code, Some(log.latency), error);
    let is_newer = log.cron_timestamp > signal.at.millis();
    match (seen.cause, signal.symptom.cause) {
        (Some(_), Some(_)) if is_newer => seen,
        (_, Some(_)) => signal.symptom,
        (_, None) => seen,
    }
}

/// The configured regions. A region without a row is unobserved, and so is a nameless location
/// that stands for all that the rows cannot show, so that nothing is claimed about "everywhere".
fn locations(monitor: Option<&Monitor>, status: &MonitorStatus) -> Vec<Location> {
    let regions: Vec<_> = match monitor {
        Some(monitor) => monitor.regions.iter().collect(),
        None => status.regions.iter().map(|row| &row.region).collect(),
    };
    let read = regions.into_iter().map(|name| {
        let row = status.regions.iter().find(|row| row.region == *name);
        let condition = row.map_or(Condition::Unobserved, |row| row.status.into());
        Location { name: name.clone(), condition }
    });
    let may_have_more = monitor.is_none_or(|monitor| !monitor.private_location_ids.is_empty());
    let rest = Location { name: String::new(), condition: Condition::Unobserved };
    read.chain(may_have_more.then_some(rest)).collect()
}
