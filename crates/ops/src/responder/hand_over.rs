//! Giving an incident to the responder.

use belfry_domain::id::{IncidentId, PageId};
use belfry_store::incidents::Incident;
use schemars::JsonSchema;
use serde::Deserialize;

use super::platform::OpenLedger;
use crate::incidents::IncidentView;
use crate::{About, Command, Done, Error, Found, Operation, Result, Writing};

/// Hand an open incident over to the responder, which then updates and resolves it as its
/// components' monitors say, until a person writes into it again.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandOverIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for HandOverIncident {
    const ABOUT: About = About::editor("hand_over_incident")
        .post("/status-pages/{status_page_id}/incidents/{incident_id}/hand-over");
    type Output = IncidentView;
}

impl Command for HandOverIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        let Self { status_page_id: page, incident_id: id } = self;
        let view = IncidentView::load(&mut cx.tx, page, id).await?;
        let (mut open, before) = OpenLedger::open(cx, page).await?;
        open.ledger.adopt(&before.page, id).map_err(|error| Error::Conflict(error.to_string()))?;
        open.save(&mut cx.tx, page).await?;
        mark_automatic(cx, id).await?;
        let summary = format!("handed \"{}\" over to the responder", view.title);
        Ok(Done::new(IncidentView { automatic: true, ..view }, summary).on(id))
    }
}

pub(super) async fn mark_automatic(cx: &mut Writing<'_>, id: IncidentId) -> Result<()> {
    let incident = cx.tx.incident(id).await?.found("incident", id)?;
    Ok(cx.tx.update_incident(id, &Incident { automatic: true, ..incident }).await?)
}
