//! Reading the audit log.

use belfry_domain::id::AuditId;
use belfry_store::audit::Deed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{About, Cursor, Entry, Limit, List, Operation, Query, Reading, Result};

pub fn operations() -> Vec<Entry> {
    vec![Entry::query::<ListAudit>()]
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditRow {
    pub id: AuditId,
    #[serde(flatten)]
    pub deed: Deed,
}

/// List every write, newest first, with who made it and by which door.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListAudit {
    /// Only this operation, such as `update_monitor`.
    pub operation: Option<String>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListAudit {
    const ABOUT: About = About::admin("list_audit").get("/audit");
    type Output = List<AuditRow>;
}

impl Query for ListAudit {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let rows = cx.db.audit(self.operation.as_deref(), slice).await?;
        Ok(List::new(rows, slice, |(id, _)| *id).map(|(id, deed)| AuditRow { id, deed }))
    }
}
