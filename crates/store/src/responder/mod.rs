//! The responder's signals, ledgers, runs and drafts.
//!
//! All but drafts are keyed by platform, since ids mean something only within one.

mod drafts;
mod ledgers;
mod pages;
mod runs;
mod signals;

pub use self::drafts::{Draft, DraftComponent, DraftState, NewDraft};
pub use self::runs::{NewRun, Run, RunOutcome};
pub use self::signals::{Arrival, Standings};
