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

    /// `due_after` gives the schedule's next turn. A job that has started has `grace` to finish.
    pub fn deadline(&self, due_after: impl Fn(Time) -> Time, grace: Duration) -> Time {
        self.started_at.unwrap_or_else(|| due_after(self.counted_from)) + grace
    }

    pub fn start(&mut self, at: Time) {
        self.started_at = Some(at);
    }

    /// Returns how long the job ran, if it said when it started.
    pub fn finish(&mut self, at: Time) -> Option<Duration> {
        (self.counted_from, self.pushed_at) = (at, Some(at));
        self.started_at.take().map(|started_at| at.since(started_at))
    }

    /// The failed check for a deadline that has passed. The next deadline is the next turn's.
    pub fn miss(&mut self, deadline: Time, grace: Duration, now: Time) -> Check {
        let message = match (self.started_at.take(), self.pushed_at) {
            (Some(at), _) => {
                format!("The job started at {at}, and did not finish in {}", text::span(grace))
            }
            (None, Some(at)) => format!("No push since {at}"),
            (None, None) => "No push has come yet".to_owned(),
        };
        self.counted_from = now - grace;
        Check::new(deadline, Outcome::Failed(Cause::PushMissed), message)
    }
}
