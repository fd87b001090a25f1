//! When a job that reports to Belfry is late.

use std::time::Duration;

use belfry_domain::maintenance::{Schedule, ScheduleFields, Strategy, Turn};
use belfry_domain::{Address, Problems, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::passive::without_target;
use crate::fields::{Group, Optional};
use crate::protocol::Prepared;

const LONGEST_GRACE_SECONDS: u32 = 7 * 86_400;

/// A push this long before a run is due counts for that run, since the job's clock may be ahead.
const CLOCK_SKEW: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct PushFields {
    /// When the job runs, in five cron fields. Without it a push is due every `interval_seconds`.
    cron: Option<String>,
    /// The IANA zone of `cron`. UTC when null.
    timezone: Option<String>,
    /// How late a push may be. When null: a tenth of the interval, or with `cron` a tenth of the
    /// time from the run that is due to the one after it.
    #[schemars(range(max = 604_800))]
    grace_seconds: Option<u32>,
}

impl Group for PushFields {}

#[derive(Debug, Clone, PartialEq)]
pub struct PushSchedule {
    /// The runs, as turns of a minute, so that they keep maintenance's rules for changing clocks.
    cron: Option<Schedule>,
    grace: Option<Duration>,
}

pub(super) fn prepare(target: &Address, fields: &PushFields) -> Result<Prepared, Problems> {
    let mut problems = Problems::default();
    problems.keep(without_target(target));
    problems.range("grace_seconds", fields.grace_seconds.unwrap_or(0), 0..=LONGEST_GRACE_SECONDS);
    let cron = fields.cron.given().and_then(|cron| {
        problems.keep(Schedule::try_from(ScheduleFields {
            strategy: Strategy::Cron,
            cron: Some(cron.to_owned()),
            timezone: fields.timezone.clone(),
            duration_minutes: Some(1),
            ..ScheduleFields::default()
        }))
    });
    let grace = fields.grace_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    problems.into_result().map(|()| Prepared::Push(PushSchedule { cron, grace }.into()))
}

impl PushSchedule {
    /// When the push after one at `last` is due, and how late it may be.
    pub fn next(&self, last: Time, interval: Duration) -> (Time, Duration) {
        let (due, period) = match &self.cron {
            None => (last + interval, interval),
            Some(cron) => {
                let always = Turn { start: Time::EPOCH, end: Time::MAX };
                let starts = cron.turns_within(always, last).map(|turn| turn.start);
                let mut runs = starts.skip_while(|run| *run <= last + CLOCK_SKEW);
                let due = runs.next().unwrap_or(Time::MAX);
                (due, runs.next().map_or(interval, |after| after.since(due)))
            }
        };
        (due, self.grace.unwrap_or(period / 10))
    }

    /// When the push after one at `last` counts as missed.
    pub fn deadline(&self, last: Time, interval: Duration) -> Time {
        let (due, grace) = self.next(last, interval);
        due + grace
    }
}
