//! Windows that repeat by a zone's wall clock.
//!
//! Every turn happens exactly once, whatever the clock does. A time that the clock repeats means
//! its first showing. A turn whose start is skipped opens when the clock jumps, and a skipped end
//! falls as far after the jump as it was meant to fall after the start of the skipped hour. A turn
//! that would be left with no time at all keeps its usual length.

use std::collections::BTreeSet;
use std::time::Duration;

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use itertools::{Either, Itertools};
use jiff::ToSpan;
use jiff::civil::{self, Date, DateTime};
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::{ScheduleFields, Strategy, Turn};
use crate::time::{DAY, MINUTE};
use crate::{Problems, Time};

/// Stands for "last" among the days of a month.
const LAST_DAY: i8 = -1;
const LONGEST_TEXT: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Recurrence {
    zone: TimeZone,
    rule: Rule,
}

#[derive(Debug, Clone, PartialEq)]
enum Rule {
    Hours { days: Days, from: civil::Time, to: civil::Time },
    Cron { cron: Box<Cron>, length: Duration },
}

#[derive(Debug, Clone, PartialEq)]
enum Days {
    All,
    OfWeek(BTreeSet<i8>),
    OfMonth(BTreeSet<i8>),
    Every { days: u32, first: Date },
}

impl Recurrence {
    /// The turns that end after `time`, earliest first.
    pub fn turns_after(&self, time: Time) -> impl Iterator<Item = Turn> {
        let turns = match &self.rule {
            Rule::Hours { days, from, to } => Either::Left(
                // A turn lasts a day at most, and a zone's offset moves by a day at most.
                (self.local(time - 2 * DAY).date().series(1.day()))
                    .filter(|date| days.include(*date))
                    .map_while(|date| self.turn_on(date, *from, *to)),
            ),
            Rule::Cron { cron, length } => Either::Right(
                cron.iter_from(
                    self.local((time - *length).floor(MINUTE)),
                    croner::Direction::Forward,
                )
                .map_while(|opens| self.opening(opens))
                .dedup()
                .map(|start| Turn { start, end: start + *length }),
            ),
        };
        turns.skip_while(move |turn| turn.end <= time && turn.end < Time::MAX)
    }

    fn turn_on(&self, date: Date, from: civil::Time, to: civil::Time) -> Option<Turn> {
        let opens = date.to_datetime(from);
        let closes = if to > from { date } else { date.tomorrow().ok()? }.to_datetime(to);
        let start = self.opening(opens)?;
        let end = Time::from(self.zone.to_timestamp(closes).ok()?);
        let usual_length = closes.duration_since(opens).unsigned_abs();
        Some(Turn { start, end: if end > start { end } else { start + usual_length } })
    }

    fn opening(&self, opens: DateTime) -> Option<Time> {
        let candidates = self.zone.to_ambiguous_timestamp(opens);
        let is_skipped = matches!(candidates.offset(), AmbiguousOffset::Gap { .. });
        let earlier = candidates.earlier().ok()?;
        let at =
            if is_skipped { self.zone.following(earlier).next()?.timestamp() } else { earlier };
        Some(at.into())
    }

    fn local(&self, time: Time) -> DateTime {
        self.zone.to_datetime(time.timestamp())
    }

    pub fn parse(fields: &ScheduleFields) -> Result<Self, Problems> {
        let zone = TimeZone::get(fields.timezone.as_deref().unwrap_or("UTC").trim());
        let zone = zone.ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
            Problems::one("timezone", "is not an IANA zone, such as Europe/Berlin or UTC")
        })?;
        let rule = match fields.strategy {
            Strategy::Cron => Rule::parse_cron(fields)?,
            _ => Rule::parse_hours(fields, &zone)?,
        };
        Ok(Self { zone, rule })
    }
}

impl Rule {
    fn parse_hours(fields: &ScheduleFields, zone: &TimeZone) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let days = problems.keep(Days::parse(fields, zone));
        let [from, to] = [("time_from", &fields.time_from), ("time_to", &fields.time_to)].map(
            |(field, text)| {
                problems.keep(fields.required(field, text.as_deref()).and_then(|text| {
                    civil::Time::strptime("%H:%M", text.trim())
                        .map_err(|_| Problems::one(field, "must be a time of day such as 02:30"))
                }))
            },
        );
        match (days, from, to) {
            (Some(days), Some(from), Some(to)) => Ok(Self::Hours { days, from, to }),
            _ => Err(problems),
        }
    }

    fn parse_cron(fields: &ScheduleFields) -> Result<Self, Problems> {
        let text = fields.required("cron", fields.cron.as_deref())?;
        let minutes = fields.required("duration_minutes", fields.duration_minutes)?;
        let mut problems = Problems::default();
        problems.text("cron", text, 1..=LONGEST_TEXT);
        problems.range("duration_minutes", minutes, 1..=10_080);
        problems.into_result()?;

        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let cron = parser.build().parse(text).map_err(|error| {
            Problems::one("cron", format!("must be five fields such as \"0 2 * * 0\" ({error})"))
        })?;
        cron.find_next_occurrence(&civil::date(2000, 1, 1).at(0, 0, 0, 0), true)
            .map_err(|_| Problems::one("cron", "names no date that exists"))?;
        Ok(Self::Cron { cron: cron.into(), length: MINUTE * minutes })
    }
}

impl Days {
    fn include(&self, date: Date) -> bool {
        match self {
            Self::All => true,
            Self::OfWeek(days) => days.contains(&date.weekday().to_monday_one_offset()),
            Self::OfMonth(days) => {
                days.contains(&date.day())
                    || days.contains(&LAST_DAY) && date == date.last_of_month()
            }
            Self::Every { days, first } => {
                date >= *first
                    && date.duration_since(*first).as_hours() / 24 % i64::from(*days) == 0
            }
        }
    }

    fn parse(fields: &ScheduleFields, zone: &TimeZone) -> Result<Self, Problems> {
        match fields.strategy {
            Strategy::Weekly => {
                let text = fields.required("weekdays", fields.weekdays.as_deref())?;
                let days = day_list(text, |day| number_up_to(7, day));
                days.map(Self::OfWeek).ok_or_else(|| {
                    Problems::one("weekdays", "must list days from 1 (Monday) to 7, such as 1,3")
                })
            }
            Strategy::Monthly => {
                let text = fields.required("month_days", fields.month_days.as_deref())?;
                let days = day_list(text, |day| {
                    day.eq_ignore_ascii_case("last").then_some(LAST_DAY).or(number_up_to(31, day))
                });
                days.map(Self::OfMonth).ok_or_else(|| {
                    Problems::one(
                        "month_days",
                        "must list days from 1 to 31 or last, such as 1,last",
                    )
                })
            }
            Strategy::Interval => {
                let days = fields.required("interval_days", fields.interval_days)?;
                let start = fields.required("start_at", fields.start_at)?;
                let mut problems = Problems::default();
                problems.range("interval_days", days, 1..=3650);
                problems.into_result()?;
                Ok(Self::Every { days, first: zone.to_datetime(start.timestamp()).date() })
            }
            _ => Ok(Self::All),
        }
    }
}

fn day_list(text: &str, read: impl Fn(&str) -> Option<i8>) -> Option<BTreeSet<i8>> {
    (text.len() <= LONGEST_TEXT).then(|| text.split(',').map(|day| read(day.trim())).collect())?
}

fn number_up_to(highest: i8, text: &str) -> Option<i8> {
    text.parse().ok().filter(|number| (1..=highest).contains(number))
}
