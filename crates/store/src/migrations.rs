//! Brings a database up to this version's format, all or nothing, after taking a snapshot of it.

use std::fs::File;
use std::time::SystemTime;

use belfry_domain::Time;

use crate::backup::{self, Manner};
use crate::sql::Record;
use crate::{Db, Error, Json, Result, Sealed, Store, Tx};

/// A list of scripts, in which `{id}` and `{bytes}` stand for the engine's own types.
pub type Migration = &'static [&'static str];

pub const MIGRATIONS: &[Migration] = &[&[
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
    key_check {bytes} NOT NULL,
    tables TEXT NOT NULL
)";

record! {
    pub struct Format {
        pub version: usize,
        pub key_check: Sealed,
        /// Those that migrations have made, oldest first. Any others are not Belfry's to touch.
        pub tables: Json<Vec<String>>,
    }
}

pub async fn migrate(store: &Store, migrations: &[Migration]) -> Result<()> {
    let version = |format: Option<Format>| format.map_or(0, |format| format.version);
    // Data that is up to date opens without a write, and so also when it is locked.
    if version(store.read().await?.usable_format(migrations).await?) == migrations.len() {
        return Ok(());
    }
    let mut tx = store.write().await?;
    tx.sql.take_turns("belfry migrations").await?;
    let found = version(tx.usable_format(migrations).await?);
    let mut _alone = None;
    if (1..migrations.len()).contains(&found) {
        _alone = Some(tx.exclude_servers().await?);
        let path = store.data_dir().file(&format!("format-{found}.backup"));
        // A key that is kept away from the data must not be written beside it.
        let manner = Manner { with_key: false, overwrite: true };
        let taken = backup::write(store, migrations, &path, manner).await;
        taken.map_err(|cause| Error::NoSnapshot(cause.into()))?;
        tracing::info!(snapshot = %path.display(), from = found, to = migrations.len(), "migrating the data");
    }
    tx.apply(migrations).await?;
    tx.commit().await
}

impl Db {
    /// None for a database that Belfry has not used.
    pub(crate) async fn format(&mut self) -> Result<Option<Format>> {
        if !self.sql.tables().await?.iter().any(|table| table == "format") {
            return Ok(None);
        }
        let sql = format!("SELECT {} FROM format ORDER BY version DESC LIMIT 1", Format::COLUMNS);
        self.optional(&sql, params![]).await
    }

    /// Refuses data that is newer than `migrations`, or was sealed with another key.
    pub(crate) async fn usable_format(
        &mut self,
        migrations: &[Migration],
    ) -> Result<Option<Format>> {
        let Some(format) = self.format().await? else { return Ok(None) };
        refuse_newer(format.version, migrations)?;
        self.store().unseal(&format.key_check).map(|()| Some(format))
    }

    /// Fails if a server is running on this data, and keeps one off this folder while the file is
    /// kept. Servers with folders of their own are known by their leases.
    pub(crate) async fn exclude_servers(&mut self) -> Result<File> {
        let store = self.store().clone();
        let lock = store.occupy()?;
        let sql = "SELECT COUNT(*) FROM leases WHERE node <> $1 AND expires_at > $2";
        match self.one::<i64>(sql, params![store.node(), store.agreed_time(now())]).await? {
            0 => Ok(lock),
            _ => Err(Error::Served),
        }
    }
}

impl Tx {
    /// Runs those of `migrations` that the database has not had.
    pub(crate) async fn apply(&mut self, migrations: &[Migration]) -> Result<()> {
        let (found, own) = self.format().await?.map(|it| (it.version, it.tables.0)).unzip();
        if found.is_none() {
            self.sql.define(FORMAT).await?;
            self.sql.define_shared_functions().await?;
        }
        let mut others = self.sql.tables().await?;
        others.retain(|table| !own.iter().flatten().any(|own| own == table));
        let key_check = self.store().seal(&());
        for (done, scripts) in migrations.iter().enumerate().skip(found.unwrap_or(0)) {
            self.sql.define(&scripts.concat()).await?;
            let mut tables = self.sql.tables().await?;
            tables.retain(|table| !others.contains(table));
            let sql = "INSERT INTO format VALUES ($1, $2, $3)";
            self.execute(sql, params![done + 1, key_check, Json(tables)]).await?;
        }
        Ok(())
    }
}

pub fn refuse_newer(found: usize, migrations: &[Migration]) -> Result<()> {
    let known = migrations.len();
    if found > known { Err(Error::NewerFormat { found, known }) } else { Ok(()) }
}

/// Opening the store comes before there is a clock to be handed.
pub fn now() -> Time {
    Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
