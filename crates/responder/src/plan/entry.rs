//! What is true of one component, from its signal and its evidence.
//!
//! Evidence comes and goes. What is missing today is taken to be as it was, so that a failed read
//! never looks like a change.

use belfry_domain::incident::Impact;
use belfry_domain::signal::{Condition, Standing};

use super::least_impact;
use crate::facts::{Extent, Reading, Scope};
use crate::ledger::{Entry, Phase};
use crate::platform::{Component, Finding};

impl Entry {
    /// `said` is what the open incident last said of it.
    pub(super) fn failing(
        component: &Component,
        standing: &Standing,
        finding: Option<&Finding>,
        said: Option<&Self>,
    ) -> Self {
        let condition = standing.condition();
        let said = said.filter(|said| said.phase == Phase::Failing);
        let unchanged = said.filter(|said| said.heard_at >= standing.changed_at);
        let symptom = (finding.and_then(|finding| finding.symptom))
            .or(said.filter(|said| said.heard_at == standing.received_at).map(|said| said.symptom))
            .unwrap_or(standing.signal.symptom);
        let scope = scope(finding, |seen| seen == condition);
        let is_located = finding.and_then(Finding::worst) == Some(Condition::Down);
        let impact = match said {
            _ if condition == Condition::Degraded => Impact::DegradedPerformance,
            _ if scope.extent == Extent::Partial => Impact::PartialOutage,
            Some(said) if !is_located && said.impact == Impact::PartialOutage => said.impact,
            _ => Impact::MajorOutage,
        };
        let (since, heard_at) = (standing.since, standing.received_at);
        let mut entry =
            Self { symptom, scope, since, heard_at, ..Self::bare(&component.name, impact) };
        // Nothing says when it began to fail in this other way, or in these other places.
        if let Some(said) = unchanged {
            entry.since = said.since.filter(|_| !entry.fails_otherwise_than(said));
        }
        entry
    }

    /// The entry of a component whose monitor says that it is well again.
    pub(super) fn recovering(
        component: &Component,
        finding: Option<&Finding>,
        said: &Self,
    ) -> Self {
        match finding.and_then(Finding::worst) {
            None if said.phase == Phase::Lingering => said.clone(),
            Some(worst) if worst.is_failing() => Self {
                phase: Phase::Lingering,
                impact: least_impact(worst),
                scope: Some(scope(finding, Condition::is_failing))
                    .filter(|scope| scope.extent == Extent::Partial)
                    .unwrap_or_default(),
                ..Self::bare(&component.name, said.impact)
            },
            _ => Self::bare(&component.name, Impact::Operational),
        }
    }

    pub(super) fn is_worse_than(&self, said: Option<&Self>) -> bool {
        self.phase == Phase::Failing && said.is_none_or(|said| self.impact > said.impact)
    }

    pub(super) fn differs_from(&self, said: &Self) -> bool {
        (self.phase, self.impact) != (said.phase, said.impact) || self.fails_otherwise_than(said)
    }

    fn fails_otherwise_than(&self, said: &Self) -> bool {
        let [now, then] =
            [self, said].map(|it| Some(&it.scope).filter(|scope| scope.extent != Extent::Unknown));
        differs(self.symptom.cause, said.symptom.cause) || differs(now, then)
    }
}

fn differs<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

/// A location that fails in another way than the one described is neither failing nor healthy.
fn scope(finding: Option<&Finding>, is_described: impl Fn(Condition) -> bool) -> Scope {
    let locations = finding.iter().flat_map(|finding| &finding.locations);
    let readings = locations.map(|location| {
        let reading = match location.condition {
            Condition::Well => Reading::Healthy,
            condition if is_described(condition) => Reading::Failing,
            _ => Reading::Unknown,
        };
        (location.name.as_str(), reading)
    });
    if finding.is_some_and(|it| it.are_labelled) {
        Scope::of_labels(readings)
    } else {
        Scope::of(readings)
    }
}
