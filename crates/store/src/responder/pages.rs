//! What the responder reads of Belfry's own pages.

use belfry_domain::Time;
use belfry_domain::id::{IncidentId, PageId};

use crate::incidents::Incident;
use crate::sql::Record;
use crate::{Db, Json, Result};

impl Db {
    /// A page's incidents that are open, are `asked` for, or changed `since`, oldest first.
    pub async fn live_incidents(
        &mut self,
        page: PageId,
        asked: &[IncidentId],
        since: Time,
    ) -> Result<Vec<(IncidentId, Incident)>> {
        let sql = format!(
            "SELECT id, {} FROM incidents WHERE page_id = $1 AND (resolved_at IS NULL
                 OR id IN (SELECT value FROM json_each($2)) OR updated_at >= $3) ORDER BY id",
            Incident::COLUMNS
        );
        self.all(&sql, params![page, Json(asked), since]).await
    }
}
