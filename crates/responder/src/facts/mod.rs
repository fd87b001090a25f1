//! What may be said in public about one page. Nothing private fits in these types: a location is
//! known only by its place or public label, and a failure only by its cause.

mod group;
mod place;
mod scope;

use std::time::Duration;

use belfry_domain::incident::Language;
use belfry_domain::{Cause, Time, word_enum};
use serde::{Deserialize, Serialize};

pub(crate) use self::group::Group;
pub use self::place::{Continent, Place};
pub use self::scope::{Extent, Reading, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PublicFacts {
    pub step: Step,
    /// A start on another day than this is quoted with its date.
    pub now: Time,
    pub language: Language,
    /// While `Monitoring`, those that have recovered but for some places.
    pub failing: Vec<Trouble>,
    /// Public names of the incident's components that work again.
    pub recovered: Vec<String>,
    /// Public names of those that were failing when they were last seen.
    pub unobserved: Vec<String>,
    /// Evidence was read for only some components, so nothing is claimed about "all".
    pub sampled: bool,
    /// From the first failure to the recovery, or to now. Absent unless both times are plausible.
    pub duration: Option<Duration>,
}

impl PublicFacts {
    /// English facts that as yet name no component.
    pub fn new(step: Step, now: Time) -> Self {
        Self {
            step,
            now,
            language: Language::English,
            failing: Vec::new(),
            recovered: Vec::new(),
            unobserved: Vec::new(),
            sampled: false,
            duration: None,
        }
    }
}

word_enum! {
    /// Why something is being written.
    pub enum Step {
        Opened = "opened",
        /// Another component fails, or one fails more severely.
        Worsened = "worsened",
        /// Some have recovered, or a symptom differs.
        Changed = "changed",
        /// Nothing has changed for a while.
        Ongoing = "ongoing",
        /// All have recovered, but not everywhere or not for long.
        Monitoring = "monitoring",
        Resolved = "resolved",
        /// A component fails again soon after its recovery.
        Reopened = "reopened",
    }
}

/// One failing component.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    /// As the page shows it.
    pub name: String,
    /// It still answers, though not as it should. Otherwise it is down.
    pub degraded: bool,
    pub cause: Option<Cause>,
    pub http_status: Option<u16>,
    /// Its own start, if that time is plausible.
    pub since: Option<Time>,
    pub scope: Scope,
    pub latency_ms: Option<u32>,
    /// The median of the last seven days.
    pub typical_latency_ms: Option<u32>,
}

impl Trouble {
    /// A component that is down, with nothing more known.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            degraded: false,
            cause: None,
            http_status: None,
            since: None,
            scope: Scope::default(),
            latency_ms: None,
            typical_latency_ms: None,
        }
    }

    /// The cause, if it describes what a customer meets. A component that still answers
    /// everywhere cannot be said to fail in the way that some check of it did.
    pub(crate) fn symptom(&self) -> Option<Cause> {
        let fails = !self.degraded || self.scope.extent == Extent::Partial;
        self.cause.filter(|&cause| cause == Cause::Slow || (fails && cause != Cause::Reported))
    }

    /// The HTTP status, if it is the symptom.
    pub(crate) fn status(&self) -> Option<u16> {
        use Cause::{AuthRejected, RateLimited, ServerError, UnexpectedStatus};
        let shows =
            |cause| [ServerError, RateLimited, AuthRejected, UnexpectedStatus].contains(&cause);
        self.http_status.filter(|_| self.symptom().is_some_and(shows))
    }

    /// The latency, if it is the symptom, and the typical one if that is clearly lower.
    pub(crate) fn slowness(&self) -> Option<(f64, Option<f64>)> {
        let latency =
            self.latency_ms.filter(|&ms| ms > 0 && self.symptom() == Some(Cause::Slow))?;
        let latency = f64::from(latency);
        let typical = self.typical_latency_ms.map(f64::from);
        Some((latency, typical.filter(|&typical| typical > 0.0 && latency >= typical * 1.2)))
    }

    /// Slow, and no worse than that.
    pub(crate) fn still_succeeds(&self) -> bool {
        self.degraded && self.symptom() == Some(Cause::Slow)
    }
}
