//! The quorum rule. Only a reading can end or ease an outage: no location does so by falling silent.

use itertools::Itertools;

use super::vote::Attendance;
use super::{Labels, Poll, Vote, wording};
use crate::monitor::Status;
use crate::status::{Finding, Reading};
use crate::{Cause, Time};

/// What the votes add up to.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub reading: Reading,
    /// When what it finds began.
    pub since: Time,
    /// It fails in one more location, which is news even if the status stays.
    pub has_spread: bool,
}

/// The votes that count, sorted by what they say. Those that fail are in the order they began to.
struct Tally<'a> {
    passing: Vec<&'a Vote>,
    /// Confirmed or not.
    failing: Vec<&'a Vote>,
    down: Vec<&'a Vote>,
    /// Confirmed to be slow, or worse.
    unwell: Vec<&'a Vote>,
    unseeing: Vec<&'a Vote>,
    awaited: usize,
    needed: usize,
}

impl Poll {
    /// `quorum` is a majority when there is none, and `outage` is the status of the open one. There
    /// is no verdict while the monitor should stand as it is until more locations have reported.
    pub fn count(
        &mut self,
        quorum: Option<u32>,
        outage: Option<Status>,
        labels: &Labels,
        at: Time,
    ) -> Option<Verdict> {
        let has_spread = std::mem::take(&mut self.has_spread);
        let tally = Tally::new(&self.votes, quorum);
        let (finding, since) = tally.finding(outage, at)?;
        let (agreeing, others) = match finding {
            Finding::Well => (&tally.passing, &[][..]),
            Finding::Unseen(_) => (&tally.unseeing, &[][..]),
            Finding::Slow(_) if tally.down.is_empty() => (&tally.unwell, &[][..]),
            Finding::Slow(_) => (&tally.down, &tally.passing[..]),
            Finding::Failing(_) | Finding::Wavering => (&tally.failing, &tally.passing[..]),
        };
        let first = agreeing.first()?;
        let message = match finding {
            Finding::Unseen(_) => wording::unseen(agreeing, labels),
            _ if finding == Finding::Well || self.votes.len() == 1 => first.message.clone(),
            _ => wording::unwell(agreeing, others, labels),
        };
        let reading = Reading {
            at,
            finding,
            retries: 0,
            doubted: agreeing.iter().all(|vote| vote.is_doubted),
            message,
            status_code: first.status_code,
            response_ms: first.response_ms,
        };
        Some(Verdict { reading, since, has_spread })
    }

    /// The location whose check best explains an outage with this cause.
    pub fn witness(&self, cause: Option<Cause>) -> Option<&Vote> {
        let alike = self.votes.iter().filter(|it| it.is_in_sight() && it.cause == cause);
        alike.min_by_key(|it| (it.is_doubted, it.outage.is_none(), it.streaks.failing.since))
    }
}

impl<'a> Tally<'a> {
    fn new(votes: &'a [Vote], quorum: Option<u32>) -> Self {
        // A location that reaches nothing has a broken link, if another still reaches the target.
        let is_reached = votes.iter().any(Vote::passes);
        let (counted, unseeing): (Vec<_>, Vec<_>) =
            votes.iter().partition(|it| it.is_in_sight() && !(it.is_doubted && is_reached));
        let (passing, mut failing): (Vec<&Vote>, Vec<_>) =
            counted.iter().partition(|vote| vote.passes());
        failing.sort_by_key(|vote| vote.streaks.failing.since);
        let down = failing.iter().copied().filter(|vote| vote.status == Status::Down).collect();
        let unwell = counted.iter().copied().filter(|vote| vote.outage.is_some());
        let unwell = unwell.sorted_by_key(|vote| vote.streaks.unwell.since).collect();

        let awaited =
            votes.iter().filter(|it| matches!(it.attendance, Attendance::Awaited(_))).count();
        let voters = counted.len() + awaited;
        let needed = quorum.map_or(voters / 2 + 1, |it| it as usize).min(voters).max(1);
        Self { passing, failing, down, unwell, unseeing, awaited, needed }
    }

    fn finding(&self, outage: Option<Status>, at: Time) -> Option<(Finding, Time)> {
        let first_failure = self.failing.first().map(|vote| vote.cause);
        if let Some(last_needed) = self.down.get(self.needed - 1) {
            Some((Finding::Failing(first_failure?), last_needed.streaks.failing.since))
        } else if let Some(cause) = first_failure
            && outage == Some(Status::Down)
            && !self.has_eased()
        {
            Some((Finding::Failing(cause), at))
        } else if let Some(first) = self.down.first() {
            let since = first.streaks.failing.since;
            let is_settled = outage.is_some() || self.is_local(first.turned_at);
            Some((if is_settled { Finding::Slow(first.cause) } else { Finding::Wavering }, since))
        } else if let Some(last_needed) = self.unwell.get(self.needed - 1)
            && !(outage == Some(Status::Down) && self.is_held())
        {
            Some((Finding::Slow(Some(Cause::Slow)), last_needed.streaks.unwell.since))
        } else if outage.is_some() && self.is_held() {
            Some((Finding::Unseen(None), at))
        } else if first_failure.is_some() {
            Some((Finding::Wavering, at))
        } else if self.awaited > 0 && (outage.is_some() || self.passing.is_empty()) {
            None
        } else {
            Some((if self.passing.is_empty() { Finding::Unseen(None) } else { Finding::Well }, at))
        }
    }

    /// Whether the others have looked since a failure was confirmed, and too few of them share it.
    fn is_local(&self, since: Time) -> bool {
        self.failing.len() < self.needed
            && self.awaited == 0
            && self.passing.iter().all(|vote| vote.read_at >= since)
    }

    /// Whether too few still fail, and those have looked since the others recovered. Otherwise
    /// every recovery would pass through `degraded`.
    fn has_eased(&self) -> bool {
        let recovered_at = self.passing.iter().map(|vote| vote.turned_at).max();
        self.failing.len() < self.needed
            && self.awaited == 0
            && (self.down.is_empty() || !self.is_held())
            && self.down.iter().all(|vote| Some(vote.read_at) >= recovered_at)
    }

    /// Whether a location lost sight of a failure that nobody has since seen to end.
    fn is_held(&self) -> bool {
        self.unseeing.iter().any(|vote| vote.outage.is_some())
    }
}
