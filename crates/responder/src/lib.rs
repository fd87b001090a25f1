//! Turns outages into incidents. Code decides what happens; a model, if there is one, only
//! chooses words.
//!
//! ```text
//! signal stored → evidence → plan → words → fact check → intent stored → published → confirmed
//! ```
//!
//! `schedule` decides when a page gets a pass and `reconcile` makes it. The decisions are pure, in
//! `plan` and `ledger`. Nothing here knows which [`platform`] it writes on.

pub mod eval;
pub mod fact_check;
pub mod facts;
mod ledger;
mod lost_events;
pub mod model;
mod notice;
mod plan;
pub mod platform;
mod reconcile;
mod responder;
mod schedule;
pub mod words;
pub mod writer;

pub use ledger::{Approval, CannotAdopt, Ledger, StaleDraft};
pub use lost_events::{Beliefs, Readings};
pub use notice::{Notice, Operator};
pub use plan::Situation;
pub use reconcile::lease_name;
pub use responder::{Error, Responder, Settings, Status};
