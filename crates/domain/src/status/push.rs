//! When a push is overdue. The deadline follows from what is stored, so a restart cannot move it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::check::Outcome;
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

    pub fn start(&mut self, at: Time) {
        self.started_at = Some(at);
    }

    /// Returns how long the job ran, if it said when it started.
    pub fn finish(&mut self, at: Time) -> Option<Duration> {
        (self.counted_from, self.pushed_at) = (at, Some(at));
        self.started_at.take().map(|started_at| at.since(started_at))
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
