//! The page in the shape of Atlassian Statuspage's public API, for the tools that read it.
//!
//! That API has no word for a component whose state is not known. Such a component is `unknown`
//! here, since calling it operational would be a false claim.

use std::collections::HashMap;

use belfry_domain::id::ComponentId;
use belfry_domain::incident::Stage;
use belfry_domain::{Time, word_enum};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::snapshot::{Affected, Incident, Maintenance, Section, State};
use crate::verdict::Verdict;
use crate::{Document, Placement, Snapshot};

const MOST_LISTED: usize = 50;

word_enum! {
    /// Each is served at `api/v2/{word}.json`.
    pub enum Endpoint {
        Summary = "summary",
        Status = "status",
        Components = "components",
        Incidents = "incidents",
        UnresolvedIncidents = "incidents/unresolved",
        Maintenances = "scheduled-maintenances",
        UpcomingMaintenances = "scheduled-maintenances/upcoming",
        ActiveMaintenances = "scheduled-maintenances/active",
    }
}

pub fn render(snapshot: &Snapshot, endpoint: Endpoint, placement: Placement) -> String {
    let api = Api::new(snapshot, placement);
    let now = snapshot.taken_at;
    let unresolved = || ("incidents", api.incidents(snapshot.open_incidents()));
    let coming = |keep: &dyn Fn(&Maintenance) -> bool| {
        api.maintenances(snapshot.coming_maintenance().filter(|item| keep(item)))
    };
    let parts = match endpoint {
        Endpoint::Summary => vec![api.status(), api.components(), unresolved(), coming(&|_| true)],
        Endpoint::Status => vec![api.status()],
        Endpoint::Components => vec![api.components()],
        Endpoint::Incidents => {
            vec![("incidents", api.incidents(snapshot.incidents.iter().take(MOST_LISTED)))]
        }
        Endpoint::UnresolvedIncidents => vec![unresolved()],
        Endpoint::Maintenances => {
            let past = snapshot.maintenance.iter().filter(|item| item.turn.end <= now);
            let all = past.chain(snapshot.coming_maintenance()).collect_vec();
            vec![api.maintenances(all.into_iter().rev().take(MOST_LISTED))]
        }
        Endpoint::UpcomingMaintenances => vec![coming(&|item| !item.is_running(now))],
        Endpoint::ActiveMaintenances => vec![coming(&|item| item.is_running(now))],
    };
    let page = json!({
        "id": api.page_id,
        "name": snapshot.page.title,
        "url": snapshot.page.url,
        "time_zone": "Etc/UTC",
        "updated_at": now,
    });
    Value::from_iter([("page", page)].into_iter().chain(parts)).to_string()
}

type Part = (&'static str, Value);

struct Api<'a> {
    snapshot: &'a Snapshot,
    placement: Placement,
    page_id: String,
    components: HashMap<ComponentId, Value>,
}

impl<'a> Api<'a> {
    fn new(snapshot: &'a Snapshot, placement: Placement) -> Self {
        let page_id = snapshot.page.id.to_string();
        let mut api = Self { snapshot, placement, page_id, components: HashMap::new() };
        for section in &snapshot.sections {
            for (index, it) in section.components.iter().enumerate() {
                let mut line =
                    api.line(it.id.to_string(), &it.name, it.state, index, it.created_at);
                line["description"] = json!(Some(&it.description).filter(|text| !text.is_empty()));
                line["showcase"] = json!(it.uptime.is_some());
                line["group_id"] = json!(group_id(section));
                api.components.insert(it.id, line);
            }
        }
        api
    }

    fn status(&self) -> Part {
        let verdict = Verdict::of(self.snapshot);
        let description = match verdict.state {
            Some(State::Operational) => "All Systems Operational",
            _ => &verdict.sentence,
        };
        let indicator = verdict.state.map_or("none", indicator);
        ("status", json!({ "indicator": indicator, "description": description }))
    }

    /// Each named section is a group, followed by its members.
    fn components(&self) -> Part {
        let mut lines = Vec::new();
        let sections = self.snapshot.sections.iter().filter(|it| !it.components.is_empty());
        for (index, section) in sections.enumerate() {
            if let Some(id) = group_id(section) {
                let created_at = self.snapshot.page.created_at;
                let mut group = self.line(id, &section.name, section.state(), index, created_at);
                group["group"] = json!(true);
                group["components"] =
                    section.components.iter().map(|it| it.id.to_string()).collect();
                lines.push(group);
            }
            lines.extend(section.components.iter().map(|it| self.components[&it.id].clone()));
        }
        ("components", lines.into())
    }

