//! Telling a monitor's condition without a webhook. No tool gives OpenStatus's own verdict, so it is
//! worked out from the regions, and left unsaid whenever OpenStatus's vote could go either way.

use std::collections::BTreeMap;

use async_trait::async_trait;
use belfry_domain::id::MonitorId;
use belfry_domain::signal::Condition;
use belfry_responder::platform::PlatformError;
use belfry_responder::{Beliefs, Readings};
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::Client;
use crate::wire::{Monitor, MonitorStatus, MonitorSummary, State};

const MONITORS_AT_ONCE: usize = 8;

#[async_trait]
impl Readings for Client {
    async fn read(&self, of: &Beliefs) -> Result<BTreeMap<MonitorId, Condition>, PlatformError> {
        let all: Vec<MonitorSummary> = self.list("list_monitors", json!({ "perPage": 50 })).await?;
        let active: BTreeMap<_, _> =
            all.iter().filter(|it| it.active).map(|it| (it.id, it)).collect();
        let active = &active;
        let reads = stream::iter(of.clone()).map(|(id, believed)| async move {
            match active.get(&id) {
                Some(monitor) => Some((id, self.condition(monitor, believed).await?)),
                None => Some((id, Condition::Unobserved)),
            }
        });
        let read: Vec<_> = reads.buffer_unordered(MONITORS_AT_ONCE).collect().await;
        Ok(read.into_iter().flatten().collect())
    }
}

impl Client {
    async fn condition(
        &self,
        monitor: &MonitorSummary,
        believed: Option<Condition>,
    ) -> Option<Condition> {
        let id = json!({ "monitorId": monitor.id });
        let status: MonitorStatus = self.tool("get_monitor_status", id.clone()).await.ok()?;
        let condition = vote(monitor, &status)?;
        let is_easing = believed.is_some_and(|it| it.is_failing() && condition < it);
        // With no belief, the monitor is that of an open report, and may have been failing too.
        if is_easing || believed.is_none() && condition == Condition::Well {
            // The failure may be a private location's, which has no row to show that it is over.
            let settings: Monitor = self.tool("get_monitor", id).await.ok()?;
            if is_easing && status.regions.is_empty() || !settings.private_location_ids.is_empty() {
                return None;
            }
        }
        Some(condition)
    }
}

/// A region without a row has never left `active`.
fn vote(monitor: &MonitorSummary, status: &MonitorStatus) -> Option<Condition> {
    let rows = status.regions.iter().filter(|row| monitor.regions.contains(&row.region));
    let count = |state| rows.clone().filter(|row| row.status == state).count();
    let (errors, degraded, regions) =
        (count(State::Error), count(State::Degraded), monitor.regions.len());
    let is_in_error = monitor.active_incident_count > 0;
    if errors * 2 > regions || (errors * 2 == regions && is_in_error) {
        Some(Condition::Down)
    } else if degraded * 2 > regions {
        Some(Condition::Degraded)
    } else {
        ((errors + degraded) * 2 < regions && !is_in_error).then_some(Condition::Well)
    }
}
