//! Believing a finding only once the retries have repeated it.

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::Time;
use crate::monitor::Status;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Streaks {
    pub failing: Streak,
    /// Readings that failed or were slow.
    pub unwell: Streak,
    blind: Streak,
}

/// Readings of one kind in a row. It stops counting once they are confirmed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Streak {
    length: u32,
    pub since: Time,
}

impl Streaks {
    /// The status after one more finding. `outage` is what has been confirmed already.
    pub fn judge(
        &mut self,
        finding: Finding,
        at: Time,
        retries: u32,
        outage: Option<Status>,
    ) -> Status {
        if !matches!(finding, Finding::Unseen(_)) {
            self.blind = Streak::default();
        }
        match finding {
            Finding::Well => {
                *self = Self::default();
                Status::Up
            }
            Finding::Slow(_) => {
                self.failing = Streak::default();
                let confirmed = self.unwell.extend(at, retries) || outage.is_some();
                if confirmed { Status::Degraded } else { Status::Up }
            }
            Finding::Failing(_) => {
                self.unwell.extend(at, retries);
                let confirmed = self.failing.extend(at, retries) || outage == Some(Status::Down);
                if confirmed { Status::Down } else { Status::Pending }
            }
            Finding::Wavering => Status::Pending,
            Finding::Unseen(_) => {
                self.blind.extend(at, retries);
                Status::Unknown
            }
        }
    }

    pub fn is_blind(&self, retries: u32) -> bool {
        self.blind.length > retries
    }

    /// Whether the next check is a retry, after findings that have led to `status`.
    pub fn is_retrying(&self, status: Status) -> bool {
        status == Status::Pending || (self.unwell.length > 0 && status == Status::Up)
    }
}

impl Streak {
    /// Says whether the retries are used up.
    fn extend(&mut self, at: Time, retries: u32) -> bool {
        if self.length == 0 {
            self.since = at;
        }
        if self.length <= retries {
            self.length += 1;
        }
        self.length > retries
    }
}
