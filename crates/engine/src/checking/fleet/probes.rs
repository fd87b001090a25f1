//! Which probes are silent. Time in which Belfry was not listening is held against none of them.

use std::collections::HashMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::location::SILENT_AFTER;
use belfry_domain::status::{Labels, Trouble};
use belfry_store::locations::Location;
use itertools::Itertools;

use super::Fleet;

/// A longer pause between two looks at the time means that the recorder or its database stalled.
const STALL: Duration = Duration::from_secs(5);

pub(super) struct Probes {
    by_name: HashMap<String, Probe>,
    pub labels: Labels,
    pub listening_since: Time,
    awake_at: Time,
}

struct Probe {
    created_at: Time,
    heard_at: Option<Time>,
    is_silent: bool,
}

impl Probes {
    pub fn new(now: Time) -> Self {
        Self { by_name: HashMap::new(), labels: Labels::new(), listening_since: now, awake_at: now }
    }

    /// Comes before any silence is judged.
    pub fn stay_awake(&mut self, now: Time) {
        if now.since(self.awake_at) > STALL || now < self.listening_since {
            self.listening_since = now;
        }
        self.awake_at = now;
    }

    pub fn is_calling(&self, location: &str, now: Time) -> bool {
        let heard_at = self.by_name.get(location).and_then(|probe| probe.heard_at);
        heard_at.is_some_and(|at| now.since(at) < SILENT_AFTER / 3)
    }

    pub fn is_silent(&self, location: &str) -> bool {
        self.by_name.get(location).is_some_and(|probe| probe.is_silent)
    }
}

impl Fleet {
    pub fn has_probes(&self) -> bool {
        !self.probes.by_name.is_empty()
    }

    /// Takes in every location, with its label and when its probe last called.
    pub fn set_locations(&mut self, locations: &[Location]) {
        let mut known = std::mem::take(&mut self.probes.by_name);
        for Location { name, created_at, last_seen_at, .. } in
            locations.iter().filter(|it| !it.is_server())
        {
            let mut probe = known.remove(name).unwrap_or_else(|| Probe {
                created_at: *created_at,
                heard_at: None,
                is_silent: self.troubles.is_told(name, Trouble::Silent),
            });
            probe.heard_at = probe.heard_at.max(*last_seen_at);
            self.probes.by_name.insert(name.clone(), probe);
        }
        self.probes.labels =
            locations.iter().map(|it| (it.name.clone(), it.label.clone())).collect();
    }

    pub(super) fn hear(&mut self, location: &str, now: Time) {
        let Some(probe) = self.probes.by_name.get_mut(location) else { return };
        probe.heard_at = Some(now);
        if probe.is_silent {
            self.follow_silences(now);
        }
    }

    pub(super) fn follow_silences(&mut self, now: Time) {
        self.probes.stay_awake(now);
        let Probes { by_name, listening_since, .. } = &mut self.probes;
        let mut changed = Vec::new();
        for (name, probe) in by_name {
            let is_overdue = |since: Time| now.since(since) > SILENT_AFTER;
            let is_silent = is_overdue(probe.heard_at.unwrap_or(probe.created_at))
                && (probe.is_silent || is_overdue(*listening_since));
            // One that has never called is still being set up.
            if is_silent && probe.heard_at.is_some() {
                self.troubles.feel_at(Some(name), Trouble::Silent, now);
            }
            if is_silent != std::mem::replace(&mut probe.is_silent, is_silent) {
                changed.push((name.clone(), is_silent));
            }
        }
        for (name, is_silent) in changed {
            let own =
                self.monitors.iter().filter(|(_, it)| it.configured.locations.contains(&name));
            for id in own.map(|(id, _)| *id).sorted() {
                if is_silent {
                    self.count(id, None, now);
                } else {
                    self.ask(id, |vote| vote.location == name);
                }
            }
        }
    }
}
