//! Whether one claim holds for one component.

use std::time::Duration;

use belfry_domain::time::DAY;
use belfry_domain::{Cause, Time};

use super::Component;
use super::claims::Claim;
use super::figures::Amount;
use super::lexicon::{Area, Meaning};
use crate::facts::{Extent, PublicFacts, Step, Trouble};

pub struct Truth<'a> {
    pub facts: &'a PublicFacts,
    /// Every area in the text, which is what "elsewhere" leaves out.
    pub mentioned: Vec<Area<'a>>,
    pub says_everywhere: bool,
}

impl Truth<'_> {
    pub fn holds(&self, claim: Claim, component: Component) -> bool {
        let facts = self.facts;
        match (claim, component) {
            (Claim::WasTroubled, _) => true,
            (Claim::Complete, _) => !facts.sampled,
            (Claim::AsOf(minutes), _) if minutes == minutes_into_day(facts.now) => true,
            (Claim::Span(amount, _), _) if facts.duration.is_some_and(|it| lasts(amount, it)) => {
                true
            }
            (_, Component::Failing(trouble)) => self.holds_for_failing(claim, trouble),
            (Claim::Well | Claim::Succeeds | Claim::Improving, Component::Recovered(_)) => true,
            (Claim::Resolved, Component::Recovered(_)) => facts.step != Step::Monitoring,
            (Claim::Unknown, Component::Unobserved(_)) => true,
            _ => false,
        }
    }

    fn holds_for_failing(&self, claim: Claim, trouble: &Trouble) -> bool {
        let (facts, scope) = (self.facts, &trouble.scope);
        let labels = || scope.labels.iter().map(|label| Area::Label(label));
        let fails_in = |area: Area| {
            scope.failing.iter().any(|&place| area.holds(place)) || labels().any(|it| it == area)
        };
        let failing = scope.failing.len() + scope.labels.len();
        let named = |&place| self.mentioned.iter().any(|area| area.holds(place));
        let covered =
            || scope.failing.iter().all(named) && labels().all(|it| self.mentioned.contains(&it));
        let whole = |area| match area {
            Area::Continent(continent) => !scope.partly.contains(&continent),
            Area::Place(_) | Area::Label(_) => true,
        };
        let slow = trouble.symptom() == Some(Cause::Slow);
        let started = |day: Time| trouble.since.is_some_and(|at| at.floor(DAY) == day.floor(DAY));
        match claim {
            Claim::Troubled => true,
            Claim::Down => !trouble.degraded || (trouble.symptom().is_some() && !slow),
            Claim::Degraded => trouble.degraded || slow || scope.extent == Extent::Partial,
            Claim::Symptom(causes) => trouble.symptom().is_some_and(|it| causes.contains(&it)),
            Claim::Succeeds => trouble.still_succeeds(),
            Claim::Worse => facts.step == Step::Worsened,
            Claim::Returned => facts.step == Step::Reopened,
            Claim::Improving => facts.step == Step::Monitoring,

            // To name one area of a failure everywhere suggests that the others are spared.
            Claim::FailsIn(area) => {
                fails_in(area)
                    && (scope.extent == Extent::Partial || self.says_everywhere || covered())
            }
            Claim::FailsThroughout(area) => fails_in(area) && whole(area),
            Claim::FailsEverywhere => scope.extent == Extent::Everywhere && !facts.sampled,
            Claim::FailsSomewhere => scope.extent == Extent::Partial,
            Claim::FailsInSeveral => failing > 1,
            Claim::FailsForSome => scope.extent != Extent::Everywhere,
            Claim::FailsInRegions(count) => {
                count > 0 && [failing, scope.failing_continents().len()].contains(&count)
            }
            Claim::WorksIn(area) => {
                !fails_in(area) && scope.healthy.iter().any(|&it| area.holds(it))
            }
            Claim::WorksElsewhere => {
                scope.healthy_elsewhere
                    && !facts.sampled
                    && (self.mentioned.is_empty() || covered())
            }

            Claim::Status(number) => trouble.status().is_some_and(|code| f64::from(code) == number),
            Claim::StartedAt(minutes) | Claim::AsOf(minutes) => {
                trouble.since.map(minutes_into_day) == Some(minutes)
            }
            Claim::StartedOn(day) => started(day),
            Claim::StartedDaysAgo(days) => started(facts.now - DAY * days),
            Claim::Span(amount, compared) => {
                trouble.since.is_some_and(|since| lasts(amount, facts.now.since(since)))
                    || trouble.slowness().is_some_and(|(latency, typical)| {
                        takes(amount, latency, typical.filter(|_| compared))
                    })
            }
            Claim::Ratio(amount) => match trouble.slowness() {
                Some((latency, Some(typical))) => amount.states(latency / typical, 0.5),
                _ => false,
            },
            _ => false,
        }
    }
}

fn minutes_into_day(at: Time) -> i64 {
    (at.millis() - at.floor(DAY).millis()) / 60_000
}

fn lasts(amount: Amount, duration: Duration) -> bool {
    amount.unit >= 1e3 && amount.states(duration.as_secs_f64() * 1e3, amount.unit.min(60e3))
}

fn takes(amount: Amount, latency: f64, typical: Option<f64>) -> bool {
    let said_to_be_typical = matches!(amount.qualifier, Some(Meaning::Normal | Meaning::Yardstick));
    (!said_to_be_typical && amount.states(latency, 0.0))
        || typical.is_some_and(|typical| amount.states(typical, 0.0))
}
