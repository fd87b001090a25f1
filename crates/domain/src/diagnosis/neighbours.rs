//! Who else fails, and what they have in common. Asking costs the same however many do.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::id::MonitorId;
use crate::word_enum;

const NAMED: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbours {
    /// What this monitor depends on that is failing too.
    pub failing_dependencies: Vec<Neighbour>,
    /// Up to five other failing monitors that have something in common with this one.
    pub also_failing: Vec<Neighbour>,
    /// There are at least this many of them.
    pub also_failing_count: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbour {
    pub id: MonitorId,
    pub name: String,
    pub shares: Shared,
}

word_enum! {
    pub enum Shared {
        Host = "host",
        Address = "address",
        Dependency = "dependency",
    }
}

/// Where a monitor's target is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub host: Option<String>,
    pub address: Option<IpAddr>,
    pub depends_on: Vec<MonitorId>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
    Host(String),
    Address(IpAddr),
    Dependency(MonitorId),
}

impl Place {
    fn keys(&self) -> impl Iterator<Item = (Shared, Key)> {
        let host = self.host.clone().map(|host| (Shared::Host, Key::Host(host)));
        let address = self.address.map(|address| (Shared::Address, Key::Address(address)));
        let dependencies =
            self.depends_on.iter().map(|id| (Shared::Dependency, Key::Dependency(*id)));
        host.into_iter().chain(address).chain(dependencies)
    }
}

/// The monitors that are failing now.
#[derive(Debug, Default)]
pub struct Failing {
    monitors: HashMap<MonitorId, (String, Place)>,
    sharing: HashMap<Key, BTreeSet<MonitorId>>,
}

impl Failing {
    pub fn insert(&mut self, id: MonitorId, name: &str, place: Place) {
        self.remove(id);
        for (_, key) in place.keys() {
            self.sharing.entry(key).or_default().insert(id);
        }
        self.monitors.insert(id, (name.to_owned(), place));
    }

    pub fn remove(&mut self, id: MonitorId) {
        let Some((_, place)) = self.monitors.remove(&id) else { return };
        for (_, key) in place.keys() {
            if self.sharing.get_mut(&key).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.sharing.remove(&key);
            }
        }
    }

    pub fn place(&self, id: MonitorId) -> Option<&Place> {
        self.monitors.get(&id).map(|(_, place)| place)
    }

    /// Of a monitor that is itself failing.
    pub fn neighbours(&self, id: MonitorId) -> Neighbours {
        let Some(place) = self.place(id) else { return Neighbours::default() };
        let named = |(id, shares)| {
            self.monitors.get(&id).map(|(name, _)| Neighbour { id, name: name.clone(), shares })
        };
        let groups = place
            .keys()
            .filter_map(|(shared, key)| Some((shared, self.sharing.get(&key)?)))
            .collect_vec();
        let others = groups.iter().flat_map(|(shared, ids)| ids.iter().map(|id| (*id, *shared)));
        let others = others.filter(|(other, _)| *other != id).unique_by(|(other, _)| *other);
        let also_failing = others.take(NAMED).filter_map(named).collect_vec();
        let largest = groups.iter().map(|(_, ids)| ids.len() - 1).max().unwrap_or(0);
        let dependencies = place.depends_on.iter().map(|id| (*id, Shared::Dependency));
        Neighbours {
            failing_dependencies: dependencies.filter_map(named).collect(),
            also_failing_count: largest.max(also_failing.len()),
            also_failing,
        }
    }
}
