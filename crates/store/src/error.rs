//! How the store fails.

use std::path::PathBuf;

use crate::fault::{Fault, explain};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", explain(Fault::of_sqlite(.0), .0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("{}", explain(Fault::of_postgres(.0), .0))]
    Postgres(#[from] sqlx::Error),
    #[error("the database does not answer")]
    Silent,
    #[error("stored data cannot be read: {0}")]
    Unreadable(String),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("another Belfry is running on {}; stop it, or give this one its own DATA_DIR", .0.display())]
    InUse(PathBuf),
    #[error("DATABASE_URL must start with postgres://; leave it unset to use SQLite in DATA_DIR")]
    UnknownDatabase,
    #[error("SECRET_KEY, or the key file in DATA_DIR, must be 64 hex digits")]
    MalformedKey,
    #[error(
        "this database's secrets were sealed with another key; set SECRET_KEY to it, or put its \
         secret.key back in DATA_DIR"
    )]
    WrongKey,
    #[error(
        "a newer Belfry wrote this data: it has format {found}, and this one knows up to {known}; \
         upgrade Belfry, or restore a backup from before the upgrade"
    )]
    NewerFormat { found: usize, known: usize },
    #[error("the lease on {0} has passed to another holder")]
    LeaseLost(String),
    #[error(
        "a Belfry server is using this database; stop every one, and allow 15 seconds for one \
         that was killed"
    )]
    Served,
    #[error("the data was not migrated, since no snapshot of it could be taken first: {0}")]
    NoSnapshot(Box<Self>),
    #[error(
        "there is no Belfry data here; set DATA_DIR or DATABASE_URL as they are for the server"
    )]
    NoData,
    #[error("there is Belfry data here already; restore elsewhere, or pass --replace to delete it")]
    HasData,
    #[error("{} exists; choose another name, or pass --overwrite", .0.display())]
    BackupExists(PathBuf),
    #[error("{} exists and is not a backup; choose another name", .0.display())]
    InTheWay(PathBuf),
    #[error("{} is not a Belfry backup", .0.display())]
    NotABackup(PathBuf),
    #[error("{} is damaged, or a newer Belfry wrote it", .0.display())]
    UnknownLayout(PathBuf),
    #[error("{} is damaged: {why}", path.display())]
    DamagedBackup { path: PathBuf, why: String },
    #[error(
        "this backup's secrets need the key that sealed them; set SECRET_KEY to it, or leave it \
         unset if the backup holds its key"
    )]
    BackupKey,
    #[error("the table {0} differs between this Belfry and the one that wrote the backup")]
    OtherSchema(String),
}

impl Error {
    pub fn fault(&self) -> Option<Fault> {
        match self {
            Self::Sqlite(error) => Fault::of_sqlite(error),
            Self::Postgres(error) => Fault::of_postgres(error),
            Self::Silent => Some(Fault::Away),
            _ => None,
        }
    }

    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}

/// For one value among many, which must not hold up the rest when it is damaged.
pub(crate) fn salvage<T>(read: Result<T>) -> Option<T> {
    let what = std::any::type_name::<T>();
    read.inspect_err(|_| tracing::error!(what, "passing over a stored value that is damaged")).ok()
}
