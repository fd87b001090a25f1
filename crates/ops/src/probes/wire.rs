//! What a probe and its server say to each other. The probe always speaks first.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::relay::{Finished, Nudge};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const CALL_PATH: &str = "/api/probe/call";
pub const RESULTS_PATH: &str = "/api/probe/results";
/// How long a call waits for something to tell. Each call is also a sign of life.
pub const HOLD: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    /// Of Belfry, on the probe.
    pub version: String,
    /// From the last answer.
    pub mark: Option<Mark>,
}

/// How much a probe has been told.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub(super) edits: i64,
    /// Stands for its monitors and their revisions.
    pub(super) assignments: [u8; 32],
    pub(super) nudges: i64,
}

/// It holds secrets in the clear, and so cannot be printed.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub now: Time,
    pub location: String,
    pub mark: Mark,
    /// All of them, unless they are as the call's mark says.
    pub assignments: Option<Vec<Assignment>>,
    pub nudges: Vec<Nudge>,
}

/// Its parts are read one monitor at a time, so that one which a probe cannot read harms no other.
#[derive(Serialize, Deserialize)]
pub struct Assignment {
    pub id: MonitorId,
    pub revision: i64,
    pub rules: Value,
    pub settings: Value,
}

/// A probe numbers its checks as they finish, and sends them again until it has a [`Receipt`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Results<T = Finished> {
    /// Drawn anew each time that the probe starts.
    pub run: String,
    /// The number of the first check. The others follow without a gap.
    pub first: u64,
    pub checks: Vec<T>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub now: Time,
}
