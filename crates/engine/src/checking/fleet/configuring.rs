//! Taking in edits and maintenance. A monitor keeps its state through any edit.

use std::collections::HashSet;

use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::diagnosis::Memory;
use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Expectation, Input, Reading, State};
use belfry_domain::{Check, Time, secret};
use belfry_store::states::Kept;
use itertools::Itertools;

use super::{Configured, Fleet, Watched};
use crate::scheduler::{Job, Order};

impl Fleet {
    /// Adds or updates a monitor; `stored` is read only when it is new here. Says whether the
    /// scheduler has been given a new job.
    pub fn put(&mut self, configured: Configured, stored: Option<Kept>, now: Time) -> bool {
        let id = configured.id;
        let mut monitor = match self.detach(id) {
            Some(mut monitor) => {
                let earlier = std::mem::replace(&mut monitor.configured, configured);
                if !checks_alike(&earlier, &monitor.configured) && monitor.job.take().is_some() {
                    self.backlog.orders.push(Order::Remove(id));
                }
                monitor
            }
            None => {
                let monitor = Watched::new(configured, stored, now);
                self.troubles.afflict(&monitor.configured.name, &monitor.kept.state);
                Box::new(monitor)
            }
        };

        let Watched { configured, kept, .. } = &mut *monitor;
        if let Some(parent) = configured.parent_id {
            self.members.entry(parent).or_default().insert(id);
        }
        self.stale_groups
            .extend(configured.parent_id.into_iter().chain(configured.is_group().then_some(id)));
        let is_expected = configured.active && configured.push_turns().is_some();
        if is_expected != kept.expectation.is_some() {
            kept.expectation = is_expected.then(|| Expectation::new(now));
            self.backlog.store_now(id);
        }
        let is_unreadable = configured.settings.is_none();
        let job = monitor.job.is_none().then(|| monitor.start_job()).flatten();
        let is_new_job = job.is_some();
        self.backlog.orders.extend(job);
        self.monitors.insert(id, monitor);

        self.seat(id, now);
        self.follow_standing(id, now);
        if self.failing.place(id).is_some() {
            self.place_among_failing(id, None);
            self.backlog.unstored.insert(id);
        }
        if is_unreadable {
            let message = "Its settings cannot be read; save them again";
            let check = Check::new(now, Outcome::Blind(Blindness::Fault), message);
            let reading = Reading::of_check(&check, &self.monitors[&id].configured.rules);
            self.read(id, Reading { retries: 0, ..reading }, check, now);
        }
        is_new_job
    }

    pub fn keep_only(&mut self, exists: impl Fn(MonitorId) -> bool) {
        for id in self.monitors.keys().copied().filter(|id| !exists(*id)).collect_vec() {
            let Some(monitor) = self.detach(id) else { continue };
            if let Some(alarm) = monitor.alarm {
                self.alarms.remove(&(alarm, id));
            }
            self.members.remove(&id);
            self.failing.remove(id);
            self.troubles.release(&monitor.kept.state);
            self.backlog.orders.push(Order::Remove(id));
        }
    }

    /// Takes a monitor out of the fleet and its group.
    fn detach(&mut self, id: MonitorId) -> Option<Box<Watched>> {
        let monitor = self.monitors.remove(&id)?;
        if let Some(members) = monitor.configured.parent_id.and_then(|it| self.members.get_mut(&it))
        {
            members.remove(&id);
        }
        self.stale_groups.extend(monitor.configured.parent_id);
        Some(monitor)
    }

    pub fn set_maintenance(&mut self, covered: HashSet<MonitorId>, now: Time) {
        let changed =
            covered.symmetric_difference(&self.in_maintenance).copied().sorted().collect_vec();
        self.in_maintenance = covered;
        for id in changed {
            let leaving = self.monitors.get_mut(&id).filter(|_| !self.in_maintenance.contains(&id));
            if let Some(monitor) = leaving {
                monitor.maintenance_ended_at = now;
            }
            self.follow_standing(id, now);
        }
    }

    /// Work that has just finished may have mended what the last check found, so a monitor that
    /// was failing leaves maintenance with a fresh reading and not before.
    fn follow_standing(&mut self, id: MonitorId, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let (state, is_group) = (&monitor.kept.state, monitor.configured.is_group());
        monitor.is_leaving_maintenance = state.status == Status::Maintenance
            && state.raw_status != Status::Up
            && !self.in_maintenance.contains(&id)
            && (monitor.job.is_some() || (is_group && monitor.configured.active));
        if !monitor.is_leaving_maintenance {
            self.apply_standing(id, None, now);
        } else if is_group {
            self.stale_groups.insert(id);
        } else {
            self.hurry(id);
        }
        self.count(id, None, now);
    }

    pub(super) fn apply_standing(&mut self, id: MonitorId, check: Option<&Check>, now: Time) {
        let (paused, in_maintenance) = (!self.is_active(id), self.in_maintenance.contains(&id));
        self.step(id, Input::Standing { paused, in_maintenance }, check, now);
    }
}

impl Watched {
    fn new(configured: Configured, stored: Option<Kept>, now: Time) -> Self {
        let fresh =
            || Kept { state: State::new(now), memory: Memory::default(), expectation: None };
        Self {
            configured,
            kept: stored.unwrap_or_else(fresh),
            job: None,
            alarm: None,
            stored_at: now,
            last_entry_at: Time::EPOCH,
            failures: (None, 0),
            is_leaving_maintenance: false,
            maintenance_ended_at: Time::EPOCH,
        }
    }

    /// The order to check it, if it is to be polled from the server.
    fn start_job(&mut self) -> Option<Order> {
        let Configured { id, revision, active, rules, settings, locations, .. } = &self.configured;
        let job = Job::new(*id, *revision, rules, settings.as_ref().filter(|_| *active)?)?;
        let Kept { state, memory, .. } = &self.kept;
        let is_known_down = state.raw_status == Status::Down && !state.is_doubted();
        let reached_at = memory.last_good_address().filter(|_| !is_known_down);
        self.job = Some(*revision);
        let is_ours = locations.is_empty() || locations.iter().any(|it| it == SERVER);
        is_ours.then_some(Order::Put { job, reached_at })
    }
}

/// Whether an edit leaves the checks as they are, as a new name does.
fn checks_alike(before: &Configured, after: &Configured) -> bool {
    (before.active, before.rules, &before.locations)
        == (after.active, after.rules, &after.locations)
        && secret::reveal(&before.settings) == secret::reveal(&after.settings)
}
