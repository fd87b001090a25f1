//! The ways in which a database fails that an operator can mend, told alike for both engines.

use rusqlite::ErrorCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Full,
    Disk,
    Locked,
    Damaged,
    ReadOnly,
    Unopenable,
    Away,
}

impl Fault {
    /// It names nothing private.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Full => "the database's disk is full",
            Self::Disk => "the database's disk is full or failing",
            Self::Locked => "the database is locked",
            Self::Damaged => "the database is damaged",
            Self::ReadOnly => "the database is read-only",
            Self::Unopenable => "the database cannot be opened",
            Self::Away => "the database does not answer",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Full => "free some space",
            Self::Disk => "look at its free space, its quota and the system's log",
            Self::Locked => "end the program that holds a transaction open",
            Self::Damaged => "stop Belfry, move the data aside, and run `belfry restore`",
            Self::ReadOnly => "let Belfry write to it",
            Self::Unopenable => "look at DATA_DIR's permissions and the limit on open files",
            Self::Away => "look at the PostgreSQL server and the way to it",
        }
    }

    pub(crate) fn of_sqlite(error: &rusqlite::Error) -> Option<Self> {
        Some(match error.sqlite_error_code()? {
            ErrorCode::DiskFull => Self::Full,
            ErrorCode::SystemIoFailure => Self::Disk,
            ErrorCode::DatabaseBusy => Self::Locked,
            ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => Self::Damaged,
            ErrorCode::ReadOnly => Self::ReadOnly,
            ErrorCode::CannotOpen => Self::Unopenable,
            _ => return None,
        })
    }

    pub(crate) fn of_postgres(error: &sqlx::Error) -> Option<Self> {
        use sqlx::Error::{Io, PoolClosed, PoolTimedOut};
        if matches!(error, Io(_) | PoolTimedOut | PoolClosed) {
            return Some(Self::Away);
        }
        Some(match &*error.as_database_error()?.code()? {
            "53100" => Self::Full,
            "58030" => Self::Disk,
            "55P03" => Self::Locked,
            "XX001" | "XX002" => Self::Damaged,
            "25006" => Self::ReadOnly,
            "57P01" | "57P02" | "57P03" => Self::Away,
            _ => return None,
        })
    }
}

/// An engine's own words, with what they mean and what to do where that is known.
pub(crate) fn explain(fault: Option<Fault>, cause: &dyn std::error::Error) -> String {
    match fault {
        Some(fault) => format!("{} ({cause}); {}", fault.summary(), fault.advice()),
        None => format!("the database failed: {cause}"),
    }
}
