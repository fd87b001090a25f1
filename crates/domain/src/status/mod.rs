//! The status machine: the only code that decides a monitor's status.
//!
//! All that it knows of a monitor is in [`State`], which is stored with every decision. So the
//! same inputs give the same changes, with or without a restart between them.

mod event;
mod expiry;
mod flapping;
mod machine;
mod news;
mod poll;
mod push;
mod reading;
mod streaks;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::event::{Event, EventKind};
pub use self::expiry::days_left;
pub use self::machine::{Context, Decisions, Input};
pub use self::news::{Change, Expiry, Flapping, News, Trouble, TroubleChange};
pub use self::poll::{Cast, Labels, Poll, Verdict, Vote};
pub use self::push::Expectation;
pub use self::reading::{Finding, Reading, Report};
use self::streaks::Streaks;
use crate::id::OutageId;
use crate::monitor::Status;
use crate::{Cause, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub status: Status,
    /// What the checks say, also during maintenance.
    pub raw_status: Status,
    pub raw_status_since: Time,
    /// From the latest reading.
    pub message: String,
    /// When the first reading was taken. There is no uptime before it.
    pub watched_since: Option<Time>,
    /// It stays open while the status is `unknown` or `maintenance`: neither is a recovery.
    pub outage: Option<Outage>,
    /// It is paused, and that is what ended its last outage.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_paused_in_outage: bool,
    /// What of Belfry's own keeps it from trusting this monitor's checks.
    pub trouble: Option<Trouble>,
    /// What each location says, unless the server alone checks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub poll: Option<Box<Poll>>,
    read_at: Time,
    changed_at: Time,
    /// No outage is dated earlier, since the time before it is accounted for.
    settled_at: Time,
    cause: Option<Cause>,
    streaks: Streaks,
    in_maintenance: bool,
    /// The open span of `unknown`, `maintenance` or `paused`.
    unwatched: Option<Box<Event>>,
    flaps: flapping::Flaps,
    warned: Option<expiry::Warned>,
}

/// A span of `down` or `degraded`. Going from one to the other ends an outage and begins another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub id: OutageId,
    /// `Down` or `Degraded`.
    pub status: Status,
    /// The first of the readings that confirmed it.
    pub started_at: Time,
    /// When the monitor was last well: earlier than `started_at` if another outage led into this.
    pub trouble_since: Time,
    /// The latest. A group and an upside-down monitor have none.
    pub cause: Option<Cause>,
}

impl State {
    /// A monitor that has had no check.
    pub fn new(now: Time) -> Self {
        Self {
            status: Status::Unknown,
            raw_status: Status::Unknown,
            raw_status_since: now,
            message: String::new(),
            watched_since: None,
            outage: None,
            was_paused_in_outage: false,
            trouble: None,
            poll: None,
            read_at: Time::EPOCH,
            changed_at: Time::EPOCH,
            settled_at: Time::EPOCH,
            cause: None,
            streaks: Streaks::default(),
            in_maintenance: false,
            unwatched: None,
            flaps: flapping::Flaps::default(),
            warned: None,
        }
    }

    /// Its failure may be Belfry's own link failing: nothing is to be published about it.
    pub fn is_doubted(&self) -> bool {
        self.trouble == Some(Trouble::MassFailure)
    }

    /// Whether the next check is a retry, which has an interval of its own.
    pub fn is_retrying(&self) -> bool {
        self.streaks.is_retrying(self.raw_status)
    }
}
