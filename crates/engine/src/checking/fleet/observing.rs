//! Taking in checks, reports and the passing of time.

use belfry_checks::Mode;
use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Finding, Input, Reading, Report};
use belfry_domain::{Check, Time};

use super::recording::Heard;
use super::{Fleet, Watched};
use crate::scheduler::{Finished, Order};

impl Fleet {
    /// A location that the monitor does not have is not believed.
    pub fn take_finished(&mut self, location: &str, finished: Finished, now: Time) {
        let Finished { id, revision, check, doubted } = finished;
        if location != SERVER {
            self.hear(location, now);
        }
        // A scheduler elsewhere takes a new revision even when the edit left the checks as they were.
        if let Some(job) = self.monitors.get(&id).and_then(|monitor| monitor.job) {
            self.take_check(id, location, check, doubted, revision >= job, now);
        }
    }

    pub fn take_report(&mut self, id: MonitorId, report: Report, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id).filter(|it| it.configured.active) else {
            return;
        };
        let Watched { configured, kept, .. } = &mut **monitor;
        match (report, configured.mode(), &mut kept.expectation) {
            (Report::Checked(check), Some(Mode::Polled), _) => {
                monitor.failures.1 = 0;
                // No witness was asked about it, so it cannot clear a doubt or prove an outage.
                let doubted = monitor.kept.state.is_doubted()
                    || (self.troubles.is_cut_off() && monitor.kept.state.outage.is_none());
                self.take_check(id, SERVER, check, doubted, true, now);
            }
            (Report::Started(at), _, Some(expectation)) => expectation.start(at),
            (Report::Heard(at), _, Some(expectation)) => expectation.hear(at),
            (Report::Told(mut check), _, Some(expectation)) => {
                let ran_for = expectation.finish(check.at);
                if let Some(ran_for) = ran_for.filter(|_| check.timing.total() == 0) {
                    check.timing.ttfb = ran_for.as_millis().try_into().unwrap_or(u32::MAX);
                }
                // It may have been on its way in while its deadline was judged.
                check.at = check.at.max(monitor.last_entry_at);
                self.take_telling(id, check, now);
            }
            (Report::Told(check), Some(Mode::External), _) => self.take_telling(id, check, now),
            _ => return,
        }
        self.backlog.store_now(id);
        self.set_alarm(id);
    }

    pub fn wake(&mut self, now: Time) {
        self.follow_silences(now);
        let due: Vec<_> = self.alarms.iter().take_while(|(at, _)| *at <= now).copied().collect();
        for (_, id) in due {
            let Some(monitor) = self.monitors.get_mut(&id) else { continue };
            let push = monitor.kept.expectation.as_mut().zip(monitor.configured.push_turns());
            match push.and_then(|(expectation, turns)| expectation.miss(turns, now)) {
                Some(mut missed) => {
                    // An edit can put a deadline in the past, before the monitor's latest check.
                    if monitor.kept.state.is_late(missed.at, now) {
                        missed.at = now;
                    }
                    self.backlog.unstored.insert(id);
                    self.take_telling(id, missed, now);
                }
                None => {
                    self.count(id, None, now);
                    self.step(id, Input::Wake, None, now);
                }
            }
        }
    }

    fn take_check(
        &mut self,
        id: MonitorId,
        location: &str,
        check: Check,
        doubted: bool,
        is_current: bool,
        now: Time,
    ) {
        let monitor = &self.monitors[&id];
        let rules = monitor.configured.rules;
        let reading = Reading { doubted, ..Reading::of_check(&check, &rules) };
        if monitor.kept.state.poll.is_some() {
            return self.take_vote(id, location, reading, check, is_current, now);
        } else if !is_current || location != SERVER {
            return;
        } else if monitor.is_past(&reading, now) {
            self.hurry(id);
            return self.record(id, Heard { location, reading, check, status: None }, now);
        }
        self.read(id, reading, check, now);
        if self.monitors[&id].kept.state.is_retrying() && rules.retry_interval() != rules.interval()
        {
            self.backlog.orders.push(Order::Retry(id, rules.retry_interval()));
        }
    }

    fn take_telling(&mut self, id: MonitorId, mut check: Check, now: Time) {
        check.at = check.at.min(now);
        let reading = Reading::of_telling(&check, &self.monitors[&id].configured.rules);
        self.read(id, reading, check, now);
    }

    /// Lets `reading` decide the status, and adds `check` to history.
    pub(super) fn read(&mut self, id: MonitorId, reading: Reading, check: Check, now: Time) {
        let state = &self.monitors[&id].kept.state;
        let (is_late, has_new_message) =
            (state.is_late(reading.at, now), state.message != reading.message);
        self.step(id, Input::Reading(&reading), Some(&check), now);
        if self
            .monitors
            .get_mut(&id)
            .is_some_and(|it| std::mem::take(&mut it.is_leaving_maintenance))
        {
            self.apply_standing(id, Some(&check), now);
        }

        if has_new_message && reading.finding != Finding::Well {
            self.backlog.unstored.insert(id);
        }
        let status = (!is_late).then(|| self.monitors[&id].kept.state.raw_status);
        self.record(id, Heard { location: SERVER, reading, check, status }, now);
    }
}

impl Watched {
    /// Whether `reading` is a failure from before something that may have mended it: the end of
    /// maintenance, or a recovery that other locations saw while its own was cut off.
    pub(super) fn is_past(&self, reading: &Reading, now: Time) -> bool {
        let state = &self.kept.state;
        let has_recovered = state.poll.is_some() && state.raw_status == Status::Up;
        let precedes = |then: Time| reading.at < then && then <= now;
        reading.finding != Finding::Well
            && (precedes(self.maintenance_ended_at)
                || has_recovered && precedes(state.raw_status_since))
    }
}
