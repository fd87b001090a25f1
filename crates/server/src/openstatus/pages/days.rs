//! Each component's last days: its checks day by day, and what happened to it.

use belfry_domain::Time;
use belfry_domain::history::Totals;
use belfry_domain::id::{ComponentId, PageId};
use belfry_domain::incident::Impact;
use belfry_domain::time::DAY;
use belfry_ops::{Actor, Error, Ops, Result};
use belfry_pages::Snapshot;
use belfry_store::history::Day;
use belfry_store::states::StoredEvent;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Component;
use super::content::Named;
use crate::openstatus::paging::Count;

/// Of one monitor.
const MOST_OUTAGES: usize = 500;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    id: Option<PageId>,
    slug: Option<String>,
    component_ids: Vec<ComponentId>,
    days: Count<45, 1, 45>,
}

pub async fn summary(ops: &Ops, actor: &Actor, request: Request) -> Result<Value> {
    let Request { id, slug, component_ids: chosen, days } = request;
    let (page, snapshot) = Named { id, slug }.outline(ops, actor).await?;
    let mut cx = ops.reading(actor).await?;
    let mut components = cx.db.components(page.id).await?;
    if let Some(id) = chosen.iter().find(|id| components.iter().all(|it| it.id != **id)) {
        return Err(Error::invalid("componentIds", format!("component {id} is not on the page")));
    }

    let days = days.0 as u32;
    let since = cx.now.floor(DAY) - DAY * (days - 1);
    components.retain(|it| chosen.is_empty() || chosen.contains(&it.id));
    let monitors = Vec::from_iter(components.iter().filter_map(|it| it.monitor_id));
    let uptimes = cx.db.days_without_means(&monitors, days, cx.now).await?;
    let totals = cx.db.daily_totals_of(&monitors, since).await?;
    let outages = cx.db.outages_since(&monitors, since).await?;
    let outages = outages.iter().into_group_map_by(|it| it.monitor_id);
    let mut summaries = Vec::new();
    for component in &components {
        let mut summary = json!(Component::from(component));
        let mut events = published(&snapshot, component.id, since);
        if let Some(id) = component.monitor_id {
            let buckets = uptimes[&id]
                .iter()
                .map(|day| bucket(day, totals.get(&id).and_then(|it| it.get(&day.start))));
            summary["buckets"] = buckets.collect();
            events.extend(outages.get(&id).into_iter().flatten().take(MOST_OUTAGES).map(outage));
        }
        summary["componentId"] = json!(component.id);
        summary["events"] = events.into();
        summaries.push(summary);
    }
    // Moved in, since `json!` would copy every bucket.
    Ok(Value::from_iter([("components", summaries)]))
}

fn bucket(Day { start, uptime, .. }: &Day, totals: Option<&Totals>) -> Value {
    let status = match uptime {
        it if !it.down.is_zero() => "down",
        it if !it.degraded.is_zero() => "degraded",
        it if !it.maintenance.is_zero() => "maintenance",
        it if it.percent().is_some() => "operational",
        _ => "empty",
    };
    let [ok, degraded, error] =
        totals.map_or([0; 3], |it| [it.up, it.degraded, it.pending + it.down]);
    let counts =
        [("count", ok + degraded + error), ("ok", ok), ("degraded", degraded), ("error", error)];
    // The wire leaves a zero out anyway, and there are thousands of these.
    let counts =
        counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, it)| (name, it.into()));
    [("day", json!(start)), ("status", status.into())].into_iter().chain(counts).collect()
}

fn published(snapshot: &Snapshot, component: ComponentId, since: Time) -> Vec<Value> {
    let incidents =
        snapshot.incidents.iter().filter(|it| it.resolved_at.is_none_or(|at| at >= since));
    let reports = incidents.filter_map(|it| {
        let impact = it.affected.iter().find(|it| it.component == component)?.worst_impact;
        let status = match impact {
            Some(Impact::MajorOutage) => "down",
            Some(Impact::Operational) => "operational",
            _ => "degraded",
        };
        Some(json!({
            "id": it.id, "name": it.title, "type": "report", "status": status,
            "from": it.started_at, "to": it.resolved_at, "impact": impact,
        }))
    });
    let turns = snapshot.maintenance.iter().filter(|it| {
        (it.turn.end >= since && it.turn.start <= snapshot.taken_at)
            && it.affected.iter().any(|it| it.component == component)
    });
    let maintenances = turns.map(|it| {
        json!({
            "id": it.window, "name": it.title, "type": "maintenance", "status": "maintenance",
            "from": it.turn.start, "to": it.turn.known_end(),
        })
    });
    reports.chain(maintenances).collect()
}

fn outage(it: &&StoredEvent) -> Value {
    json!({
        "id": it.id, "name": "Downtime", "type": "incident", "status": "down",
        "from": it.started_at, "to": it.ended_at(),
    })
}
