//! Two-part keys held in one integer, which SQLite then stores rows by.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::time::{DAY, HOUR};

const MONITOR_BITS: u32 = 36;
const DAY_BITS: u32 = 24;
/// Fewer would write more pages at each flush, and more would slow reading one monitor's checks.
const MONITORS_IN_A_SHARD: i64 = 256;

pub fn shard(monitor: MonitorId) -> i64 {
    monitor.0 / MONITORS_IN_A_SHARD
}

pub fn hour(monitor: MonitorId, at: Time) -> i64 {
    count(at, HOUR) << MONITOR_BITS | monitor.0
}

pub fn start_of_hour(key: i64) -> Time {
    start(key >> MONITOR_BITS, HOUR)
}

pub fn day(monitor: MonitorId, at: Time) -> i64 {
    monitor.0 << DAY_BITS | count(at, DAY)
}

pub fn split_day(key: i64) -> (MonitorId, Time) {
    (MonitorId(key >> DAY_BITS), start(key & ((1 << DAY_BITS) - 1), DAY))
}

/// The keys of a day's hours.
pub fn hours_of(day: i64) -> impl Iterator<Item = i64> {
    let (monitor, start) = split_day(day);
    (0..24).map(move |hours| hour(monitor, start + HOUR * hours))
}

fn count(at: Time, unit: Duration) -> i64 {
    at.millis() / unit.as_millis() as i64
}

fn start(count: i64, unit: Duration) -> Time {
    Time::from_millis(count * unit.as_millis() as i64)
}
