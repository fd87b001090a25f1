//! What another tool saw of a monitor before Belfry watched it.

use std::ops::Range;

use crate::Time;
use crate::history::{Entry, Totals};
use crate::status::EventKind;

/// A stretch of one monitor's history. The next one starts where it ends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Past {
    pub time: Range<Time>,
    /// In order. The monitor was up outside them.
    pub spans: Vec<Span>,
    /// In order.
    pub checks: Vec<Entry>,
    pub tallies: Vec<Tally>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    pub kind: EventKind,
    pub time: Range<Time>,
    pub message: String,
}

/// Checks that are known only by their number.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub at: Time,
    /// They lie somewhere in the day of `at`, and not just in its hour.
    pub is_of_a_day: bool,
    pub up: u64,
    pub down: u64,
    pub maintenance: u64,
    /// Of those that were up.
    pub mean_ms: Option<u32>,
}

impl Past {
    /// Roughly how many checks would take as much memory to store.
    pub fn weight(&self) -> usize {
        self.checks.len() + self.spans.len() + 8 * self.tallies.len()
    }
}

impl Tally {
    pub fn checks(&self) -> u64 {
        self.up + self.down + self.maintenance
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        (totals.up, totals.down, totals.maintenance) = (self.up, self.down, self.maintenance);
        if let Some(mean_ms) = self.mean_ms {
            totals.add_answers(self.up, mean_ms);
        }
        totals
    }
}
