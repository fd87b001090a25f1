//! Checks that the server has yet to acknowledge. When there is no room, the oldest go.

use std::collections::VecDeque;
use std::time::Duration;

use belfry_domain::relay::Finished;
use belfry_domain::time::DAY;
use belfry_net::random;
use belfry_ops::probes::Results;
use serde_json::value::{RawValue, to_raw_value};
use tokio::time::Instant;

const MOST_BYTES: usize = 64 << 20;
/// Well within the time for which the server remembers what it has stored.
const OLDEST: Duration = DAY.saturating_mul(7);
/// Half of what proxies commonly allow a request.
const BATCH_BYTES: usize = 512 << 10;

pub type Batch = Results<Box<RawValue>>;

pub struct Buffer {
    run: String,
    /// The number of the oldest.
    first: u64,
    checks: VecDeque<(Instant, Box<RawValue>)>,
    bytes: usize,
    batch_bytes: usize,
    /// How many were lost for want of room, since this was last taken.
    pub dropped: u64,
}

impl Buffer {
    pub fn new() -> Self {
        let (first, checks, bytes, dropped) = <_>::default();
        Self { run: random::token(20), first, checks, bytes, batch_bytes: BATCH_BYTES, dropped }
    }

    pub fn len(&self) -> usize {
        self.checks.len()
    }

    pub fn push(&mut self, finished: &Finished) {
        let check = to_raw_value(finished).expect("a check has only text keys");
        self.bytes += check.get().len();
        self.checks.push_back((Instant::now(), check));
        while self.bytes > MOST_BYTES
            || self.checks.front().is_some_and(|(at, _)| at.elapsed() > OLDEST)
        {
            self.forget_below(self.first + 1);
            self.dropped += 1;
        }
    }

    /// The oldest, which stay here until they are forgotten.
    pub fn batch(&self) -> Option<Batch> {
        let (mut checks, mut bytes) = (Vec::new(), 0);
        for (_, check) in &self.checks {
            bytes += check.get().len();
            if bytes > self.batch_bytes && !checks.is_empty() {
                break;
            }
            checks.push(check.clone());
        }
        (!checks.is_empty()).then(|| Results { run: self.run.clone(), first: self.first, checks })
    }

    /// Until it has been emptied.
    pub fn halve_batches(&mut self) {
        self.batch_bytes /= 2;
    }

    pub fn forget_below(&mut self, number: u64) {
        while self.first < number
            && let Some((_, check)) = self.checks.pop_front()
        {
            self.bytes -= check.get().len();
            self.first += 1;
        }
        if self.checks.is_empty() {
            self.batch_bytes = BATCH_BYTES;
        }
    }
}

#[cfg(test)]
mod tests {
    use belfry_domain::check::Outcome;
    use belfry_domain::id::MonitorId;
    use belfry_domain::{Check, Time};

    use super::*;

    fn finished(message_bytes: usize) -> Finished {
        let check = Check::new(Time::EPOCH, Outcome::Passed, "x".repeat(message_bytes));
        Finished { id: MonitorId(1), revision: 1, check, doubted: false }
    }

    fn next(buffer: &Buffer) -> Option<(u64, usize)> {
        buffer.batch().map(|batch| (batch.first, batch.checks.len()))
    }

    #[test]
    fn a_check_keeps_its_number_until_it_is_forgotten() {
        let mut buffer = Buffer::new();
        for bytes in [10, 10, BATCH_BYTES, 10] {
            buffer.push(&finished(bytes));
        }
        assert_eq!([next(&buffer), next(&buffer)], [Some((0, 2)); 2]);
        buffer.forget_below(2);
        assert_eq!(next(&buffer), Some((2, 1)));
        buffer.forget_below(4);
        assert_eq!((next(&buffer), buffer.bytes), (None, 0));
    }

    #[tokio::test(start_paused = true)]
    async fn the_oldest_make_room_even_while_they_are_being_sent() {
        let mut buffer = Buffer::new();
        buffer.push(&finished(10));
        buffer.push(&finished(10));
        buffer.bytes += MOST_BYTES - 3 * buffer.bytes / 2;
        buffer.push(&finished(20));
        assert_eq!((next(&buffer), buffer.dropped), (Some((1, 2)), 1));
        buffer.forget_below(2);
        assert_eq!(next(&buffer), Some((2, 1)));

        tokio::time::advance(OLDEST + DAY).await;
        buffer.push(&finished(10));
        assert_eq!((next(&buffer), buffer.dropped), (Some((3, 1)), 2));
    }
}
