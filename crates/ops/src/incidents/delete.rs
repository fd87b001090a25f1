//! Deleting an incident, or one of its updates.

use belfry_domain::id::{IncidentId, PageId, UpdateId};
use belfry_store::incidents::Incident;
use schemars::JsonSchema;
use serde::Deserialize;

use super::view::on_page;
use crate::{About, Command, Done, Found, Operation, Result, Writing};

/// Take an update off an incident's timeline. Whether the incident is resolved does not change.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteUpdate {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    pub update_id: UpdateId,
}

impl Operation for DeleteUpdate {
    const ABOUT: About = About::editor("delete_incident_update")
        .delete("/status-pages/{status_page_id}/incidents/{incident_id}/updates/{update_id}");
    type Output = ();
}

impl Command for DeleteUpdate {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let id = self.incident_id;
        let old = on_page(&mut cx.tx, self.status_page_id, id).await?;
        let updates = cx.tx.updates(&[id]).await?;
        updates.iter().find(|(id, _)| *id == self.update_id).found("update", self.update_id)?;
        cx.tx.delete_update(self.update_id).await?;
        let incident = Incident { automatic: false, updated_at: cx.now, ..old };
        cx.tx.update_incident(id, &incident).await?;
        Ok(Done::new((), format!("deleted an update of \"{}\"", incident.title)).on(id))
    }
}

/// Delete an incident and its timeline.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for DeleteIncident {
    const ABOUT: About = About::editor("delete_incident")
        .delete("/status-pages/{status_page_id}/incidents/{incident_id}");
    type Output = ();
}

impl Command for DeleteIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let incident = on_page(&mut cx.tx, self.status_page_id, self.incident_id).await?;
        cx.tx.delete_incident(self.incident_id).await?;
        Ok(Done::new((), format!("deleted \"{}\"", incident.title)).on(self.incident_id))
    }
}
