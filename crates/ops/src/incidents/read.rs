//! Reading incidents.

use std::collections::HashMap;

use belfry_domain::id::{IncidentId, PageId};
use belfry_store::{Db, Slice};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::on_page;
use super::{IncidentView, UpdateView};
use crate::{About, Cursor, Found, Limit, List, Operation, Query, Reading, Result};

/// List incidents, newest first, of every status page or of one.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListIncidents {
    pub status_page_id: Option<PageId>,
    pub open_only: Option<bool>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Incidents {
    pub incidents: Vec<IncidentOnPage>,
    pub next_cursor: Option<Cursor>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct IncidentOnPage {
    #[serde(flatten)]
    pub incident: IncidentView,
    pub status_page_slug: String,
}

impl Operation for ListIncidents {
    const ABOUT: About = About::viewer("list_incidents").get("/incidents").tool();
    type Output = Incidents;
}

impl Query for ListIncidents {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Incidents> {
        let slice = self.limit.after(self.cursor);
        let found = list(&mut cx.db, self.status_page_id, self.open_only, slice).await?;
        let pages = cx.db.pages(Slice::ALL).await?;
        let slugs: HashMap<_, _> =
            pages.into_iter().map(|it| (it.id, it.settings.0.slug)).collect();
        let List { data, next_cursor } = found.map(|incident| IncidentOnPage {
            status_page_slug: slugs.get(&incident.status_page_id).cloned().unwrap_or_default(),
            incident,
        });
        Ok(Incidents { incidents: data, next_cursor })
    }
}

/// List one status page's incidents, newest first.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListPageIncidents {
    pub status_page_id: PageId,
    pub open_only: Option<bool>,
    #[serde(default)]
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListPageIncidents {
    const ABOUT: About =
        About::viewer("list_page_incidents").get("/status-pages/{status_page_id}/incidents");
    type Output = List<IncidentView>;
}

impl Query for ListPageIncidents {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        list(&mut cx.db, Some(self.status_page_id), self.open_only, slice).await
    }
}

async fn list(
    db: &mut Db,
    page: Option<PageId>,
    open_only: Option<bool>,
    slice: Slice,
) -> Result<List<IncidentView>> {
    if let Some(page) = page {
        db.page(page).await?.found("status page", page)?;
    }
    let rows = db.incidents(page, open_only.unwrap_or(false), slice).await?;
    let List { data, next_cursor } = List::new(rows, slice, |(id, _)| *id);
    Ok(List { data: IncidentView::of_all(db, data).await?, next_cursor })
}

/// Get one incident.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for GetIncident {
    const ABOUT: About =
        About::viewer("get_incident").get("/status-pages/{status_page_id}/incidents/{incident_id}");
    type Output = IncidentView;
}

impl Query for GetIncident {
    async fn run(self, cx: &mut Reading<'_>) -> Result<IncidentView> {
        IncidentView::load(&mut cx.db, self.status_page_id, self.incident_id).await
    }
}

/// List the updates that followed an incident's opening message, oldest first.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListUpdates {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    #[serde(default)]
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListUpdates {
    const ABOUT: About = About::viewer("list_incident_updates")
        .get("/status-pages/{status_page_id}/incidents/{incident_id}/updates")
        .tool();
    type Output = List<UpdateView>;
}

impl Query for ListUpdates {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        on_page(&mut cx.db, self.status_page_id, self.incident_id).await?;
        let slice = self.limit.after(self.cursor);
        let mut updates = cx.db.updates(&[self.incident_id]).await?;
        updates.retain(|(id, _)| id.0 > slice.above());
        Ok(List::new(updates, slice, |(id, _)| *id).map(Into::into))
    }
}
