//! Failing components that one sentence can describe. A group states only what holds for every
//! one of its members.

use belfry_domain::time::MINUTE;
use belfry_domain::{Cause, Time};
use itertools::Itertools;

use super::{Extent, PublicFacts, Scope, Trouble};

pub struct Group<'a> {
    pub members: Vec<&'a Trouble>,
    sampled: bool,
}

/// What members must have in common, from everything down to nothing.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likeness {
    None,
    Severity,
    Symptom,
    Scope,
    Start,
}

impl PublicFacts {
    /// The finest division into at most `limit` groups.
    pub(crate) fn groups(&self, limit: usize) -> Vec<Group<'_>> {
        self.divisions().find(|groups| groups.len() <= limit.max(1)).unwrap_or_default()
    }

    /// Each way to divide the failing components, finest first. Those that are down lead.
    pub(crate) fn divisions(&self) -> impl Iterator<Item = Vec<Group<'_>>> {
        use Likeness::{Scope, Severity, Start, Symptom};
        [Start, Scope, Symptom, Severity, Likeness::None].into_iter().map(|likeness| {
            let keyed = self.failing.iter().enumerate().into_group_map_by(|&(_, trouble)| {
                (
                    (likeness >= Severity).then_some(trouble.degraded),
                    (likeness >= Symptom).then(|| trouble.symptom()),
                    (likeness >= Scope)
                        .then(|| (trouble.status(), stated_scope(trouble, self.sampled))),
                    (likeness >= Start).then(|| start_minute(trouble)),
                )
            });
            let ordered = keyed.into_iter().sorted_by_key(|(key, members)| (key.0, members[0].0));
            ordered
                .map(|(_, members)| Group {
                    members: members.into_iter().map(|(_, trouble)| trouble).collect(),
                    sampled: self.sampled,
                })
                .collect()
        })
    }
}

fn stated_scope(trouble: &Trouble, sampled: bool) -> Option<&Scope> {
    Some(&trouble.scope).filter(|scope| match scope.extent {
        Extent::Unknown => false,
        Extent::Partial => true,
        Extent::Everywhere => !sampled,
    })
}

fn start_minute(trouble: &Trouble) -> Option<Time> {
    trouble.since.map(|since| since.floor(MINUTE))
}

impl<'a> Group<'a> {
    fn shared<T: PartialEq>(&self, of: impl Fn(&'a Trouble) -> Option<T>) -> Option<T> {
        self.members.iter().map(|trouble| of(trouble)).all_equal_value().ok().flatten()
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.members.iter().map(|trouble| trouble.name.as_str()).collect()
    }

    pub fn symptom(&self) -> Option<Cause> {
        self.shared(Trouble::symptom)
    }

    /// Absent when some are down and some are degraded.
    pub fn degraded(&self) -> Option<bool> {
        self.shared(|trouble| Some(trouble.degraded))
    }

    pub fn status(&self) -> Option<u16> {
        self.shared(Trouble::status)
    }

    pub fn since(&self) -> Option<Time> {
        self.shared(start_minute)
    }

    pub fn slowness(&self) -> Option<(f64, Option<f64>)> {
        self.shared(Trouble::slowness)
    }

    pub fn scope(&self) -> Option<&'a Scope> {
        self.shared(|trouble| stated_scope(trouble, self.sampled))
    }

    pub fn healthy_elsewhere(&self) -> bool {
        !self.sampled && self.scope().is_some_and(|scope| scope.healthy_elsewhere)
    }
}
