//! The server's time, as a probe knows it. The probe's own clock dates no check.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use belfry_domain::Time;
use tokio::time::Instant;

pub struct ServerTime {
    started: Instant,
    /// What the server's clock showed at `started`, in milliseconds.
    origin: AtomicI64,
}

impl ServerTime {
    pub fn new() -> Self {
        Self { started: Instant::now(), origin: AtomicI64::new(0) }
    }

    pub fn now(&self) -> Time {
        Time::from_millis(self.origin.load(Ordering::Relaxed)) + self.started.elapsed()
    }

    /// The server's clock showed `told` at some moment since `asked_at`. The estimate moves only as
    /// far as that demands, so an answer that was slow in coming does not set it back.
    pub fn learn(&self, told: Time, asked_at: Instant) {
        let origin_if = |since_start: Duration| (told - since_start).millis();
        self.origin.fetch_max(origin_if(self.started.elapsed()), Ordering::Relaxed);
        self.origin.fetch_min(origin_if(asked_at - self.started), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use belfry_domain::time::{DAY, HOUR};
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn it_follows_the_server_both_ways_but_not_a_slow_answer() {
        let (time, noon) = (ServerTime::new(), Time::EPOCH + DAY * 9000);
        time.learn(noon, Instant::now());
        let asked_at = Instant::now();
        advance(HOUR).await;
        time.learn(noon, asked_at);
        assert_eq!(time.now(), noon + HOUR);
        for set_to in [noon - DAY, noon + DAY] {
            time.learn(set_to, Instant::now());
            assert_eq!(time.now(), set_to);
        }
    }
}
