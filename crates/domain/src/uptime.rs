//! Uptime, weighted by time and computed from the same events that the outage list shows.
//!
//! Every instant is exactly one of up, degraded, down, maintenance and no data. Time that nobody
//! watched is no data, whatever came before and after it.

use std::iter::Sum;
use std::ops::Range;
use std::time::Duration;

use itertools::Itertools;

use crate::Time;
use crate::status::EventKind;

/// How a span of time divides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Uptime {
    pub up: Duration,
    pub degraded: Duration,
    pub down: Duration,
    pub maintenance: Duration,
    pub no_data: Duration,
}

impl Uptime {
    /// The share of watched time outside maintenance that was not down. It is rounded down to
    /// three decimals, so 100 means no downtime at all.
    pub fn percent(&self) -> Option<f64> {
        let available = (self.up + self.degraded).as_millis();
        let thousandths = (available * 100_000).checked_div(available + self.down.as_millis())?;
        Some(thousandths as f64 / 1000.0)
    }
}

impl Sum for Uptime {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            up: sum.up + part.up,
            degraded: sum.degraded + part.degraded,
            down: sum.down + part.down,
            maintenance: sum.maintenance + part.maintenance,
            no_data: sum.no_data + part.no_data,
        })
    }
}

/// Where spans overlap, the later of these wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Condition {
    Up,
    Degraded,
    Down,
    Maintenance,
    NoData,
}

/// A monitor's conditions over all time, each with when it began.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline(Vec<(Time, Condition)>);

impl Timeline {
    /// Time outside every span is up. Belfry's own absences are spans of `Unknown`.
    pub fn new(
        watched_since: Option<Time>,
        spans: impl IntoIterator<Item = (EventKind, Range<Time>)>,
    ) -> Self {
        use Condition::*;
        let conditions = spans.into_iter().filter_map(|(kind, span)| match kind {
            EventKind::Degraded => Some((Degraded, span)),
            EventKind::Down => Some((Down, span)),
            EventKind::Maintenance => Some((Maintenance, span)),
            EventKind::Unknown | EventKind::Paused => Some((NoData, span)),
            _ => None,
        });
        let edges = conditions
            .chain([(NoData, Time::EPOCH..watched_since.unwrap_or(Time::MAX))])
            .flat_map(|(condition, span)| [(span.start, condition, 1), (span.end, condition, -1)])
            .sorted_by_key(|(at, ..)| *at);
        let mut open = [0; 5];
        let turns = edges.map(|(at, condition, step)| {
            open[condition as usize] += step;
            let winner =
                [NoData, Maintenance, Down, Degraded].into_iter().find(|it| open[*it as usize] > 0);
            (at, winner.unwrap_or(Up))
        });
        Self(turns.collect())
    }

    pub fn over(&self, range: Range<Time>) -> Uptime {
        let first = self.0.partition_point(|(began, _)| *began <= range.start).saturating_sub(1);
        let turns = &self.0[first..];
        let ends = turns.iter().skip(1).map(|(began, _)| *began).chain([Time::MAX]);
        let mut uptime = Uptime::default();
        for (&(began, condition), ended) in turns.iter().zip(ends) {
            if began >= range.end {
                break;
            }
            *match condition {
                Condition::Up => &mut uptime.up,
                Condition::Degraded => &mut uptime.degraded,
                Condition::Down => &mut uptime.down,
                Condition::Maintenance => &mut uptime.maintenance,
                Condition::NoData => &mut uptime.no_data,
            } += ended.min(range.end).since(began.max(range.start));
        }
        uptime
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::word::Word;

    fn at(seconds: u64) -> Time {
        Time::EPOCH + Duration::from_secs(seconds)
    }

    fn seconds(it: Uptime) -> [u64; 5] {
        [it.up, it.degraded, it.down, it.maintenance, it.no_data].map(|part| part.as_secs())
    }

    #[test]
    fn unwatched_time_and_maintenance_count_neither_for_nor_against() {
        let timeline = Timeline::new(
            Some(at(10)),
            [
                (EventKind::Down, at(20)..at(60)),
                (EventKind::Unknown, at(30)..at(40)),
                (EventKind::Maintenance, at(50)..at(70)),
                (EventKind::Degraded, at(95)..Time::MAX),
                (EventKind::Flapping, at(0)..Time::MAX),
            ],
        );
        let uptime = timeline.over(at(0)..at(100));
        assert_eq!(seconds(uptime), [35, 5, 20, 20, 20]);
        assert_eq!(uptime.percent(), Some(66.666));
    }

    #[test]
    fn any_downtime_is_less_than_a_hundred_and_no_data_is_no_figure() {
        let year = at(0)..at(365 * 86_400);
        let blink = Timeline::new(Some(at(0)), [(EventKind::Down, at(5)..at(6))]);
        assert_eq!(blink.over(year.clone()).percent(), Some(99.999));
        assert_eq!(Timeline::new(None, []).over(year).percent(), None);
    }

    proptest! {
        #[test]
        fn the_parts_of_a_range_add_up_to_it(
            spans in prop::collection::vec((0..EventKind::ALL.len(), 0..100_u64, 0..50_u64), 0..12),
            watched_since in prop::option::of(0..100_u64),
            cut in 0..=120_u64,
        ) {
            let span = |(kind, start, length): (usize, u64, u64)| (EventKind::ALL[kind], at(start)..at(start + length));
            let timeline = Timeline::new(watched_since.map(at), spans.into_iter().map(span));
            let whole = timeline.over(at(0)..at(120));
            prop_assert_eq!(seconds(whole).iter().sum::<u64>(), 120);
            let halves = [at(0)..at(cut), at(cut)..at(120)].map(|half| timeline.over(half));
            prop_assert_eq!(halves.into_iter().sum::<Uptime>(), whole);
        }
    }
}
