//! Who changed what, and by which door. Rows outlive the users and tokens that they name.

use belfry_domain::Time;
use belfry_domain::access::Door;
use belfry_domain::id::{AuditId, TokenId, UserId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::sql::Record;
use crate::{Db, Result, Slice, Tx};

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct Deed {
        pub at: Time,
        pub actor: String,
        pub user_id: Option<UserId>,
        pub token_id: Option<TokenId>,
        pub door: Door,
        pub operation: String,
        /// The id of what was made or changed.
        pub subject_id: Option<i64>,
        pub summary: String,
    }
}

impl Db {
    /// Newest first.
    pub async fn audit(
        &mut self,
        operation: Option<&str>,
        slice: Slice,
    ) -> Result<Vec<(AuditId, Deed)>> {
        let sql = format!(
            "SELECT id, {} FROM audit WHERE id < $1 AND ($3 IS NULL OR operation = $3)
             ORDER BY id DESC LIMIT $2",
            Deed::COLUMNS
        );
        self.all(&sql, params![slice.below(), slice.limit, operation]).await
    }

    pub async fn deed(&mut self, id: AuditId) -> Result<Option<Deed>> {
        self.find("audit", "id", id).await
    }

    /// The operation and subject of each deed since `since`, newest first.
    pub async fn audit_index(
        &mut self,
        since: Time,
    ) -> Result<Vec<(AuditId, String, Option<i64>)>> {
        let sql = "SELECT id, operation, subject_id FROM audit WHERE at >= $1 ORDER BY id DESC";
        self.all(sql, params![since]).await
    }
}

impl Tx {
    pub async fn record_deed(&mut self, deed: &Deed) -> Result<()> {
        self.insert("audit", deed).await.map(|_: AuditId| ())
    }
}
