//! Noticing that the time of day has jumped, by comparing it with a clock that cannot.

use belfry_domain::Time;
use belfry_domain::jump::Jump;
use tokio::time::Instant;

#[derive(Default)]
pub struct ClockWatch {
    last: Option<(Time, Instant)>,
}

impl ClockWatch {
    /// The jump since the last look. `now` must have just been read.
    pub fn look(&mut self, now: Time) -> Option<Jump> {
        let (then, steady) = self.last.replace((now, Instant::now()))?;
        Jump::between(then + steady.elapsed(), now)
    }
}
