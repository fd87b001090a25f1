//! The home page as JSON, in Belfry's own words.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::snapshot::{Affected, Component, Incident, Maintenance, Page, State};
use crate::verdict::Verdict;
use crate::{Document, Placement, Snapshot};

/// Typed, because a large page has many of them.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    head: Value,
    sections: Vec<SectionSummary<'a>>,
}

#[derive(Serialize)]
struct SectionSummary<'a> {
    name: &'a str,
    components: Vec<ComponentSummary<'a>>,
}

#[derive(Serialize)]
struct ComponentSummary<'a> {
    id: i64,
    name: &'a str,
    description: &'a str,
    status: State,
    uptime_pct: Option<f64>,
    /// For each day from `first_day`; null for a day without data.
    down_seconds: Vec<Option<u64>>,
    response_ms: &'a [Option<u32>],
}

pub fn render(snapshot: &Snapshot, placement: Placement) -> String {
    let (page, verdict) = (&snapshot.page, Verdict::of(snapshot));
    let incidents = snapshot.open_incidents().map(|it| incident(it, page, placement));
    let head = json!({
        "slug": page.slug,
        "title": page.title,
        "description": page.description,
        "url": page.url,
        "overall": verdict.tone(),
        "headline": verdict.sentence,
        "updated_at": snapshot.taken_at,
        "stale": snapshot.is_stale,
        "first_day": Snapshot::first_day(snapshot.taken_at),
        "incidents": incidents.collect_vec(),
        "maintenance": snapshot.coming_maintenance().map(maintenance).collect_vec(),
    });
    let sections = snapshot.sections.iter().map(|section| SectionSummary {
        name: &section.name,
        components: section.components.iter().map(component).collect(),
    });
    serde_json::to_string(&Summary { head, sections: sections.collect() })
        .expect("a summary has only text keys")
}

pub fn incident(incident: &Incident, page: &Page, placement: Placement) -> Value {
    let updates = incident.updates.iter().map(|update| {
        json!({
            "status": update.stage,
            "body": update.body,
            "automatic": update.is_automatic,
            "created_at": update.at,
        })
    });
    json!({
        "id": incident.id,
        "title": incident.title,
        "url": Document::Incident(incident.id).url(page, placement),
        "status": incident.stage,
        "severity": incident.severity,
        "created_at": incident.started_at,
        "resolved_at": incident.resolved_at,
        "components": components(&incident.affected),
        "updates": updates.collect_vec(),
    })
}

pub fn maintenance(item: &Maintenance) -> Value {
    json!({
        "title": item.title,
        "description": item.description,
        "start_at": item.turn.start,
        "end_at": item.turn.known_end(),
        "components": components(&item.affected),
    })
}

fn components(affected: &[Affected]) -> Value {
    affected.iter().map(|it| json!({ "id": it.component, "name": it.name })).collect()
}

fn component(component: &Component) -> ComponentSummary<'_> {
    let days = component.uptime.iter().flat_map(|uptime| &uptime.days);
    ComponentSummary {
        id: component.id.0,
        name: &component.name,
        description: &component.description,
        status: component.state,
        uptime_pct: component.uptime.as_ref().and_then(|uptime| uptime.percent),
        down_seconds: days.map(|day| day.was_watched.then_some(day.down.as_secs())).collect(),
        response_ms: &component.response_ms,
    }
}
