//! Incidents and maintenance, as the public reads them.

use std::collections::{HashMap, HashSet};

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, UpdateId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::maintenance::{Strategy, Window};
use belfry_pages::Snapshot;
use belfry_pages::snapshot::{Affected, Incident, Maintenance, State, Update};
use belfry_responder::writer::is_signed;
use belfry_store::pages::Component;
use belfry_store::{Db, incidents};
use itertools::Itertools;

use super::components::Claim;
use crate::Result;

/// Of a repeating window.
const MOST_TURNS: usize = 30;

type Stored = (IncidentId, incidents::Incident);

pub async fn incidents_of(db: &mut Db, stored: Vec<Stored>) -> Result<Vec<Incident>> {
    let ids = stored.iter().map(|(id, _)| *id).collect_vec();
    let updates = db.updates(&ids).await?.into_iter().rev().map(|(id, it)| {
        let incidents::Update { incident_id, stage, body, automatic, created_at } = it;
        (incident_id, update(Some(id), stage, body, created_at, automatic))
    });
    let mut updates = updates.into_group_map();
    let affected = db.affected(&ids).await?.into_iter().map(|(id, it, name)| {
        (
            id,
            Affected {
                component: it.component_id,
                name,
                impact: it.impact,
                worst_impact: it.worst_impact,
            },
        )
    });
    let mut affected = affected.into_group_map();

    let incident = |(id, it): Stored| {
        let mut updates = updates.remove(&id).unwrap_or_default();
        let stage = it.stage(updates.first().map(|update| update.stage));
        // One that opened at a later stage was never said to be investigated.
        if !it.body.is_empty() || updates.last().is_none_or(|first| first.at > it.created_at) {
            let (stage, automatic) = (Stage::Investigating, it.body_is_automatic);
            updates.push(update(None, stage, it.body, it.created_at, automatic));
        }
        Incident {
            id,
            title: it.title,
            stage,
            severity: it.severity,
            is_pinned: it.pinned,
            started_at: it.created_at,
            updated_at: it.updated_at,
            resolved_at: it.resolved_at,
            affected: affected.remove(&id).unwrap_or_default(),
            updates,
            postmortem: it.postmortem,
        }
    };
    Ok(stored.into_iter().map(incident).collect())
}

fn update(id: Option<UpdateId>, stage: Stage, body: String, at: Time, automatic: bool) -> Update {
    Update {
        id,
        stage,
        at,
        is_automatic: automatic,
        is_signed: automatic && is_signed(&body),
        body,
    }
}

/// The responder's incidents claim nothing: they only repeat, a little later, what monitors say.
pub async fn claims(db: &mut Db, stored: &[Stored]) -> Result<HashMap<ComponentId, Claim>> {
    let open = stored.iter().filter(|(_, it)| it.resolved_at.is_none() && !it.automatic);
    let severities: HashMap<_, _> = open.map(|(id, it)| (*id, it.severity)).collect();
    let affected = db.affected(&severities.keys().copied().collect_vec()).await?;
    let claims = affected.into_iter().map(|(incident, it, _)| {
        let stated = it.impact.map_or(State::Operational, State::from);
        let implied = it.impact.unwrap_or(Impact::from(severities[&incident])).into();
        (it.component_id, Claim { stated, implied })
    });
    Ok(claims.into_grouping_map().reduce(|one, _, other| Claim {
        stated: one.stated.max(other.stated),
        implied: one.implied.max(other.implied),
    }))
}

/// The running and coming turns, and the recent past of windows that do not repeat.
pub async fn maintenance_of(
    db: &mut Db,
    windows: &[Window],
    components: &[&Component],
    now: Time,
) -> Result<Vec<Maintenance>> {
    let ids = windows.iter().map(|window| window.id).collect_vec();
    let covered: HashSet<_> = db.covered_monitors(&ids).await?.into_iter().collect();
    let mut turns = Vec::new();
    for window in windows {
        let affected = components
            .iter()
            .filter(|it| it.monitor_id.is_some_and(|id| covered.contains(&(window.id, id))))
            .map(|it| Affected {
                component: it.id,
                name: it.name.clone(),
                impact: None,
                worst_impact: None,
            });
        let since = match window.schedule.strategy() {
            Strategy::Manual | Strategy::Once => Snapshot::first_day(now),
            _ => now,
        };
        turns.extend(window.turns_after(since).take(MOST_TURNS).map(|turn| Maintenance {
            window: window.id,
            title: window.title.clone(),
            description: window.description.clone(),
            turn,
            announced_at: window.activated_at,
            affected: affected.clone().collect(),
        }));
    }
    turns.sort_by_key(|item| item.turn);
    Ok(turns)
}

/// The window's running or next turn, as the page with these components announces it.
pub async fn announcement_of(
    db: &mut Db,
    window: &Window,
    components: &[Component],
    now: Time,
) -> Result<Option<Maintenance>> {
    let components = components.iter().collect_vec();
    let turns = maintenance_of(db, std::slice::from_ref(window), &components, now).await?;
    Ok(turns.into_iter().find(|item| item.turn.end > now))
}
