//! A clock that was set, or a machine that slept.

use std::fmt;
use std::time::Duration;

use crate::{Time, text};

/// Less than this is taken for drift.
const SMALLEST: Duration = Duration::from_secs(10);

/// One moment, as the clock read before the jump and as it reads after.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Jump {
    pub from: Time,
    pub to: Time,
}

impl Jump {
    pub fn between(from: Time, to: Time) -> Option<Self> {
        (from.since(to).max(to.since(from)) >= SMALLEST).then_some(Self { from, to })
    }

    /// A recent reading of the old clock, on the new one. What was read just now may be on the new
    /// one already.
    pub fn carry(self, time: Time) -> Time {
        let is_new = time <= self.to + SMALLEST / 2 && self.to.since(time) < SMALLEST / 2;
        if is_new { time } else { self.to - self.from.since(time) }
    }
}

impl fmt::Display for Jump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to } = *self;
        let (way, by) =
            if to > from { ("forward", to.since(from)) } else { ("back", from.since(to)) };
        write!(f, "{way} by {}, from {from} to {to}", text::span(by))
    }
}
