//! An incident as a report, whose first update is the opening message.

use std::collections::HashMap;

use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::Stage;
use belfry_domain::{Time, word_enum};
use belfry_ops::incidents::{IncidentView, UpdateView};
use belfry_ops::{About, Found, Operation, Query, Reading, Result};
use belfry_store::Db;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::openstatus::paging::{Limit, Offset, PageNumber, Paged, Part, PerPage, page_of};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub id: IncidentId,
    title: String,
    status: Stage,
    page_id: PageId,
    page_component_ids: Vec<ComponentId>,
    created_at: Time,
    updated_at: Time,
    pub latest_update: Update,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    pub id: i64,
    status: Stage,
    message: String,
    date: Time,
    created_at: Time,
}

impl Update {
    /// It has no id of its own. This one is unique, and less than those of the later updates.
    fn opening(incident: &IncidentView) -> Self {
        let (message, date) = (incident.body.clone(), incident.created_at);
        Self { id: -incident.id.0, status: Stage::Investigating, message, date, created_at: date }
    }
}

impl From<UpdateView> for Update {
    fn from(UpdateView { id, status, body, created_at, .. }: UpdateView) -> Self {
        Self { id: id.0, status, message: body, date: created_at, created_at }
    }
}

impl From<&IncidentView> for Report {
    fn from(incident: &IncidentView) -> Self {
        let latest = incident.latest_update.clone();
        Self {
            id: incident.id,
            title: incident.title.clone(),
            status: incident.status,
            page_id: incident.status_page_id,
            page_component_ids: incident.components.iter().map(|it| it.id).collect(),
            created_at: incident.created_at,
            updated_at: incident.updated_at,
            latest_update: latest.map_or_else(|| Update::opening(incident), Update::from),
        }
    }
}

async fn load_all(db: &mut Db, ids: &[IncidentId]) -> Result<Vec<IncidentView>> {
    let incidents = db.incidents_among(ids).await?;
    IncidentView::of_all(db, incidents).await
}

pub(super) async fn load(db: &mut Db, id: IncidentId) -> Result<IncidentView> {
    load_all(db, &[id]).await?.pop().found("status report", id)
}

/// With their updates, newest first. Only the present impacts are kept, so the newest has them all.
pub async fn in_full(db: &mut Db, ids: &[IncidentId]) -> Result<Vec<Value>> {
    let later = db.updates(ids).await?.into_iter().rev().map(UpdateView::from);
    let mut later = later.into_group_map_by(|update| update.incident_id);
    let in_full = |incident: IncidentView| {
        let later = later.remove(&incident.id).unwrap_or_default();
        let has_opening = later.is_empty() || !incident.body.is_empty();
        let opening = has_opening.then(|| Update::opening(&incident));
        let impacts = incident.components.iter();
        let impacts = impacts
            .filter_map(|it| Some(json!({ "pageComponentId": it.id, "impact": it.impact? })));
        let mut report = json!(Report::from(&incident));
        report["updates"] = json!(later.into_iter().map(Update::from).chain(opening).collect_vec());
        report["updates"][0]["componentImpacts"] = impacts.collect();
        report
    };
    Ok(load_all(db, ids).await?.into_iter().map(in_full).collect())
}

word_enum! {
    pub enum Filter {
        Active = "active",
        All = "all",
    }
}

/// List status reports, newest first, each with its components and its latest update.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListReports {
    /// `active`, the default, leaves out those that are resolved.
    filter: Option<Filter>,
    page_id: Option<PageId>,
    page: PageNumber,
    per_page: PerPage<50, 200>,
}

impl Operation for ListReports {
    const ABOUT: About = About::viewer("list_status_reports").tool();
    type Output = Paged<Report>;
}

impl Query for ListReports {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let ids = cx.db.incident_ids(self.page_id, self.filter != Some(Filter::All)).await?;
        let (ids, pagination) = page_of(&ids, self.page, self.per_page);
        let items = load_all(&mut cx.db, ids).await?.iter().map(Report::from).collect();
        Ok(Paged { items, pagination })
    }
}

pub async fn get(db: &mut Db, id: IncidentId) -> Result<Value> {
    Ok(json!({ "statusReport": in_full(db, &[id]).await?.pop().found("status report", id)? }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    limit: Limit<50>,
    offset: Offset,
    statuses: Vec<Stage>,
}

pub async fn list(db: &mut Db, Listing { limit, offset, statuses }: Listing) -> Result<Value> {
    let mut ids = db.incident_ids(None, false).await?;
    if !statuses.is_empty() {
        let open = db.incident_ids(None, true).await?;
        let open = load_all(db, &open).await?;
        let stages: HashMap<_, _> = open.iter().map(|it| (it.id, it.status)).collect();
        ids.retain(|id| statuses.contains(stages.get(id).unwrap_or(&Stage::Resolved)));
    }
    let incidents = load_all(db, Part { limit, offset }.of(&ids)).await?;
    let reports = incidents.iter().map(Report::from).collect_vec();
    Ok(json!({ "statusReports": reports, "totalSize": ids.len() }))
}
