//! Belfry's private account of a failure: what broke, how it differs from the usual, and who else
//! fails. It states only what the evidence shows, and needs no more than one check.

mod memory;
mod neighbours;
mod summary;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::memory::Memory;
pub use self::neighbours::{Failing, Neighbour, Neighbours, Place, Shared};
use crate::check::{Detail, Outcome, Phase, Timing};
use crate::time::HOUR;
use crate::word::Word;
use crate::{Cause, Check, Time, word_enum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub cause: Option<Cause>,
    /// The whole account in a few sentences.
    pub summary: String,
    /// What the check itself reported.
    pub symptom: String,
    pub checked_at: Time,
    pub status_code: Option<u16>,
    pub timing: Timing,
    /// The monitor's recent passing checks, averaged.
    pub usual_timing: Option<Timing>,
    /// The phase that broke, or else the one that slowed most.
    pub phase: Option<PhaseFinding>,
    /// What differs from the last good check.
    pub changes: Vec<Difference>,
    #[serde(flatten)]
    pub neighbours: Neighbours,
    pub detail: Option<Detail>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PhaseFinding {
    pub phase: Phase,
    /// False when it only slowed.
    pub broke: bool,
    pub took_ms: u32,
    pub usual_ms: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub what: Aspect,
    pub before: Option<String>,
    /// For `settings`, when the monitor was edited.
    pub after: Option<String>,
}

word_enum! {
    pub enum Aspect {
        Address = "address",
        Certificate = "certificate",
        Redirect = "redirect",
        Server = "server",
        Settings = "settings",
    }
}

/// What is known besides the check. The default is nothing.
#[derive(Debug, Default)]
pub struct Evidence<'a> {
    pub memory: Option<&'a Memory>,
    /// When the monitor's settings last changed, if ever.
    pub edited_at: Option<Time>,
    pub neighbours: Neighbours,
}

/// A phase has slowed when it takes twice as long as usual, and this much longer.
const NOTICEABLE_MS: u32 = 50;

impl Diagnosis {
    /// From one check alone.
    pub fn of_check(check: &Check) -> Self {
        Self::new(check, check.outcome.cause(), &check.message, Evidence::default())
    }

    /// `cause` and `symptom` are as the monitor's rules judge the check.
    pub fn new(check: &Check, cause: Option<Cause>, symptom: &str, evidence: Evidence) -> Self {
        let usual_timing = evidence.memory.and_then(Memory::usual_timing);
        let mut changes = evidence.memory.map(|it| it.differences(check)).unwrap_or_default();
        let last_good = evidence.memory.and_then(Memory::last_good_at).unwrap_or(check.at);
        if let Some(at) = evidence.edited_at.filter(|at| *at >= last_good.min(check.at - HOUR)) {
            let after = Some(at.to_string());
            changes.push(Difference { what: Aspect::Settings, before: None, after });
        }
        let symptom = match (symptom, check.outcome, cause) {
            ("", _, Some(cause)) => summary::plainly(cause),
            ("", Outcome::Passed, None) => "The check passed",
            (symptom, ..) => symptom,
        };
        let diagnosis = Self {
            cause,
            summary: String::new(),
            symptom: symptom.to_owned(),
            checked_at: check.at,
            status_code: check.status_code,
            timing: check.timing,
            usual_timing,
            phase: phase_at_fault(check, cause, usual_timing),
            changes,
            neighbours: Neighbours::default(),
            detail: check.detail.as_deref().cloned(),
        };
        diagnosis.among(evidence.neighbours)
    }

    /// The same account, with who else fails as of now.
    pub fn among(mut self, neighbours: Neighbours) -> Self {
        self.neighbours = neighbours;
        self.summary = summary::write(&self);
        self
    }
}

fn phase_at_fault(
    check: &Check,
    cause: Option<Cause>,
    usual: Option<Timing>,
) -> Option<PhaseFinding> {
    let broken = check.detail.as_ref().and_then(|detail| detail.phase);
    let phases = Phase::ALL.iter().enumerate().map(|(index, &phase)| PhaseFinding {
        phase,
        broke: broken == Some(phase),
        took_ms: check.timing.phases()[index],
        usual_ms: usual.map(|usual| usual.phases()[index]),
    });
    let excess = |it: &PhaseFinding| it.took_ms.saturating_sub(it.usual_ms.unwrap_or(0));
    let worst = phases.max_by_key(|it| (it.broke, excess(it)))?;
    let has_slowed = worst.usual_ms.is_some_and(|usual| excess(&worst) >= usual.max(NOTICEABLE_MS));
    (worst.broke || has_slowed || (cause == Some(Cause::Slow) && excess(&worst) > 0))
        .then_some(worst)
}
