//! Checks as history keeps them, and totals over any number of them.

use std::cmp::Ordering;
use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sketches_ddsketch::{Config, DDSketch};

use crate::check::{Detail, Timing};
use crate::id::CheckId;
use crate::monitor::Status;
use crate::{Cause, Time};

/// The location of checks that the server runs itself.
pub const SERVER: &str = "server";

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// When the check started.
    pub at: Time,
    pub timing: Timing,
    pub result: EntryResult,
    pub detail: Option<Box<Detail>>,
}

/// The part of an entry that mostly repeats from one check to the next. It is stored field by
/// field, as [`Totals`] is, so changing either is a change of format.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryResult {
    pub location: String,
    /// The monitor's after this check, as its location alone sees it.
    pub status: Status,
    pub raw_status: Status,
    pub cause: Option<Cause>,
    /// The target answered, so the timing is a response time and not the wait for a failure.
    pub answered: bool,
    pub status_code: Option<u16>,
    pub address: Option<IpAddr>,
    pub message: String,
}

/// As many as leave an id exact in JavaScript.
const IDS_IN_A_MILLISECOND: i64 = 2039;

impl CheckId {
    pub fn started_at(self) -> Time {
        Time::from_millis(self.0 / IDS_IN_A_MILLISECOND)
    }
}

impl Entry {
    /// Its time, and a hash of its location to tell it from others' checks at the same time.
    pub fn id(&self) -> CheckId {
        let mix = |hash, byte| (hash * 131 + i64::from(byte)) % IDS_IN_A_MILLISECOND;
        CheckId(self.at.millis() * IDS_IN_A_MILLISECOND + self.result.location.bytes().fold(0, mix))
    }

    /// By descending id. Two entries are equal only if they are of the same check.
    pub fn newest_first(&self, other: &Self) -> Ordering {
        let by_location = || self.result.location.cmp(&other.result.location);
        other.at.cmp(&self.at).then_with(|| other.id().cmp(&self.id()).then_with(by_location))
    }

    /// True of any entry when no location is given.
    pub fn is_from(&self, location: Option<&str>) -> bool {
        location.is_none_or(|location| location == self.result.location)
    }

    pub fn response_ms(&self) -> Option<u32> {
        self.result.answered.then(|| self.timing.total())
    }
}

/// Merging totals gives what adding all their checks would.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub up: u64,
    pub degraded: u64,
    pub pending: u64,
    pub down: u64,
    pub maintenance: u64,
    pub unknown: u64,
    /// Summed over the checks that were answered.
    phases: [u64; 5],
    response_times: Sketch,
}

impl Totals {
    pub fn add(&mut self, entry: &Entry) {
        *match entry.result.status {
            Status::Up => &mut self.up,
            Status::Degraded => &mut self.degraded,
            Status::Pending => &mut self.pending,
            Status::Down => &mut self.down,
            Status::Maintenance => &mut self.maintenance,
            Status::Unknown | Status::Paused => &mut self.unknown,
        } += 1;
        if let Some(millis) = entry.response_ms() {
            self.response_times.0.add(millis.into());
            self.add_phases(entry.timing.phases().map(u64::from));
        }
    }

    /// Adds answers of which only the mean is known. It counts as their time to the first byte.
    pub fn add_answers(&mut self, count: u64, mean_ms: u32) {
        self.response_times.0.add_with_count(mean_ms.into(), count);
        self.add_phases([0, 0, 0, count * u64::from(mean_ms), 0]);
    }

    pub fn merge(&mut self, other: &Self) {
        self.up += other.up;
        self.degraded += other.degraded;
        self.pending += other.pending;
        self.down += other.down;
        self.maintenance += other.maintenance;
        self.unknown += other.unknown;
        self.add_phases(other.phases);
        self.response_times.0.merge(&other.response_times.0).expect("all sketches are alike");
    }

    fn add_phases(&mut self, more: [u64; 5]) {
        self.phases.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
    }

    pub fn checks(&self) -> u64 {
        self.up + self.degraded + self.pending + self.down + self.maintenance + self.unknown
    }

