//! All of Belfry's SQL, written once for SQLite and PostgreSQL.
//!
//! Each subject's module adds its reads to [`Db`] and its writes to [`Tx`]. What differs between
//! the two engines is confined to `sql`.

#[macro_use]
mod sql;

pub mod alerts;
mod changes;
mod data_dir;
mod error;
pub mod history;
mod leases;
pub mod maintenance;
mod migrations;
pub mod responder;
mod sealing;
pub mod states;
mod store;
pub mod subscribers;

pub use changes::Sequence;
pub use error::{Error, Result};
pub use leases::Lease;
pub use sealing::Sealed;
pub use sql::Json;
pub use store::{Db, Options, Store, Tx};
