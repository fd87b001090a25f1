//! Every monitor's state, and how one monitor's bears on another's. It does no I/O: what it decides
//! gathers in its [`Backlog`].

mod configuring;
mod jumping;
mod observing;
mod polling;
mod probes;
mod recording;
mod settling;
#[cfg(test)]
mod tests;
mod troubles;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::take;

use belfry_checks::{Mode, Settings};
use belfry_domain::diagnosis::{Failing, Place};
use belfry_domain::history::Entry;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Status};
use belfry_domain::relay::Nudge;
use belfry_domain::status::{Context, Decisions, Input};
use belfry_domain::{Cause, Check, Time};
use belfry_ops::runtime::Latest;
use belfry_store::states::{Kept, OpenTrouble};

use self::probes::Probes;
use self::troubles::Troubles;
use crate::scheduler::Order;

pub struct Fleet {
    monitors: HashMap<MonitorId, Box<Watched>>,
    members: HashMap<MonitorId, BTreeSet<MonitorId>>,
    in_maintenance: HashSet<MonitorId>,
    /// When time alone will change a monitor.
    alarms: BTreeSet<(Time, MonitorId)>,
    failing: Failing,
    pub troubles: Troubles,
    probes: Probes,
    /// Groups whose members have changed.
    stale_groups: HashSet<MonitorId>,
    /// Changes in the backlog that await a diagnosis, by index, with the check behind each.
    undiagnosed: Vec<(usize, Option<Check>)>,
    pub backlog: Backlog,
}

/// A monitor as it is set up.
pub struct Configured {
    pub id: MonitorId,
    pub revision: i64,
    pub name: String,
    pub parent_id: Option<MonitorId>,
    pub depends_on: Vec<MonitorId>,
    /// Empty when the server alone checks it.
    pub locations: Box<[String]>,
    pub active: bool,
    pub rules: Rules,
    /// None when they cannot be read.
    pub settings: Option<Settings>,
    pub edited_at: Option<Time>,
}

struct Watched {
    configured: Configured,
    kept: Kept,
    /// The revision since which its checks are as they are now, if it is polled and not paused.
    job: Option<i64>,
    alarm: Option<Time>,
    stored_at: Time,
    last_entry_at: Time,
    /// The present run of failed checks with one cause.
    failures: (Option<Cause>, u32),
    /// Its maintenance is over, and shows as such after one more reading.
    is_leaving_maintenance: bool,
    maintenance_ended_at: Time,
}

/// What has been decided, and not yet done.
#[derive(Default)]
pub struct Backlog {
    pub decisions: Decisions,
    unstored: BTreeSet<MonitorId>,
    /// A restart before the next commit would change what is decided.
    pub is_urgent: bool,
    pub checks: Vec<(MonitorId, Entry, Latest)>,
    pub orders: Vec<Order>,
    /// For other locations, each by name.
    pub nudges: Vec<(String, Nudge)>,
}

impl Backlog {
    /// The monitors to store, which are all that the decisions name, and the decisions.
    pub fn take(&mut self) -> (Vec<MonitorId>, Decisions) {
        let next =
            Decisions { last_event_id: self.decisions.last_event_id, ..Decisions::default() };
        self.is_urgent = false;
        (
            take(&mut self.unstored).into_iter().collect(),
            std::mem::replace(&mut self.decisions, next),
        )
    }

    fn store_now(&mut self, id: MonitorId) {
        self.unstored.insert(id);
        self.is_urgent = true;
    }
}

impl Fleet {
    pub fn new(
        last_event_id: i64,
        troubles: Vec<OpenTrouble>,
        failing: Failing,
        now: Time,
    ) -> Self {
        let decisions = Decisions { last_event_id, ..Decisions::default() };
        Self {
            monitors: HashMap::new(),
            members: HashMap::new(),
            in_maintenance: HashSet::new(),
            alarms: BTreeSet::new(),
            failing,
            troubles: Troubles::new(troubles, now),
            probes: Probes::new(now),
            stale_groups: HashSet::new(),
            undiagnosed: Vec::new(),
            backlog: Backlog { decisions, ..Backlog::default() },
        }
    }

    pub fn is_active(&self, id: MonitorId) -> bool {
        self.monitors.get(&id).is_some_and(|it| it.configured.active)
    }

    pub fn is_in_maintenance(&self, id: MonitorId) -> bool {
        self.in_maintenance.contains(&id)
    }

    pub fn stored_form(&self, id: MonitorId) -> Option<(MonitorId, &Kept, Option<&Place>)> {
        self.monitors.get(&id).map(|it| (id, &it.kept, self.failing.place(id)))
    }

