//! Named values that belong to the whole installation, sealed.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Db, Result, Sealed, Tx};

impl Db {
    pub async fn setting<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT sealed FROM settings WHERE name = $1";
        let sealed: Option<Sealed> = self.optional(sql, params![name]).await?;
        sealed.map(|sealed| self.store().unseal(&sealed)).transpose()
    }
}

impl Tx {
    pub async fn set_setting(&mut self, name: &str, value: &(impl Serialize + Sync)) -> Result<()> {
        let sql =
            "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed = $2";
        let sealed = self.store().seal(value);
        self.execute(sql, params![name, sealed]).await.map(drop)
    }
}
