//! All of Belfry's SQL, written once for SQLite and PostgreSQL.
//!
//! Each subject's module adds its reads to [`Db`] and its writes to [`Tx`]. What differs between
//! the two engines is confined to `sql`.

#[macro_use]
mod sql;

mod changes;
mod data_dir;
mod error;
mod leases;
mod migrations;
mod sealing;
mod store;

pub use changes::Sequence;
pub use error::{Error, Result};
pub use leases::Lease;
pub use sealing::Sealed;
pub use sql::Json;
pub use store::{Db, Options, Store, Tx};
