//! What follows from a batch of observations as a whole: groups, diagnoses and Belfry's own trouble.

use std::cmp::Reverse;
use std::iter::successors;

use belfry_domain::check::Outcome;
use belfry_domain::diagnosis::{Diagnosis, Evidence};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Finding, Outage, Reading, State};
use belfry_domain::{Check, Time};
use itertools::Itertools;

use super::Fleet;

impl Fleet {
    pub fn settle(&mut self, now: Time) {
        while !self.stale_groups.is_empty() {
            let stale = self.stale_groups.iter().copied();
            for id in stale.sorted_by_cached_key(|id| (Reverse(self.depth(*id)), *id)) {
                self.stale_groups.remove(&id);
                self.read_members(id, now);
            }
        }
        self.diagnose(now);
        self.backlog.decisions.news.troubles.extend(self.troubles.changes(now));
    }

    fn depth(&self, id: MonitorId) -> usize {
        let parents = successors(Some(id), |id| self.monitors.get(id)?.configured.parent_id);
        parents.take(self.monitors.len()).count()
    }

    fn read_members(&mut self, id: MonitorId, now: Time) {
        let group = self.monitors.get(&id);
        let Some(group) = group.filter(|it| it.configured.is_group() && it.configured.active)
        else {
            return;
        };
        let members =
            self.members.get(&id).into_iter().flatten().filter_map(|id| self.monitors.get(id));
        let outage = group.kept.state.outage;
        let statuses = members
            .clone()
            .map(|it| (it.configured.name.as_str(), counted(&it.kept.state, outage)));
        let mut reading = Reading::of_members(now, statuses);
        let mut down = members.map(|it| &it.kept.state).filter(|it| it.status == Status::Down);
        reading.doubted =
            matches!(reading.finding, Finding::Failing(_)) && down.all(|it| it.is_doubted());

        let state = &group.kept.state;
        let was_well = state.raw_status == Status::Up;
        let is_same = (was_well, &state.message, state.is_doubted())
            == (reading.finding == Finding::Well, &reading.message, reading.doubted);
        if !is_same || group.is_leaving_maintenance {
            self.read(id, reading, Check::new(now, Outcome::Passed, ""), now);
        }
    }

    /// It waits for the whole batch, so that monitors that failed together name each other.
    fn diagnose(&mut self, now: Time) {
        for (index, check) in std::mem::take(&mut self.undiagnosed) {
            let change = &mut self.backlog.decisions.news.changes[index];
            let Some(monitor) = self.monitors.get(&change.monitor_id) else { continue };
            let cause = change.outage.and_then(|outage| outage.cause);
            let (check, memory) = match &monitor.kept.state.poll {
                Some(poll) => {
                    let witness = poll.witness(cause);
                    let check = witness.and_then(|vote| vote.check.as_deref().cloned());
                    (check, witness.map(|vote| &vote.memory))
                }
                None => (check, monitor.job.map(|_| &monitor.kept.memory)),
            };
            let check = check.unwrap_or_else(|| {
                Check::new(now, cause.map_or(Outcome::Passed, Outcome::Failed), "")
            });
            let evidence = Evidence {
                memory,
                edited_at: monitor.configured.edited_at,
                neighbours: self.failing.neighbours(change.monitor_id),
            };
            change.diagnosis =
                Some(Diagnosis::new(&check, cause, &change.message, evidence).into());
        }
    }
}

/// What a member counts as. A failing one that drops out of sight during its group's outage has not
/// been seen to recover, so the group must not be said to have.
fn counted(member: &State, group_outage: Option<Outage>) -> Status {
    match (member.status, group_outage) {
        (Status::Maintenance, Some(_)) if member.outage.is_some() => Status::Unknown,
        (Status::Paused, Some(outage))
            if member.was_paused_in_outage && member.raw_status_since >= outage.started_at =>
        {
            Status::Unknown
        }
        (status, _) => status,
    }
}
