//! When a window opens: flat fields on the wire, and a checked rule inside.

use std::iter;

use itertools::Either;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Turn;
use super::recurrence::Recurrence;
use crate::{Problems, Time, word_enum};

word_enum! {
    /// How a window repeats.
    #[derive(Default)]
    pub enum Strategy {
        #[default]
        Manual = "manual",
        Once = "once",
        Daily = "daily",
        Weekly = "weekly",
        Interval = "interval",
        Monthly = "monthly",
        Cron = "cron",
    }
}

/// Fields that the strategy does not use are dropped.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleFields {
    /// `manual` is open while it is active. The others follow the clock.
    pub strategy: Strategy,
    /// The window is never open before this. Required by `once`, and by `interval`, which counts
    /// its days from this one.
    pub start_at: Option<Time>,
    /// The window is never open from this time on. Required by `once`.
    pub end_at: Option<Time>,
    /// For `weekly`: days such as "1,3", where Monday is 1.
    pub weekdays: Option<String>,
    /// The local time at which a daily, weekly, interval or monthly window opens, as HH:MM.
    pub time_from: Option<String>,
    /// The local time at which it closes: on the next day, unless it is later than `time_from`.
    pub time_to: Option<String>,
    /// The IANA zone of the local times, such as Europe/Berlin. UTC when left out.
    pub timezone: Option<String>,
    /// For `interval`: the window opens every this many days.
    #[schemars(range(min = 1, max = 3650))]
    pub interval_days: Option<u32>,
    /// For `monthly`: days such as "1,15,last". A day that a month lacks is left out.
    pub month_days: Option<String>,
    /// For `cron`: when the window opens, in five fields of local time.
    pub cron: Option<String>,
    /// For `cron`: how long the window stays open.
    #[schemars(range(min = 1, max = 10_080))]
    pub duration_minutes: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ScheduleFields", into = "ScheduleFields")]
pub struct Schedule {
    fields: ScheduleFields,
    recurrence: Option<Recurrence>,
}

impl Schedule {
    pub fn fields(&self) -> &ScheduleFields {
        &self.fields
    }

    pub fn strategy(&self) -> Strategy {
        self.fields.strategy
    }

    /// The turns that end after `time`, cut to `limits` and to the schedule's own start and end.
    pub fn turns_within(&self, limits: Turn, time: Time) -> impl Iterator<Item = Turn> {
        let start = limits.start.max(self.fields.start_at.unwrap_or(Time::EPOCH));
        let end = limits.end.min(self.fields.end_at.unwrap_or(Time::MAX));
        let turns = match &self.recurrence {
            Some(recurrence) => Either::Left(recurrence.turns_after(time.max(start))),
            None => Either::Right(iter::once(Turn { start, end })),
        };
        turns
            .map(move |turn| Turn { start: turn.start.max(start), end: turn.end.min(end) })
            .take_while(move |turn| turn.start < turn.end && turn.end > time)
    }
}

impl TryFrom<ScheduleFields> for Schedule {
    type Error = Problems;

    fn try_from(fields: ScheduleFields) -> Result<Self, Problems> {
        let fields = fields.without_unused();
        let mut problems = Problems::default();
        if fields.start_at.zip(fields.end_at).is_some_and(|(start, end)| end <= start) {
            problems.add("end_at", "must be after start_at");
        }
        let recurrence = match fields.strategy {
            Strategy::Manual => None,
            Strategy::Once => {
                problems.keep(fields.required("start_at", fields.start_at));
                problems.keep(fields.required("end_at", fields.end_at));
                None
            }
            _ => problems.keep(Recurrence::parse(&fields)),
        };
        problems.into_result().map(|()| Self { fields, recurrence })
    }
}

impl From<Schedule> for ScheduleFields {
    fn from(schedule: Schedule) -> Self {
        schedule.fields
    }
}

impl ScheduleFields {
    pub(super) fn required<T>(&self, field: &str, value: Option<T>) -> Result<T, Problems> {
        value.ok_or_else(|| {
            Problems::one(field, format!("is required when the strategy is {}", self.strategy))
        })
    }

    fn without_unused(self) -> Self {
        use Strategy::{Cron, Daily, Interval, Manual, Monthly, Once, Weekly};

        let strategy = self.strategy;
        let has_hours = matches!(strategy, Daily | Weekly | Interval | Monthly);
        let text_if = |is_used: bool, text: Option<String>| {
            text.filter(|text| is_used && !text.trim().is_empty())
        };
        Self {
            strategy,
            start_at: self.start_at.filter(|_| strategy != Manual),
            end_at: self.end_at.filter(|_| strategy != Manual),
            weekdays: text_if(strategy == Weekly, self.weekdays),
            time_from: text_if(has_hours, self.time_from),
            time_to: text_if(has_hours, self.time_to),
            timezone: text_if(!matches!(strategy, Manual | Once), self.timezone),
            interval_days: self.interval_days.filter(|_| strategy == Interval),
            month_days: text_if(strategy == Monthly, self.month_days),
            cron: text_if(strategy == Cron, self.cron),
            duration_minutes: self.duration_minutes.filter(|_| strategy == Cron),
        }
    }
}
