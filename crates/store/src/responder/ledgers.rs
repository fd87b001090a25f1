//! What the responder remembers of each page. Only the responder knows what is inside.

use belfry_domain::id::PageId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Db, Json, Result, Tx};

impl Db {
    /// A page's ledger and its version. One that was never saved is empty, at version 0.
    pub async fn ledger<T: DeserializeOwned + Default + Send>(
        &mut self,
        platform: &str,
        page: PageId,
    ) -> Result<(T, i64)> {
        let sql = "SELECT ledger, version FROM ledgers WHERE platform = $1 AND page_id = $2";
        let (Json(ledger), version) =
            self.optional(sql, params![platform, page]).await?.unwrap_or_default();
        Ok((ledger, version))
    }

    pub async fn pages_with_ledgers(&mut self, platform: &str) -> Result<Vec<PageId>> {
        self.all("SELECT page_id FROM ledgers WHERE platform = $1", params![platform]).await
    }
}

impl Tx {
    /// Replaces the ledger that was read at `version`. False if another has replaced it since.
    pub async fn save_ledger(
        &mut self,
        platform: &str,
        page: PageId,
        ledger: &(impl Serialize + Sync),
        version: i64,
    ) -> Result<bool> {
        let sql = "INSERT INTO ledgers (platform, page_id, ledger, version) VALUES ($1, $2, $3, $5)
                   ON CONFLICT (platform, page_id) DO UPDATE SET ledger = $3, version = $5
                   WHERE ledgers.version = $4";
        let (ledger, next) = (Json(ledger), version + 1);
        Ok(self.execute(sql, params![platform, page, ledger, version, next]).await? == 1)
    }

    pub async fn delete_ledger(&mut self, platform: &str, page: PageId) -> Result<()> {
        let sql = "DELETE FROM ledgers WHERE platform = $1 AND page_id = $2";
        self.execute(sql, params![platform, page]).await.map(drop)
    }
}
