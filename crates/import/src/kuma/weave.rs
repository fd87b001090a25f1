//! From Kuma's checks and totals to the spans that uptime is computed from, such that the figure
//! stays Kuma's: a failed check counts as down until the next one, even if that one passes.
//!
//! 1.23 keeps every check. 2.x keeps a day of them, each change of status, and totals by minute,
//! hour and day. Every stretch of time is woven from the finest of these that is complete.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::history::Entry;
use belfry_domain::monitor::Status;
use belfry_domain::past::{Past, Span, Tally};
use belfry_domain::status::EventKind;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use itertools::Itertools;

pub const UNITS: [Duration; 3] = [DAY, HOUR, MINUTE];
/// The totals of each unit, by their start.
pub type Levels = [BTreeMap<Time, Tally>; 3];

/// A silence shorter than this, or than three intervals, is no gap in the record.
const LEAST_GAP: Duration = MINUTE.saturating_mul(10);
const INSTANT: Duration = Duration::from_millis(1);
const UNWATCHED: &str = "Uptime Kuma made no checks";
const ESTIMATED: &str = "From Uptime Kuma's totals, which say for how long and not when";

/// None is up.
type Standing = Option<(EventKind, String)>;

pub struct Loom<'a> {
    levels: &'a Levels,
    interval: Duration,
    /// What is woven before its start only sets the standing.
    wanted: Range<Time>,
    woven_until: Option<Time>,
    standing: Standing,
    /// The interval may once have been longer than it is now.
    last_silence: Duration,
    past: Past,
}

impl<'a> Loom<'a> {
    pub fn new(levels: &'a Levels, interval: Duration, wanted: Range<Time>) -> Self {
        let past = Past { time: wanted.start..wanted.start, ..Past::default() };
        Self {
            levels,
            interval,
            wanted,
            woven_until: None,
            standing: None,
            last_silence: interval,
            past,
        }
    }

    pub fn weight(&self) -> usize {
        self.past.weight()
    }

    /// Takes each day that has checks or totals, in order.
    pub fn weave(&mut self, day: Time, checks: Vec<Entry>) {
        self.weave_unit(0, day, &checks);
        self.past.checks.extend(checks.into_iter().filter(|check| self.wanted.contains(&check.at)));
    }

    /// What has been woven since the last cut.
    pub fn cut(&mut self) -> Option<Past> {
        let end = self.woven_until.filter(|end| *end > self.past.time.start)?;
        let past = std::mem::replace(&mut self.past, Past { time: end..end, ..Past::default() });
        Some(Past { time: past.time.start..end, ..past })
    }

    fn weave_unit(&mut self, level: usize, start: Time, checks: &[Entry]) {
        let levels = self.levels;
        let own = levels[level].get(&start);
        let finer = || {
            levels.get(level + 1).into_iter().flat_map(|it| it.range(start..start + UNITS[level]))
        };
        let in_finer: u64 = finer().map(|(_, tally)| tally.checks()).sum();
        let in_all = own.map_or(0, Tally::checks).max(in_finer);
        // Kuma files a check under the time at which it began, and counts it when it ends.
        let is_complete = |count: u64| count >= in_all || count > 0 && count + 1 == in_all;
        match own {
            _ if is_complete(checks.len() as u64) => {
                checks.iter().for_each(|it| self.weave_check(it))
            }
            Some(tally) if !is_complete(in_finer) => self.weave_tally(tally, UNITS[level], checks),
            _ => {
                let unit = UNITS[level + 1];
                let starts =
                    finer().map(|(at, _)| *at).merge(checks.iter().map(|it| it.at.floor(unit)));
                for start in starts.dedup() {
                    let [from, to] =
                        [start, start + unit].map(|at| checks.partition_point(|it| it.at < at));
                    self.weave_unit(level + 1, start, &checks[from..to]);
                }
            }
        }
    }

    fn weave_check(&mut self, check: &Entry) {
        self.last_silence = self.reach(check.at);
        self.standing = standing(check);
        self.hold(check.at + INSTANT, self.standing.clone());
    }

    /// `checks` are those of the tally's that were kept: mostly the changes of status.
    fn weave_tally(&mut self, tally: &Tally, unit: Duration, checks: &[Entry]) {
        if self.wanted.contains(&tally.at) {
            self.past.tallies.push(without(tally, checks));
        }
        let end = self.wanted.end.min(tally.at + unit);
        let start = match self.woven_until {
            Some(woven_until) => tally.at.max(woven_until),
            // The monitor was made some time into its first unit.
            None => {
                let by_count = end - self.interval.saturating_mul(tally.checks() as u32);
                checks.first().map_or(by_count, |first| by_count.min(first.at)).max(tally.at)
            }
        };
        if start >= end {
            return;
        }
        self.reach(start);
        let before = self.standing.clone().filter(|it| it.0 != EventKind::Unknown);
        let watched = self.watched(tally, checks, &before, start..end);
        self.hold(watched.start, unwatched());
        let changes = checks.iter().filter(|check| watched.end == end || check.at < watched.end);
        let changes = changes.map(|check| (check.at.max(watched.start), standing(check)));
        let mut turns = [(watched.start, before)].into_iter().chain(changes).collect_vec();
        turns.push((watched.end, None));
        if !agree(&turns, tally) {
            turns = estimate(&turns, tally);
        }
        for ((_, standing), (until, _)) in turns.iter().tuple_windows() {
            self.hold(*until, standing.clone());
            self.standing.clone_from(standing);
        }
        if watched.end < end {
            self.standing = unwatched();
            self.hold(end, unwatched());
        }
    }

