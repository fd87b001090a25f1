//! Instants as Unix milliseconds, written as RFC 3339 in UTC.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Always between the years 1970 and 9999, so it can always be printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub const EPOCH: Self = Self(0);
    /// 9999-01-01, which leaves room for any zone's offset.
    pub const MAX: Self = Self(253_370_764_800_000);

    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(Self::EPOCH.0, Self::MAX.0))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    /// Zero when `earlier` is in fact later, as after a clock is set back.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).max(0).unsigned_abs())
    }

    /// The start of the UTC hour, day or other `unit` that holds this instant.
    pub fn floor(self, unit: Duration) -> Self {
        Self(self.0 - self.0 % whole_millis(unit).max(1))
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).expect("a Time is within Timestamp's range")
    }
}

fn whole_millis(span: Duration) -> i64 {
    span.as_millis().min(Time::MAX.0 as u128) as i64
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self::from_millis(timestamp.as_millisecond())
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self::from_millis(self.0 + whole_millis(span))
    }
}

impl AddAssign<Duration> for Time {
    fn add_assign(&mut self, span: Duration) {
        *self = *self + span;
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self::from_millis(self.0 - whole_millis(span))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("is not an RFC 3339 time with a zone, such as 2030-01-31T09:30:00Z")]
pub struct NotATime;

impl FromStr for Time {
    type Err = NotATime;

    fn from_str(text: &str) -> Result<Self, NotATime> {
        text.trim().parse::<Timestamp>().map(Self::from).map_err(|_| NotATime)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_with_an_offset_is_written_in_utc() {
        let time: Time = "2030-01-31T10:30:00+01:00".parse().unwrap();
        assert_eq!(time.to_string(), "2030-01-31T09:30:00.000Z");
        assert_eq!(time.floor(DAY).to_string(), "2030-01-31T00:00:00.000Z");
    }

    #[test]
    fn arithmetic_stays_within_what_can_be_printed() {
        assert_eq!((Time::EPOCH + Duration::MAX).to_string(), "9999-01-01T00:00:00.000Z");
        assert_eq!(Time::MAX - Duration::MAX, Time::EPOCH);
        assert_eq!(Time::EPOCH.since(Time::MAX), Duration::ZERO);
    }
}