    fn line(&self, id: String, name: &str, state: State, index: usize, created_at: Time) -> Value {
        json!({
            "id": id,
            "name": name,
            "status": state,
            "created_at": created_at,
            "updated_at": self.snapshot.taken_at,
            "position": index + 1,
            "description": null,
            "showcase": false,
            "start_date": null,
            "group_id": null,
            "page_id": self.page_id,
            "group": false,
            "only_show_if_degraded": false,
        })
    }

    fn incidents(&self, incidents: impl Iterator<Item = &'a Incident>) -> Value {
        incidents.map(|incident| self.incident(incident)).collect()
    }

    fn incident(&self, incident: &Incident) -> Value {
        let id = incident.id.to_string();
        let updates = incident.updates.iter().map(|it| {
            let own_id = it.id.map_or(format!("{id}-opening"), |id| id.to_string());
            update(&own_id, &id, json!(it.stage), &it.body, it.at)
        });
        let monitoring = incident.updates.iter().rfind(|it| it.stage == Stage::Monitoring);
        let has_postmortem = incident.resolved_at.is_some() && incident.postmortem.is_some();
        json!({
            "id": id,
            "name": incident.title,
            "status": if has_postmortem { json!("postmortem") } else { json!(incident.stage) },
            "impact": indicator(incident.impact().into()),
            "shortlink": Document::Incident(incident.id).url(&self.snapshot.page, self.placement),
            "page_id": self.page_id,
            "created_at": incident.started_at,
            "updated_at": incident.updated_at,
            "started_at": incident.started_at,
            "monitoring_at": monitoring.map(|update| update.at),
            "resolved_at": incident.resolved_at,
            "incident_updates": updates.collect_vec(),
            "components": self.affected(&incident.affected),
        })
    }

    fn maintenances(&self, items: impl Iterator<Item = &'a Maintenance>) -> Part {
        ("scheduled_maintenances", items.map(|item| self.maintenance(item)).collect())
    }

    fn maintenance(&self, item: &Maintenance) -> Value {
        let (id, now) = (item.key(), self.snapshot.taken_at);
        let (status, since) = match item.turn {
            turn if turn.end <= now => ("completed", turn.end),
            turn if turn.start <= now => ("in_progress", turn.start),
            _ => ("scheduled", item.announced_at),
        };
        json!({
            "id": id,
            "name": item.title,
            "status": status,
            "impact": "maintenance",
            "shortlink": self.snapshot.page.url,
            "page_id": self.page_id,
            "created_at": item.announced_at,
            "updated_at": since,
            "started_at": item.turn.start,
            "monitoring_at": null,
            "resolved_at": Some(item.turn.end).filter(|end| *end <= now),
            "incident_updates":
                [update(&format!("{id}-{status}"), &id, json!(status), &item.description, since)],
            "components": self.affected(&item.affected),
            "scheduled_for": item.turn.start,
            "scheduled_until": item.turn.known_end(),
        })
    }

    fn affected(&self, affected: &[Affected]) -> Value {
        affected.iter().filter_map(|it| self.components.get(&it.component)).cloned().collect()
    }
}

fn update(id: &str, incident_id: &str, status: Value, body: &str, at: Time) -> Value {
    json!({
        "id": id,
        "status": status,
        "body": body,
        "incident_id": incident_id,
        "created_at": at,
        "updated_at": at,
        "display_at": at,
        "affected_components": null,
        "deliver_notifications": false,
        "custom_tweet": null,
        "tweet_id": null,
    })
}

fn group_id(section: &Section) -> Option<String> {
    (!section.name.is_empty()).then(|| format!("section-{}", section.id))
}

/// Readers refuse any word but these four.
fn indicator(state: State) -> &'static str {
    match state {
        State::Operational | State::Unknown | State::Maintenance => "none",
        State::Degraded => "minor",
        State::PartialOutage => "major",
        State::MajorOutage => "critical",
    }
}
