//! An incident as its operators see it.

use std::collections::{HashMap, HashSet};

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, PageId, UpdateId};
use belfry_domain::incident::{Impact, Severity, Stage};
use belfry_store::Db;
use belfry_store::incidents::{Incident, Update};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Found, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Incident")]
pub struct IncidentView {
    pub id: IncidentId,
    pub status_page_id: PageId,
    pub title: String,
    /// The opening message, in Markdown.
    pub body: String,
    pub status: Stage,
    pub severity: Severity,
    pub pinned: bool,
    /// Whether the responder keeps it up to date.
    pub automatic: bool,
    /// Subscribers last heard that it was open. Once it is resolved, `notify` tells them so.
    pub announced_as_open: bool,
    pub components: Vec<AffectedComponent>,
    pub latest_update: Option<UpdateView>,
    pub postmortem: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    /// Null while it is open.
    pub resolved_at: Option<Time>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AffectedComponent {
    pub id: ComponentId,
    pub name: String,
    pub impact: Option<Impact>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "IncidentUpdate")]
pub struct UpdateView {
    pub id: UpdateId,
    pub incident_id: IncidentId,
    pub status: Stage,
    pub body: String,
    /// Whether the responder wrote it.
    pub automatic: bool,
    pub created_at: Time,
}

/// The incident, if it is on this page.
pub(crate) async fn on_page(db: &mut Db, page: PageId, id: IncidentId) -> Result<Incident> {
    let incident = db.incident(id).await?.filter(|incident| incident.page_id == page);
    incident.found("incident", format_args!("{id} on status page {page}"))
}

impl IncidentView {
    pub async fn load(db: &mut Db, page: PageId, id: IncidentId) -> Result<Self> {
        let incident = on_page(db, page, id).await?;
        Ok(Self::of_all(db, vec![(id, incident)]).await?.remove(0))
    }

    pub async fn of_all(db: &mut Db, incidents: Vec<(IncidentId, Incident)>) -> Result<Vec<Self>> {
        let ids = incidents.iter().map(|(id, _)| *id).collect_vec();
        let updates = db.updates(&ids).await?.into_iter().map(UpdateView::from);
        let mut latest: HashMap<_, _> =
            updates.map(|update| (update.incident_id, update)).collect();
        let affected = db.affected(&ids).await?.into_iter().map(|(incident, it, name)| {
            (incident, AffectedComponent { id: it.component_id, name, impact: it.impact })
        });
        let mut affected = affected.into_group_map();
        let announced: HashSet<_> = db.announced_as_open(&ids).await?.into_iter().collect();

        let view = |(id, incident): (IncidentId, Incident)| {
            let latest_update = latest.remove(&id);
            Self {
                id,
                status_page_id: incident.page_id,
                status: incident.stage(latest_update.as_ref().map(|update| update.status)),
                title: incident.title,
                body: incident.body,
                severity: incident.severity,
                pinned: incident.pinned,
                automatic: incident.automatic,
                announced_as_open: announced.contains(&id),
                components: affected.remove(&id).unwrap_or_default(),
                latest_update,
                postmortem: incident.postmortem,
                created_at: incident.created_at,
                updated_at: incident.updated_at,
                resolved_at: incident.resolved_at,
            }
        };
        Ok(incidents.into_iter().map(view).collect())
    }
}

impl From<(UpdateId, Update)> for UpdateView {
    fn from((id, update): (UpdateId, Update)) -> Self {
        let Update { incident_id, stage, body, automatic, created_at } = update;
        Self { id, incident_id, status: stage, body, automatic, created_at }
    }
}