    /// Adds to the backlog each monitor that has been checked since it was stored.
    pub fn store_all(&mut self) {
        let unstored = self.monitors.iter().filter(|(_, it)| it.last_entry_at > it.stored_at);
        self.backlog.unstored.extend(unstored.map(|(id, _)| id));
    }

    /// The one way that a status changes.
    fn step(&mut self, id: MonitorId, input: Input, check: Option<&Check>, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let (state, configured) = (&mut monitor.kept.state, &monitor.configured);
        let (trouble, known) = (state.trouble, self.backlog.decisions.news.changes.len());
        let context = Context { monitor_id: id, rules: &configured.rules, now };
        if state.step(input, context, &mut self.backlog.decisions) {
            self.backlog.store_now(id);
        }
        if state.trouble != trouble && state.poll.is_none() {
            trouble.into_iter().for_each(|trouble| self.troubles.relieve(&(None, trouble)));
            self.troubles.afflict(&configured.name, state);
        }
        if let Some(change) = self.backlog.decisions.news.changes.get(known) {
            let (from, to) = (change.from, change.to);
            self.stale_groups.extend(configured.parent_id);
            if matches!(to, Status::Down | Status::Degraded) {
                self.undiagnosed.push((known, check.cloned()));
            }
            if is_failing(to) && !is_failing(from) {
                self.hurry_dependencies(id, check.map_or(now, |check| check.at));
            }
            self.place_among_failing(id, check);
        }
        self.set_alarm(id);
    }

    /// So that a dependent that notices a failure first can be told from one that fails alone.
    fn hurry_dependencies(&mut self, id: MonitorId, failed_at: Time) {
        let (mut unvisited, mut seen) = (vec![id], HashSet::from([id]));
        let mut unchecked = Vec::new();
        while let Some(next) = unvisited.pop() {
            let direct =
                self.monitors.get(&next).into_iter().flat_map(|it| &it.configured.depends_on);
            let members = self.members.get(&next).filter(|_| next != id).into_iter().flatten();
            for &id in direct.chain(members) {
                let Some(dependency) = self.monitors.get(&id).filter(|_| seen.insert(id)) else {
                    continue;
                };
                unvisited.push(id);
                if dependency.last_entry_at < failed_at && !is_failing(dependency.kept.state.status)
                {
                    unchecked.push(id);
                }
            }
        }
        unchecked.into_iter().for_each(|id| self.hurry(id));
    }

    fn place_among_failing(&mut self, id: MonitorId, check: Option<&Check>) {
        let Watched { configured, kept, .. } = &*self.monitors[&id];
        if !is_failing(kept.state.status) && kept.state.status != Status::Degraded {
            return self.failing.remove(id);
        }
        let earlier = self.failing.place(id).and_then(|place| place.address);
        let place = Place {
            host: configured.settings.as_ref().and_then(Settings::host).map(ToString::to_string),
            address: check.map_or(earlier, |check| check.seen.address),
            depends_on: configured.depends_on.clone(),
        };
        self.failing.insert(id, &configured.name, place);
    }

    fn set_alarm(&mut self, id: MonitorId) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let Watched { configured, kept, .. } = &**monitor;
        let push =
            kept.expectation.zip(configured.push_turns()).map(|(it, turns)| it.deadline(turns));
        let (rules, poll) = (&configured.rules, kept.state.poll.as_ref());
        let lapse = poll.and_then(|poll| poll.lapses_at(rules, self.probes.listening_since));
        let alarm = [push, lapse, kept.state.wakes_at(rules)].into_iter().flatten().min();
        if let Some(earlier) = std::mem::replace(&mut monitor.alarm, alarm) {
            self.alarms.remove(&(earlier, id));
        }
        self.alarms.extend(alarm.map(|at| (at, id)));
    }
}

impl Configured {
    fn mode(&self) -> Option<Mode<'_>> {
        self.settings.as_ref().map(Settings::mode)
    }

    fn is_group(&self) -> bool {
        matches!(self.mode(), Some(Mode::Group))
    }

    /// For a push monitor: when the push after a given one is due, and how late it may be.
    fn push_turns(&self) -> Option<impl Fn(Time) -> (Time, std::time::Duration)> {
        let Some(Mode::Push(schedule)) = self.mode() else { return None };
        Some(|last| schedule.next(last, self.rules.interval()))
    }
}

fn is_failing(status: Status) -> bool {
    matches!(status, Status::Pending | Status::Down)
}
