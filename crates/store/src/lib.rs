//! All of Belfry's SQL, written once for SQLite and PostgreSQL.
//!
//! Each subject's module adds its reads to [`Db`] and its writes to [`Tx`]. What differs between
//! the two engines is confined to `sql`.

#[macro_use]
mod sql;

pub mod access;
pub mod alerts;
pub mod audit;
pub mod backup;
mod changes;
pub mod dashboard;
mod data_dir;
mod error;
mod fault;
pub mod history;
pub mod incidents;
mod leases;
pub mod locations;
pub mod maintenance;
mod migrations;
pub mod monitors;
mod nodes;
pub mod pages;
mod probe_runs;
pub mod relay;
pub mod responder;
mod rows;
mod sealing;
mod settings;
pub mod sign_in;
mod slice;
pub mod states;
mod store;
pub mod subscribers;
pub mod tags;

pub use changes::Sequence;
pub use error::{Error, Result};
pub use fault::Fault;
pub use leases::Lease;
pub use sealing::Sealed;
pub use slice::Slice;
pub use sql::{Json, Salvaged};
pub use store::{Db, Options, Store, Tx};
