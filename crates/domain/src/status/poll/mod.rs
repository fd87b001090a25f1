//! What several locations say of one monitor.
//!
//! Each location confirms its own findings with its own retries, and so has a vote. Counting the
//! votes gives the one reading that the status machine sees.

mod count;
#[cfg(test)]
mod tests;
mod vote;
mod wording;

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::count::Verdict;
pub use self::vote::Vote;
use super::{Reading, Trouble};
use crate::monitor::{Rules, Status};
use crate::{Check, Time};

/// How long a finished check may take to arrive, and still decide anything.
const TRAVEL: Duration = Duration::from_secs(12);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Poll {
    votes: Vec<Vote>,
    /// One more location has confirmed a failure since the last count.
    #[serde(skip)]
    has_spread: bool,
}

/// Locations' public labels, by their private names.
pub type Labels = HashMap<String, String>;

/// What follows from one location's reading.
#[derive(Debug, Default)]
pub struct Cast {
    /// The poll must be stored for a restart to change nothing.
    pub is_essential: bool,
    pub has_new_message: bool,
    /// The locations to ask at once, because they last said otherwise.
    pub to_ask: Vec<String>,
}

impl Poll {
    /// Keeps the votes of these locations and no others. A new one's first vote is awaited.
    pub fn seat(&mut self, locations: &[String], now: Time) -> bool {
        let has_changed = !self.votes.iter().map(|vote| &vote.location).eq(locations);
        let mut earlier = std::mem::take(&mut self.votes);
        self.votes.reserve_exact(locations.len());
        self.votes.extend(locations.iter().map(|location| {
            let kept = earlier.extract_if(.., |vote| vote.location == *location).next();
            kept.unwrap_or_else(|| Vote::awaited(location, now))
        }));
        has_changed
    }

    pub fn votes(&self) -> &[Vote] {
        &self.votes
    }

    pub fn seat_of(&self, location: &str) -> Option<usize> {
        self.votes.iter().position(|vote| vote.location == location)
    }

    /// A check that was held up, or overtaken, fills history and decides nothing.
    pub fn is_late(&self, seat: usize, at: Time, rules: &Rules, now: Time) -> bool {
        let read_at = self.votes[seat].read_at;
        now.since(at) > rules.timeout() + TRAVEL || (at < read_at && read_at <= now)
    }

    pub fn cast(&mut self, seat: usize, reading: &Reading, check: &Check) -> Cast {
        let vote = &mut self.votes[seat];
        let (before, outage) = (vote.essentials(), vote.outage);
        let (was_down, had_failed) = (vote.status == Status::Down, vote.fails());
        let (was_asked, has_new_message) = (vote.is_asked, vote.message != reading.message);
        vote.read(reading, check);
        let is_essential = vote.essentials() != before;
        let has_confirmed = vote.status == Status::Down && !was_down;
        self.has_spread |= has_confirmed && !vote.is_doubted;

        // An answer asks nobody in turn, or an unsteady target would be checked without pause.
        let fails = vote.fails();
        let has_turned = fails != had_failed && vote.is_in_sight() && !was_asked;
        let asks = has_turned || (had_failed && has_confirmed);
        if vote.outage < outage {
            // A recovery has been seen, so those that lost sight of the trouble no longer hold it.
            let lost = self.votes.iter_mut().filter(|it| !it.is_in_sight() && it.outage <= outage);
            lost.for_each(|vote| vote.outage = None);
        }
        let to_ask = self.ask(|other| asks && other.fails() != fails && other.is_expected());
        Cast { is_essential, has_new_message, to_ask }
    }

    /// Notes that the chosen locations are being asked for a check, and names them.
    pub fn ask(&mut self, is_chosen: impl Fn(&Vote) -> bool) -> Vec<String> {
        let chosen = self.votes.iter_mut().filter(|vote| is_chosen(vote));
        chosen.map(Vote::ask).collect()
    }

    /// Whether every location that was asked, and can answer, has.
    pub fn is_answered(&self) -> bool {
        !self.votes.iter().any(|vote| vote.is_asked && vote.is_expected())
    }

    /// When a vote will next lapse for want of a newer one. Nothing could have been heard before
    /// `listening_since`, so that time is held against no location.
    pub fn lapses_at(&self, rules: &Rules, listening_since: Time) -> Option<Time> {
        let expected = self.votes.iter().filter(|vote| vote.is_expected());
        expected.map(|vote| vote.lapses_at(rules, listening_since)).min()
    }

    /// A probe that calls and sends no checks will never be told of as silent, so this is its trouble.
    pub fn blame_the_idle(&mut self, is_calling: impl Fn(&str) -> bool) {
        for vote in self.votes.iter_mut().filter(|it| !it.is_expected() && is_calling(&it.location))
        {
            vote.trouble = Some(Trouble::Fault);
            vote.message = "The probe calls, but sends no checks of it; see the probe's log".into();
        }
    }

    /// Stops counting the locations that are silent or overdue. Says whether there were any.
    pub fn lapse(
        &mut self,
        is_silent: impl Fn(&str) -> bool,
        rules: &Rules,
        listening_since: Time,
        now: Time,
    ) -> bool {
        let lapsed = self.votes.iter_mut().filter(|vote| {
            vote.is_expected()
                && (is_silent(&vote.location) || vote.lapses_at(rules, listening_since) <= now)
        });
        lapsed.map(Vote::lapse).count() > 0
    }
}
