//! Monitors that are checked from anywhere but the server alone. Each has a [`Poll`], through which
//! every check reaches its status.

use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Status};
use belfry_domain::relay::Nudge;
use belfry_domain::status::{Finding, Input, Poll, Reading, Vote};
use belfry_domain::{Check, Time};

use super::recording::Heard;
use super::{Fleet, Watched};
use crate::scheduler::Order;

impl Fleet {
    /// Gives a monitor the poll that its locations call for, or none.
    pub(super) fn seat(&mut self, id: MonitorId, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let Watched { configured, kept, job, .. } = &mut **monitor;
        let is_wanted = job.is_some() && !configured.locations.is_empty();
        if !is_wanted && kept.state.poll.is_none() {
            return;
        }
        self.troubles.release(&kept.state);
        let has_changed = match is_wanted {
            true => kept.state.poll.get_or_insert_default().seat(&configured.locations, now),
            false => kept.state.poll.take().is_some(),
        };
        self.troubles.afflict(&configured.name, &kept.state);
        if has_changed {
            self.backlog.store_now(id);
        }
    }

    /// A check that is not `current` was made with earlier settings, and only fills history.
    pub(super) fn take_vote(
        &mut self,
        id: MonitorId,
        location: &str,
        reading: Reading,
        check: Check,
        is_current: bool,
        now: Time,
    ) {
        let monitor = &self.monitors[&id];
        let (rules, Some(poll)) = (monitor.configured.rules, &monitor.kept.state.poll) else {
            return;
        };
        let Some(seat) = poll.seat_of(location) else { return };
        let is_late = monitor.is_past(&reading, now) || poll.is_late(seat, check.at, &rules, now);

        let mut status = None;
        if is_late {
            self.ask(id, |vote| vote.location == location && !vote.is_asked);
        } else if is_current {
            status = self.cast(id, seat, &reading, &check);
            self.count(id, Some(&check), now);
        }
        self.record(id, Heard { location, reading, check, status }, now);
    }

    /// Returns what the location now makes of the monitor.
    fn cast(
        &mut self,
        id: MonitorId,
        seat: usize,
        reading: &Reading,
        check: &Check,
    ) -> Option<Status> {
        let (cast, status, retry) = self.amend_poll(id, |poll, rules| {
            let cast = poll.cast(seat, reading, check);
            let vote = &poll.votes()[seat];
            let is_paced = vote.is_retrying() && rules.retry_interval() != rules.interval();
            let retry = Nudge::Retry(id, rules.retry_interval());
            (cast, vote.status, is_paced.then(|| (vote.location.clone(), retry)))
        })?;
        let hurries = cast.to_ask.into_iter().map(|location| (location, Nudge::Hurry(id)));
        self.nudge(hurries.chain(retry));
        if cast.is_essential {
            self.backlog.store_now(id);
        } else if reading.finding != Finding::Well && cast.has_new_message {
            self.backlog.unstored.insert(id);
        }
        Some(status)
    }

    /// Lets the votes that still stand decide the status.
    pub(super) fn count(&mut self, id: MonitorId, check: Option<&Check>, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let Watched { configured, kept, is_leaving_maintenance, .. } = &mut **monitor;
        let (state, rules) = (&mut kept.state, &configured.rules);
        if state.poll.is_none() {
            return;
        }
        self.probes.stay_awake(now);
        self.troubles.release(state);
        let (outage, at) = (state.outage.map(|it| it.status), check.map_or(now, |it| it.at));
        let poll = state.poll.get_or_insert_default();
        let is_silent = |location: &str| self.probes.is_silent(location);
        if poll.lapse(is_silent, rules, self.probes.listening_since, now) {
            poll.blame_the_idle(|location| self.probes.is_calling(location, now));
            self.backlog.store_now(id);
        }
        let verdict = poll.count(rules.quorum, outage, &self.probes.labels, at);
        let has_left = *is_leaving_maintenance && poll.is_answered();
        *is_leaving_maintenance &= !has_left;
        self.troubles.afflict(&configured.name, state);

        if let Some(verdict) = &verdict {
            if verdict.reading.finding != Finding::Well && verdict.reading.message != state.message
            {
                self.backlog.unstored.insert(id);
            }
            self.step(id, Input::Verdict(verdict), check, now);
        }
        if has_left {
            self.apply_standing(id, check, now);
        }
        self.set_alarm(id);
    }

    /// Asks for a check out of turn, from wherever the monitor is checked.
    pub(super) fn hurry(&mut self, id: MonitorId) {
        if !self.ask(id, Vote::is_expected) {
            self.backlog.orders.push(Order::Hurry(id));
        }
    }

    /// Says whether the monitor has a poll.
    pub(super) fn ask(&mut self, id: MonitorId, is_chosen: impl Fn(&Vote) -> bool) -> bool {
        let Some(asked) = self.amend_poll(id, |poll, _| poll.ask(is_chosen)) else { return false };
        self.nudge(asked.into_iter().map(|location| (location, Nudge::Hurry(id))));
        true
    }

    fn nudge(&mut self, nudges: impl Iterator<Item = (String, Nudge)>) {
        for (location, nudge) in nudges {
            match location.as_str() {
                SERVER => self.backlog.orders.push(nudge.into()),
                _ => self.backlog.nudges.push((location, nudge)),
            }
        }
    }

    /// Keeps the count of its locations' troubles true.
    fn amend_poll<T>(
        &mut self,
        id: MonitorId,
        amend: impl FnOnce(&mut Poll, &Rules) -> T,
    ) -> Option<T> {
        let Watched { configured, kept, .. } = &mut **self.monitors.get_mut(&id)?;
        self.troubles.release(&kept.state);
        let outcome = kept.state.poll.as_mut().map(|poll| amend(poll, &configured.rules));
        self.troubles.afflict(&configured.name, &kept.state);
        outcome
    }
}
