//! What the responder is told about a monitor, and which of those tellings stands.
//!
//! Webhooks repeat and overtake each other, so a monitor stands as its latest signal by event time
//! says, in whatever order the signals arrive.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::id::MonitorId;
use crate::monitor::Status;
use crate::time::{DAY, MINUTE};
use crate::{Cause, Time, word_enum};

/// How far ahead of ours a sender's clock may run.
const CLOCK_SKEW: Duration = MINUTE;
/// An event that claims to be older than this still counts, but its time is not quoted.
const PLAUSIBLE_AGE: Duration = DAY;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub monitor: MonitorId,
    pub condition: Condition,
    /// When the condition began, by the source's clock.
    pub at: Time,
    pub source: Source,
    pub symptom: Symptom,
    /// The fault may be the observer's own link, so a person decides whether to publish it.
    pub is_doubted: bool,
    /// Private: the monitor's own name.
    pub name: String,
    /// Private, and masked.
    pub target: String,
    /// Private, and possibly written by the monitored system.
    pub message: String,
}

impl Signal {
    /// A signal that tells no more than the condition.
    pub fn new(monitor: MonitorId, condition: Condition, at: Time, source: Source) -> Self {
        let (symptom, is_doubted, name, target, message) = <_>::default();
        Self { monitor, condition, at, source, symptom, is_doubted, name, target, message }
    }
}

word_enum! {
    pub enum Condition {
        Well = "well",
        /// Paused, deleted, in maintenance or without data.
        Unobserved = "unobserved",
        Degraded = "degraded",
        Down = "down",
    }
}

impl Condition {
    /// None until the retries have decided.
    pub fn of(status: Status) -> Option<Self> {
        match status {
            Status::Up => Some(Self::Well),
            Status::Degraded => Some(Self::Degraded),
            Status::Down => Some(Self::Down),
            Status::Unknown | Status::Maintenance | Status::Paused => Some(Self::Unobserved),
            Status::Pending => None,
        }
    }

    pub fn is_failing(self) -> bool {
        self >= Self::Degraded
    }
}

word_enum! {
    pub enum Source {
        /// Belfry's own checks, whose signals come once and in order.
        Checks = "checks",
        Webhook = "webhook",
        /// Found by reading the platform, so the change happened at some unknown time before.
        Reading = "reading",
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symptom {
    pub cause: Option<Cause>,
    pub http_status: Option<u16>,
    pub latency_ms: Option<u32>,
}

/// A monitor's latest signal, with what the ones before it add.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub signal: Signal,
    pub received_at: Time,
    /// When a signal that changed the condition was last received.
    pub changed_at: Time,
    /// When the condition began, if that time may be quoted.
    pub since: Option<Time>,
    /// When the first failing signal since the monitor was last well was received.
    pub outage: Option<Time>,
}

impl Standing {
    /// How the monitor stands once `signal` arrives, or `None` if the signal is not news.
    pub fn after(latest: Option<&Self>, signal: Signal, now: Time) -> Option<Self> {
        let is_news = match (signal.source, latest) {
            (Source::Checks, None) => signal.condition.is_failing(),
            (Source::Checks, Some(_)) | (_, None) => true,
            // Of two events of one tick the worse stands, so that their order does not matter.
            (_, Some(latest)) if signal.at == latest.signal.at => {
                signal.condition > latest.condition()
            }
            (_, Some(latest)) => {
                event_time(&signal, now) >= event_time(&latest.signal, latest.received_at)
            }
        };
        if !is_news {
            return None;
        }
        let (changed_at, since) = match latest {
            Some(latest) if latest.condition() == signal.condition => {
                (latest.changed_at, latest.since)
            }
            _ => (now, quotable_time(&signal, now)),
        };
        let outage = latest.and_then(|latest| latest.outage);
        let outage = match signal.condition {
            Condition::Well => None,
            Condition::Unobserved => outage,
            Condition::Degraded | Condition::Down => outage.or(Some(now)),
        };
        Some(Self { signal, received_at: now, changed_at, since, outage })
    }

    pub fn condition(&self) -> Condition {
        self.signal.condition
    }
}

/// An event dated in the future takes its place by its arrival, or it would outrank all to come.
fn event_time(signal: &Signal, received_at: Time) -> Time {
    if signal.at > received_at + CLOCK_SKEW { received_at } else { signal.at }
}

fn quotable_time(signal: &Signal, now: Time) -> Option<Time> {
    let is_plausible = match signal.source {
        Source::Checks => true,
        Source::Webhook => (now - PLAUSIBLE_AGE..=now + CLOCK_SKEW).contains(&signal.at),
        Source::Reading => false,
    };
    is_plausible.then_some(signal.at.min(now))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Condition::{Degraded, Down, Unobserved, Well};
    use super::*;

    fn minute(count: u32) -> Time {
        Time::EPOCH + DAY * 100 + MINUTE * count
    }

    /// Each event is its condition, its own time and the time of its arrival.
    fn standing(events: impl IntoIterator<Item = (Condition, Time, Time)>) -> Standing {
        let apply = |latest: Option<Standing>, (condition, at, now)| {
            let signal = Signal::new(MonitorId(1), condition, at, Source::Webhook);
            Standing::after(latest.as_ref(), signal, now).or(latest)
        };
        events.into_iter().fold(None, apply).unwrap()
    }

    #[test]
    fn an_implausible_time_counts_but_is_not_quoted() {
        for at in [Time::EPOCH, Time::MAX] {
            let standing = standing([(Down, at, minute(0))]);
            assert_eq!((standing.condition(), standing.since), (Down, None));
        }
    }

    #[test]
    fn an_event_from_the_future_does_not_outrank_later_ones() {
        let events = [(Down, Time::MAX, minute(0)), (Well, minute(1), minute(1))];
        assert_eq!(standing(events).condition(), Well);
    }

    #[test]
    fn an_outage_lasts_until_the_monitor_is_well() {
        let at = |(index, condition)| (condition, minute(index), minute(index));
        let failing = standing((0..).zip([Degraded, Unobserved, Down, Down]).map(at));
        assert_eq!(failing.outage, Some(minute(0)));
        assert_eq!((failing.changed_at, failing.since), (minute(2), Some(minute(2))));
        assert_eq!(standing((0..).zip([Down, Well]).map(at)).outage, None);
    }

    proptest! {
        #[test]
        fn the_order_of_arrival_does_not_decide_what_stands(
            events in prop::collection::vec((0..6u32, prop::sample::select(vec![Well, Degraded, Down])), 1..8)
        ) {
            let arrivals = events.iter().map(|(at, condition)| (*condition, minute(*at), minute(9)));
            prop_assert_eq!(standing(arrivals).condition(), events.iter().max().unwrap().1);
        }
    }
}
