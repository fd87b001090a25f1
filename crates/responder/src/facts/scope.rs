//! How widely a component fails, as far as the readings show.

use std::collections::BTreeSet;

use belfry_domain::word_enum;
use serde::{Deserialize, Serialize};

use super::Place;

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
    /// Places where every location works.
    pub healthy: BTreeSet<Place>,
    /// Every location outside the `failing` places is known to work.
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
        Self { extent, failing, healthy, healthy_elsewhere }
    }
}
