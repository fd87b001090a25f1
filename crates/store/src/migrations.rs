//! Brings a database up to this version's format, all or nothing.

use crate::{Error, Result, Sealed, Store};

/// Each migration is a list of scripts. `{id}` and `{bytes}` stand for the engine's own types.
const MIGRATIONS: &[&[&str]] = &[&[
    include_str!("../schema/coordination.sql"),
    include_str!("../schema/access.sql"),
    include_str!("../schema/monitors.sql"),
    include_str!("../schema/states.sql"),
    include_str!("../schema/history.sql"),
    include_str!("../schema/pages.sql"),
    include_str!("../schema/maintenance.sql"),
    include_str!("../schema/subscribers.sql"),
    include_str!("../schema/alerts.sql"),
    include_str!("../schema/responder.sql"),
]];

const FORMAT: &str = "CREATE TABLE IF NOT EXISTS format (
    version BIGINT PRIMARY KEY,
    key_check {bytes} NOT NULL
)";

pub async fn migrate(store: &Store) -> Result<()> {
    let mut tx = store.write().await?;
    tx.sql.exclude_other_migrations().await?;
    tx.sql.define(FORMAT).await?;

    let latest = "SELECT version, key_check FROM format ORDER BY version DESC LIMIT 1";
    let (found, key_check): (usize, Sealed) =
        tx.optional(latest, params![]).await?.unwrap_or_else(|| (0, store.seal(&())));
    if found > MIGRATIONS.len() {
        return Err(Error::NewerFormat { found, known: MIGRATIONS.len() });
    }
    store.unseal::<()>(&key_check)?;

    if found == 0 {
        tx.sql.define_shared_functions().await?;
    }
    for (done, scripts) in MIGRATIONS.iter().enumerate().skip(found) {
        tx.sql.define(&scripts.concat()).await?;
        tx.execute("INSERT INTO format VALUES ($1, $2)", params![done + 1, key_check]).await?;
    }
    tx.commit().await
}
