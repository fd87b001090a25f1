//! How the store fails.

use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the database failed: {0}")]
    Postgres(#[from] sqlx::Error),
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
    #[error("this data has format {found} and this Belfry knows up to {known}; upgrade Belfry")]
    NewerFormat { found: usize, known: usize },
    #[error("the lease on {0} has passed to another holder")]
    LeaseLost(String),
}

impl Error {
    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}
