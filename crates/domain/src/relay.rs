//! What passes between whoever runs checks and the recorder, when they are not one process.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Check;
use crate::id::MonitorId;

/// A check, with what the recorder needs to know about how it was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    pub id: MonitorId,
    /// Of the monitor, as it was checked.
    pub revision: i64,
    pub check: Check,
    /// Public targets on unrelated networks could not be reached either.
    pub doubted: bool,
}

/// A request for a check out of turn. One that is lost costs only time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nudge {
    /// One check as soon as may be, besides the regular ones.
    Hurry(MonitorId),
    /// The next check, this long after the last one started.
    Retry(MonitorId, Duration),
}
