//! When a push is overdue. The deadline follows from what is stored, so a restart cannot move it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::check::Outcome;
use crate::jump::Jump;
use crate::{Cause, Check, Time, text};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    /// The next push is due one turn of the schedule after this.
    counted_from: Time,
    pushed_at: Option<Time>,
    /// When the job said that it had started, if it has yet to finish.
    started_at: Option<Time>,
}

impl Expectation {
    pub fn new(now: Time) -> Self {
        Self { counted_from: now, pushed_at: None, started_at: None }
    }

    /// `turn_after` says when the push after a given one is due, and how late it may be. A job that
    /// has started has as long to finish.
    pub fn deadline(&self, turn_after: impl Fn(Time) -> (Time, Duration)) -> Time {
        let (due, grace) = turn_after(self.counted_from);
        self.started_at.unwrap_or(due) + grace
    }

    /// Starting again gains no time, or a job that crashes and restarts would never be overdue.
    pub fn start(&mut self, at: Time) {
        self.started_at.get_or_insert(at);
    }

    /// Returns how long the job ran, if it said when it started.
    pub fn finish(&mut self, at: Time) -> Option<Duration> {
        (self.counted_from, self.pushed_at) = (at, Some(at));
        self.started_at.take().map(|started_at| at.since(started_at))
    }

    /// Counts a push that comes to light late, unless a later one has been counted.
    pub fn hear(&mut self, at: Time) {
        self.counted_from = self.counted_from.max(at);
        self.pushed_at = self.pushed_at.max(Some(at));
        self.started_at.take_if(|started_at| *started_at <= at);
    }

    /// An interval keeps the time that it had left. A turn at a time of day cannot, and is excused
    /// if the jump has taken most of that time.
    pub fn follow(&mut self, jump: Jump, turn_after: impl Fn(Time) -> (Time, Duration)) {
        let left = self.deadline(&turn_after).since(jump.from);
        self.counted_from = jump.carry(self.counted_from);
        self.started_at = self.started_at.map(|at| jump.carry(at));
        if self.deadline(&turn_after) < jump.to + left / 2 {
            self.counted_from = turn_after(self.counted_from).0.max(jump.to);
        }
    }

    /// The failed check, if the deadline has passed. The next deadline is then the next turn's.
    pub fn miss(
        &mut self,
        turn_after: impl Fn(Time) -> (Time, Duration),
        now: Time,
    ) -> Option<Check> {
        let deadline = Some(self.deadline(&turn_after)).filter(|deadline| *deadline <= now)?;
        let (_, grace) = turn_after(self.counted_from);
        let message = match (self.started_at.take(), self.pushed_at) {
            (Some(at), _) => {
                format!("The job started at {at}, and did not finish in {}", text::span(grace))
            }
            (None, Some(at)) => format!("No push since {at}"),
            (None, None) => "No push has come yet".to_owned(),
        };
        self.counted_from = now - grace;
        Some(Check::new(deadline, Outcome::Failed(Cause::PushMissed), message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{DAY, HOUR, MINUTE};

    /// Hours since a midnight.
    fn at(hours: f64) -> Time {
        Time::EPOCH + DAY * 1000 + HOUR.mul_f64(hours)
    }

    fn deadline_after(from: f64, to: f64, turns: impl Fn(Time) -> (Time, Duration)) -> Time {
        let mut expectation = Expectation::new(at(3.25));
        expectation.follow(Jump { from: at(from), to: at(to) }, &turns);
        expectation.deadline(&turns)
    }

    #[test]
    fn a_jump_of_the_clock_neither_brings_a_deadline_forward_nor_puts_it_off() {
        let hourly = |last| (last + HOUR, MINUTE * 30);
        assert_eq!(deadline_after(4.0, 9000.0, hourly), at(9000.75));
        assert_eq!(deadline_after(4.0, 1.0, hourly), at(1.75));

        let at_three = |last: Time| ((last - HOUR * 3).floor(DAY) + DAY + HOUR * 3, MINUTE * 30);
        assert_eq!(deadline_after(12.0, 13.0, at_three), at(27.5), "the same turn");
        assert_eq!(deadline_after(3.5, 2.5, at_three), at(27.5), "not today's again");
        assert_eq!(deadline_after(26.5, 27.75, at_three), at(51.5), "not the one jumped over");
    }

    #[test]
    fn a_job_that_keeps_starting_has_its_time_once() {
        let (hourly, mut expectation) =
            (|last| (last + HOUR, MINUTE * 30), Expectation::new(at(1.0)));
        [2.0, 2.25, 2.5].into_iter().for_each(|hours| expectation.start(at(hours)));
        assert_eq!(expectation.deadline(hourly), at(2.5));
    }

    #[test]
    fn a_push_that_comes_to_light_late_never_sets_the_deadline_back() {
        let (hourly, mut expectation) =
            (|last| (last + HOUR, MINUTE * 30), Expectation::new(at(1.0)));
        for heard in [2.0, 1.5] {
            expectation.hear(at(heard));
            assert_eq!(expectation.deadline(hourly), at(3.5));
        }
    }
}
