//! When a queued message goes out: gathering a storm, and trying again.

use std::time::Duration;

use crate::Time;
use crate::time::{DAY, MINUTE};

/// Fewer alerts than this go out one by one, each with its full diagnosis.
pub const SMALLEST_DIGEST: usize = 3;
/// This many alerts sent within a minute make a storm.
pub const STORM_SIZE: usize = 5;
/// How long a message is tried.
pub const LIFETIME: Duration = DAY;

const QUIET: Duration = Duration::from_secs(2);
const LONGEST_GATHERING: Duration = Duration::from_secs(10);
const PAUSE_IN_A_STORM: Duration = Duration::from_secs(20);
/// The last one repeats.
const RETRY_SECONDS: [u64; 7] = [2, 5, 15, 30, 60, 120, 300];

/// When a channel that takes digests should send what was queued from `first` to `last`. `sent`
/// holds when its latest alerts went out, newest first.
pub fn gathered_at(first: Time, last: Time, sent: &[Time]) -> Time {
    let gathered = (last + QUIET).min(first + LONGEST_GATHERING);
    match sent.get(STORM_SIZE - 1) {
        Some(&oldest) if first.since(oldest) < MINUTE => gathered.max(sent[0] + PAUSE_IN_A_STORM),
        _ => gathered,
    }
}

/// Whether to go on gathering until `gathered_at`. One that is further off than any pause dates
/// from before the clock was set back.
pub fn is_gathering(gathered_at: Time, now: Time) -> bool {
    now < gathered_at && gathered_at <= now + PAUSE_IN_A_STORM * 2
}

/// When to try again after `failures` attempts; none once the message has had its day.
pub fn retry_at(
    queued_at: Time,
    failures: usize,
    retry_after: Option<Duration>,
    now: Time,
) -> Option<Time> {
    let seconds = RETRY_SECONDS[failures.clamp(1, RETRY_SECONDS.len()) - 1];
    let wait = Duration::from_secs(seconds).max(retry_after.unwrap_or_default());
    let deadline = queued_at + LIFETIME;
    (now < deadline).then(|| deadline.min(now + wait))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> Time {
        Time::EPOCH + Duration::from_secs(seconds)
    }

    #[test]
    fn gathering_ends_with_a_lull_or_after_ten_seconds() {
        assert_eq!(gathered_at(at(100), at(101), &[]), at(103));
        assert_eq!(gathered_at(at(100), at(109), &[]), at(110));
    }

    #[test]
    fn only_a_recent_storm_spaces_messages_out() {
        assert_eq!(gathered_at(at(100), at(100), &[at(99); 5]), at(119));
        assert_eq!(gathered_at(at(100), at(100), &[at(99); 4]), at(102));
        assert_eq!(gathered_at(at(200), at(200), &[at(99); 5]), at(202));
    }

    #[test]
    fn a_clock_that_was_set_back_holds_no_digest() {
        assert!(is_gathering(gathered_at(at(100), at(100), &[at(99); 5]), at(100)));
        assert!(!is_gathering(gathered_at(at(100), at(100), &[at(3700); 5]), at(100)));
    }

    #[test]
    fn retries_slow_down_honour_retry_after_and_end_after_a_day() {
        assert_eq!(retry_at(at(0), 1, None, at(0)), Some(at(2)));
        assert_eq!(retry_at(at(0), 99, None, at(1000)), Some(at(1300)));
        assert_eq!(retry_at(at(0), 1, Some(MINUTE), at(0)), Some(at(60)));
        assert_eq!(retry_at(at(0), 1, Some(DAY * 7), at(0)), Some(at(86_400)));
        assert_eq!(retry_at(at(0), 2, None, at(86_400)), None);
    }
}
