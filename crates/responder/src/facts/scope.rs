//! How widely a component fails, as far as the readings show.

use std::collections::BTreeSet;

use belfry_domain::word_enum;
use serde::{Deserialize, Serialize};

use super::{Continent, Place};

/// What one location sees.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Failing,
    Healthy,
    Unknown,
}

word_enum! {
    #[derive(Default)]
    pub enum Extent {
        #[default]
        Unknown = "unknown",
        /// It fails in one location and works in another.
        Partial = "partial",
        /// Every location fails, and they are not all in one place.
        Everywhere = "everywhere",
    }
}

/// The default is a scope of which nothing is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub extent: Extent,
    pub failing: BTreeSet<Place>,
    /// The public labels of failing locations that are the operator's own.
    pub labels: BTreeSet<String>,
    /// Places where every location works.
    pub healthy: BTreeSet<Place>,
    /// Continents with a failing place, and also a location that is not known to fail.
    pub partly: BTreeSet<Continent>,
    /// Every location outside the `failing` places and `labels` is known to work.
    pub healthy_elsewhere: bool,
}

impl Scope {
    /// `locations` lists every location of the monitor, by code or name, even those not read.
    pub fn of<'a>(locations: impl IntoIterator<Item = (&'a str, Reading)>) -> Self {
        let readings: Vec<_> =
            locations.into_iter().map(|(code, seen)| (Place::of_location(code), seen)).collect();
        let with = |wanted| readings.iter().filter(move |it| it.1 == wanted).map(|it| it.0);
        let places = |wanted| with(wanted).flatten().collect::<BTreeSet<_>>();
        let any = |wanted| with(wanted).next().is_some();

        let failing = places(Reading::Failing);
        let unnamed = with(Reading::Failing).filter(Option::is_none).count();
        let extent = if any(Reading::Failing) && any(Reading::Healthy) {
            Extent::Partial
        } else if failing.len() + unnamed > 1 && !any(Reading::Unknown) {
            Extent::Everywhere
        } else {
            return Self::default();
        };
        let healthy = &(&places(Reading::Healthy) - &failing) - &places(Reading::Unknown);
        let healthy_elsewhere = unnamed == 0 && !healthy.is_empty() && !any(Reading::Unknown);
        let partly = (&places(Reading::Healthy) | &places(Reading::Unknown))
            .into_iter()
            .map(Place::continent)
            .filter(|continent| failing.iter().any(|place| place.continent() == *continent))
            .collect();
        Self { extent, failing, labels: BTreeSet::new(), healthy, partly, healthy_elsewhere }
    }

    /// `locations` lists every location of the monitor by its label, which may be empty. A label
    /// is repeated as it is, and nothing is inferred from it.
    pub fn of_labels<'a>(locations: impl IntoIterator<Item = (&'a str, Reading)>) -> Self {
        let readings: Vec<_> = locations.into_iter().collect();
        let with = |wanted| readings.iter().filter(move |it| it.1 == wanted).map(|it| it.0);
        let [failing, healthy, unknown] = [Reading::Failing, Reading::Healthy, Reading::Unknown]
            .map(|wanted| with(wanted).collect::<BTreeSet<_>>());
        let named = failing.iter().filter(|it| !it.is_empty() && !healthy.contains(*it));
        let labels: BTreeSet<_> = named.map(|label| label.to_string()).collect();
        let extent = if !failing.is_empty() && !healthy.is_empty() {
            Extent::Partial
        } else if labels.len() > 1 && unknown.is_empty() {
            Extent::Everywhere
        } else {
            return Self::default();
        };
        let healthy_elsewhere =
            extent == Extent::Partial && labels.len() == failing.len() && unknown.is_empty();
        Self { extent, labels, healthy_elsewhere, ..Self::default() }
    }

    pub fn failing_continents(&self) -> BTreeSet<Continent> {
        self.failing.iter().map(|place| place.continent()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Reading::{Failing, Healthy, Unknown};
    use super::*;

    #[test]
    fn everywhere_takes_a_failing_reading_from_every_location_in_several_places() {
        let extent = |readings: &[_]| Scope::of(readings.iter().copied()).extent;
        assert_eq!(extent(&[("ams", Failing), ("iad", Failing)]), Extent::Everywhere);
        assert_eq!(extent(&[("ams", Failing)]), Extent::Unknown);
        assert_eq!(extent(&[("fra", Failing), ("koyeb_fra", Failing)]), Extent::Unknown);
        assert_eq!(
            extent(&[("ams", Failing), ("iad", Failing), ("sin", Unknown)]),
            Extent::Unknown
        );
    }

    #[test]
    fn nothing_is_said_of_elsewhere_while_a_location_is_unread_or_has_no_place() {
        let elsewhere = |third| Scope::of([("ams", Failing), ("iad", Healthy), third]);
        assert!(elsewhere(("sin", Healthy)).healthy_elsewhere);
        assert!(!elsewhere(("sin", Unknown)).healthy_elsewhere);
        assert!(!elsewhere(("office", Failing)).healthy_elsewhere);
    }

    #[test]
    fn a_label_is_named_only_if_all_that_bear_it_fail() {
        let of = |second| {
            let scope = Scope::of_labels([("fra", Failing), second, ("Tokyo", Healthy)]);
            assert!(scope.failing.is_empty(), "a label is no region's code");
            (scope.labels.len(), scope.healthy_elsewhere)
        };
        assert_eq!(of(("Office", Failing)), (2, true));
        assert_eq!(of(("", Failing)), (1, false));
        assert_eq!(of(("Office", Unknown)), (1, false));
        assert_eq!(of(("fra", Healthy)), (0, false));
    }

    #[test]
    fn a_place_that_both_fails_and_works_is_only_part_of_its_continent() {
        let scope = Scope::of([("fra", Failing), ("koyeb_fra", Healthy)]);
        assert_eq!((scope.healthy.len(), scope.partly), (0, [Continent::Europe].into()));
    }
}