    /// All of `unit`, unless the tally has far too few checks for that. Then as long as they took,
    /// around the changes of status.
    fn watched(
        &self,
        tally: &Tally,
        changes: &[Entry],
        before: &Standing,
        unit: Range<Time>,
    ) -> Range<Time> {
        let time_of = |count: u64| self.interval.saturating_mul(count as u32);
        let (length, whole) = (time_of(tally.checks()), unit.end.since(unit.start));
        if whole.saturating_sub(length) <= LEAST_GAP.max(whole / 4) {
            return unit;
        }
        let lead = time_of(match before {
            None => tally.up,
            Some((EventKind::Maintenance, _)) => tally.maintenance,
            Some(_) => tally.down,
        });
        let start = changes.first().zip(changes.last()).map_or(unit.start, |(first, last)| {
            (first.at - lead).max(last.at + self.interval - length).min(first.at)
        });
        let start = start.min(unit.end - length).max(unit.start);
        start..start + length
    }

    /// Carries the standing on to `time`, unless nobody was watching. Returns how far that was.
    fn reach(&mut self, time: Time) -> Duration {
        let Some(since) = self.woven_until else {
            if self.wanted.start == Time::EPOCH {
                self.past.time = time..time;
            }
            self.woven_until = Some(time.min(self.past.time.start));
            self.hold(time, unwatched());
            return self.interval;
        };
        let silence = time.since(since);
        if silence > LEAST_GAP.max(3 * self.interval.max(self.last_silence)) {
            self.hold(since + self.interval, self.standing.clone());
            self.hold(time, unwatched());
        }
        self.hold(time, self.standing.clone());
        silence
    }

    fn hold(&mut self, until: Time, standing: Standing) {
        let Some(since) = self.woven_until.filter(|since| *since < until) else { return };
        self.woven_until = Some(until);
        let time = since.max(self.past.time.start)..until;
        let Some((kind, message)) = standing.filter(|_| !time.is_empty()) else { return };
        match self.past.spans.last_mut() {
            Some(last) if last.kind == kind && last.time.end == time.start => last.time.end = until,
            _ => self.past.spans.push(Span { kind, time, message }),
        }
    }
}

fn unwatched() -> Standing {
    Some((EventKind::Unknown, UNWATCHED.into()))
}

fn standing(check: &Entry) -> Standing {
    let kind = match check.result.status {
        Status::Up => return None,
        Status::Maintenance => EventKind::Maintenance,
        _ => EventKind::Down,
    };
    Some((kind, check.result.message.clone()))
}

fn without(tally: &Tally, checks: &[Entry]) -> Tally {
    let mut rest = *tally;
    for check in checks {
        let count = match check.result.status {
            Status::Up => &mut rest.up,
            Status::Maintenance => &mut rest.maintenance,
            _ => &mut rest.down,
        };
        *count = count.saturating_sub(1);
    }
    rest
}

/// The part of the time between the first turn and the last that `count` of the tally's checks had.
fn share(turns: &[(Time, Standing)], tally: &Tally, count: u64) -> Duration {
    turns[turns.len() - 1].0.since(turns[0].0).mul_f64(count as f64 / tally.checks() as f64)
}

/// Whether the changes of status account for the totals. A failure that a retry mended is no change.
fn agree(turns: &[(Time, Standing)], tally: &Tally) -> bool {
    let counts = [(EventKind::Down, tally.down), (EventKind::Maintenance, tally.maintenance)];
    counts.into_iter().all(|(kind, count)| {
        let spans = turns.iter().tuple_windows::<(_, _)>();
        let spans = spans.filter(|((_, it), _)| it.as_ref().is_some_and(|it| it.0 == kind));
        let woven: Duration = spans.map(|((from, _), (to, _))| to.since(*from)).sum();
        let counted = share(turns, tally, count);
        woven.is_zero() == (count == 0)
            && woven.abs_diff(counted) <= counted / 10 + share(turns, tally, 3)
    })
}

/// One span of each kind, as long as the totals say, from when trouble is first known.
fn estimate(turns: &[(Time, Standing)], tally: &Tally) -> Vec<(Time, Standing)> {
    let (start, end) = (turns[0].0, turns[turns.len() - 1].0);
    let [down, maintenance] = [tally.down, tally.maintenance].map(|it| share(turns, tally, it));
    let known = turns.iter().find(|(_, standing)| standing.is_some()).map_or(start, |it| it.0);
    let from = known.min(end - (down + maintenance));
    let estimated = |kind| Some((kind, ESTIMATED.into()));
    let last = turns[turns.len() - 2].1.clone().filter(|_| turns.len() > 2 || tally.up == 0);
    vec![
        (start, None),
        (from, estimated(EventKind::Down)),
        (from + down, estimated(EventKind::Maintenance)),
        (from + (down + maintenance), None),
        (end, last),
        (end, None),
    ]
}