    pub fn answered(&self) -> u64 {
        self.response_times.0.count() as u64
    }

    /// The response times of the answered checks, summed.
    pub fn response_ms(&self) -> u64 {
        self.phases.iter().sum()
    }

    pub fn mean_ms(&self) -> Option<u32> {
        mean(self.response_ms(), self.answered())
    }

    pub fn mean_timing(&self) -> Option<Timing> {
        let means = self.phases.map(|sum| mean(sum, self.answered()).unwrap_or(0));
        (self.answered() > 0).then(|| means.into())
    }

    /// Within 1% of the least time that this share of answers did not exceed; exact at the ends.
    pub fn quantile_ms(&self, quantile: f64) -> Option<u32> {
        let (sketch, count) = (&self.response_times.0, self.answered() as f64);
        // The library rounds a rank down, which would hide the slowest of a few from every percentile.
        let rank = (quantile * count).ceil();
        let share = if rank <= 1.0 { 0.0 } else { ((rank - 0.5) / (count - 1.0)).min(1.0) };
        let estimate = sketch.quantile(share).ok()??;
        Some(estimate.clamp(sketch.min()?, sketch.max()?).round() as u32)
    }
}

impl<'a> FromIterator<&'a Entry> for Totals {
    fn from_iter<I: IntoIterator<Item = &'a Entry>>(entries: I) -> Self {
        let mut totals = Self::default();
        entries.into_iter().for_each(|entry| totals.add(entry));
        totals
    }
}

/// Totals for each location that had checks, in order of name.
#[derive(Debug, Clone, Default)]
pub struct ByLocation(Vec<(String, Totals)>);

impl ByLocation {
    pub fn add(&mut self, entry: &Entry) {
        self.of(&entry.result.location).add(entry);
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(location, totals)| self.of(location).merge(totals));
    }

    /// A location's totals, which start empty.
    pub fn of(&mut self, location: &str) -> &mut Totals {
        let place = self.place_of(location).unwrap_or_else(|place| {
            self.0.insert(place, (location.to_owned(), Totals::default()));
            place
        });
        &mut self.0[place].1
    }

    pub fn get(&self, location: &str) -> Option<&Totals> {
        self.place_of(location).ok().map(|place| &self.0[place].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Totals)> {
        self.0.iter().map(|(location, totals)| (location.as_str(), totals))
    }

    /// One location's, or those of all together.
    pub fn into_totals(self, location: Option<&str>) -> Totals {
        let wanted = self.0.into_iter().filter(|(name, _)| location.is_none_or(|it| it == name));
        let merged = wanted.map(|(_, totals)| totals).reduce(|mut all, totals| {
            all.merge(&totals);
            all
        });
        merged.unwrap_or_default()
    }

    fn place_of(&self, location: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| name.as_str().cmp(location))
    }
}

impl<'a> FromIterator<&'a Entry> for ByLocation {
    fn from_iter<I: IntoIterator<Item = &'a Entry>>(entries: I) -> Self {
        let mut totals = Self::default();
        entries.into_iter().for_each(|entry| totals.add(entry));
        totals
    }
}

impl<'a> FromIterator<&'a Self> for ByLocation {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(periods: I) -> Self {
        let mut totals = Self::default();
        periods.into_iter().for_each(|period| totals.merge(period));
        totals
    }
}

/// To the nearest whole number.
pub fn mean(sum: u64, count: u64) -> Option<u32> {
    (sum + count / 2).checked_div(count).map(|mean| mean as u32)
}

#[derive(Clone)]
struct Sketch(DDSketch);

impl Default for Sketch {
    fn default() -> Self {
        Self(DDSketch::new(Config::defaults()))
    }
}

impl fmt::Debug for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a sketch of {}", self.0.count())
    }
}

impl Serialize for Sketch {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&self.0.to_java_bytes())
    }
}

impl<'de> Deserialize<'de> for Sketch {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(from)?;
        DDSketch::from_java_bytes(bytes).map(Self).map_err(serde::de::Error::custom)
    }
}
