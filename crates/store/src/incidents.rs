//! Incidents, the components that they affect, and their timelines.

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, PageId, UpdateId};
use belfry_domain::incident::{Impact, Severity, Stage};

use crate::rows::LISTED;
use crate::sql::{Param, Record};
use crate::{Db, Json, Result, Slice, Tx};

record! {
    pub struct Incident {
        pub page_id: PageId,
        pub title: String,
        /// The opening message, in Markdown. Updates follow it.
        pub body: String,
        pub body_is_automatic: bool,
        pub postmortem: Option<String>,
        pub severity: Severity,
        pub pinned: bool,
        /// The responder's, until a person writes into it.
        pub automatic: bool,
        pub created_at: Time,
        pub updated_at: Time,
        pub resolved_at: Option<Time>,
    }
}

record! {
    pub struct Update {
        pub incident_id: IncidentId,
        pub stage: Stage,
        pub body: String,
        pub automatic: bool,
        pub created_at: Time,
    }
}

record! {
    pub struct Affected {
        pub component_id: ComponentId,
        /// As last stated, if ever.
        pub impact: Option<Impact>,
        pub worst_impact: Option<Impact>,
    }
}

impl Incident {
    /// Where it stands, given the stage of its latest update.
    pub fn stage(&self, latest: Option<Stage>) -> Stage {
        match (self.resolved_at, latest) {
            (Some(_), _) => Stage::Resolved,
            (None, None | Some(Stage::Resolved)) => Stage::Investigating,
            (None, Some(stage)) => stage,
        }
    }
}

impl Db {
    pub async fn incident(&mut self, id: IncidentId) -> Result<Option<Incident>> {
        self.find("incidents", "id", id).await
    }

    /// Newest first, of one page or of all.
    pub async fn incidents(
        &mut self,
        page: Option<PageId>,
        open_only: bool,
        slice: Slice,
    ) -> Result<Vec<(IncidentId, Incident)>> {
        let sql = format!(
            "SELECT id, {} FROM incidents WHERE id < $1 {} {} ORDER BY id DESC LIMIT $2",
            Incident::COLUMNS,
            if page.is_some() { "AND page_id = $3" } else { "" },
            if open_only { "AND resolved_at IS NULL" } else { "" },
        );
        self.all(&sql, params![slice.below(), slice.limit, page]).await
    }

    /// The ids of all that [`Self::incidents`] would list.
    pub async fn incident_ids(
        &mut self,
        page: Option<PageId>,
        open_only: bool,
    ) -> Result<Vec<IncidentId>> {
        let sql = format!(
            "SELECT id FROM incidents WHERE ($1 IS NULL OR page_id = $1) {} ORDER BY id DESC",
            if open_only { "AND resolved_at IS NULL" } else { "" },
        );
        self.all(&sql, params![page]).await
    }

    /// Those that exist, newest first.
    pub async fn incidents_among(
        &mut self,
        ids: &[IncidentId],
    ) -> Result<Vec<(IncidentId, Incident)>> {
        self.incidents_where(&format!("id {LISTED}"), params![Json(ids)]).await
    }

    pub async fn incidents_created_at(
        &mut self,
        page: PageId,
        at: Time,
    ) -> Result<Vec<(IncidentId, Incident)>> {
        self.incidents_where("page_id = $1 AND created_at = $2", params![page, at]).await
    }

    /// Newest first: those that have been open since `since`, and the latest fifty in any case.
    pub async fn incidents_since(
        &mut self,
        page: PageId,
        since: Time,
    ) -> Result<Vec<(IncidentId, Incident)>> {
        let test = "page_id = $1 AND (resolved_at IS NULL OR resolved_at >= $2
                    OR id IN (SELECT id FROM incidents WHERE page_id = $1 ORDER BY id DESC LIMIT 50))";
        self.incidents_where(test, params![page, since]).await
    }

    /// Newest first.
    async fn incidents_where(
        &mut self,
        test: &str,
        with: &[Param<'_>],
    ) -> Result<Vec<(IncidentId, Incident)>> {
        let columns = Incident::COLUMNS;
        self.all(
            &format!("SELECT id, {columns} FROM incidents WHERE {test} ORDER BY id DESC"),
            with,
        )
        .await
    }

    /// Oldest first.
    pub async fn updates(&mut self, incidents: &[IncidentId]) -> Result<Vec<(UpdateId, Update)>> {
        let sql = format!(
            "SELECT id, {} FROM incident_updates
             WHERE incident_id IN (SELECT value FROM json_each($1)) ORDER BY id",
            Update::COLUMNS
        );
        self.all(&sql, params![Json(incidents)]).await
    }

    /// With each component's public name, in the page's order.
    pub async fn affected(
        &mut self,
        incidents: &[IncidentId],
    ) -> Result<Vec<(IncidentId, Affected, String)>> {
        let sql = format!(
            "SELECT incident_id, {}, COALESCE(c.name, m.name) FROM incident_components
             JOIN components c ON c.id = component_id LEFT JOIN monitors m ON m.id = monitor_id
             WHERE incident_id IN (SELECT value FROM json_each($1)) ORDER BY position",
            Affected::COLUMNS
        );
        self.all(&sql, params![Json(incidents)]).await
    }
}

impl Tx {
    pub async fn add_incident(&mut self, incident: &Incident) -> Result<IncidentId> {
        self.insert("incidents", incident).await
    }

    pub async fn update_incident(&mut self, id: IncidentId, incident: &Incident) -> Result<()> {
        self.update("incidents", id, incident).await
    }

    pub async fn delete_incident(&mut self, id: IncidentId) -> Result<()> {
        self.delete("incidents", &[id]).await
    }

    pub async fn add_update(&mut self, update: &Update) -> Result<UpdateId> {
        self.insert("incident_updates", update).await
    }

    pub async fn delete_update(&mut self, id: UpdateId) -> Result<()> {
        self.delete("incident_updates", &[id]).await
    }

    pub async fn set_affected(&mut self, id: IncidentId, affected: &[Affected]) -> Result<()> {
        self.execute("DELETE FROM incident_components WHERE incident_id = $1", params![id]).await?;
        let rows = affected.iter().map(|it| row![id, it.component_id, it.impact, it.worst_impact]);
        self.insert_all::<(), _>("INSERT INTO incident_components", rows.collect(), "").await?;
        Ok(())
    }
}
