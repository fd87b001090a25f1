//! Taking in checks, reports and the passing of time.

use std::time::Duration;

use belfry_checks::Mode;
use belfry_domain::check::Outcome;
use belfry_domain::history::{Entry, EntryResult, SERVER};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Context, Finding, Input, Reading, Report};
use belfry_domain::time::HOUR;
use belfry_domain::{Check, Time};
use belfry_ops::runtime::Latest;

use super::{Fleet, Watched};
use crate::scheduler::{Finished, Order};

/// A long outage repeats itself, so only this many failures in a row keep their detail.
const DETAILED_FAILURES: u32 = 30;
/// And this many their screenshot, which is far larger.
const PICTURED_FAILURES: u32 = 3;
/// How stale the stored picture of a monitor's usual timings may grow.
const STORE_AGAIN: Duration = HOUR;
/// Checks that start closer together than this are given different times, which are their ids.
const SAME_MOMENT: Duration = Duration::from_millis(100);

impl Fleet {
    pub fn take_finished(
        &mut self,
        location: &str,
        Finished { id, revision, check, doubted }: Finished,
        now: Time,
    ) {
        // A scheduler elsewhere takes a new revision even when the edit left the checks as they were.
        let job = self.monitors.get(&id).and_then(|monitor| monitor.job);
        if location == SERVER && job.is_some_and(|job| job <= revision) {
            self.take_check(id, check, doubted, now);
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
                self.take_check(id, check, doubted, now);
            }
            (Report::Started(at), _, Some(expectation)) => expectation.start(at),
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
                None => self.step(id, Input::Wake, None, now),
            }
        }
    }

    fn take_check(&mut self, id: MonitorId, check: Check, doubted: bool, now: Time) {
        let rules = self.monitors[&id].configured.rules;
        self.read(id, Reading { doubted, ..Reading::of_check(&check, &rules) }, check, now);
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

        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let Watched { configured, kept, .. } = &mut **monitor;
        let is_good = reading.finding == Finding::Well && check.outcome == Outcome::Passed;
        let has_learnt = !is_late && kept.memory.learn(&check, is_good);
        let context = Context { monitor_id: id, rules: &configured.rules, now };
        if let Some(certificate) = &check.seen.certificate
            && kept.state.see_certificate(certificate, context, &mut self.backlog.decisions)
        {
            self.backlog.store_now(id);
        }
        if has_learnt
            || (has_new_message && !is_good)
            || now.since(monitor.stored_at) >= STORE_AGAIN
        {
            self.backlog.unstored.insert(id);
            monitor.stored_at = now;
        }
        let latest = Latest {
            response_ms: reading.response_ms,
            cause: check.outcome.cause(),
            certificate: monitor.kept.memory.certificate.clone(),
        };
        self.backlog.checks.push((id, monitor.entry(reading, check, is_late), latest));
    }
}

impl Watched {
    fn entry(&mut self, reading: Reading, check: Check, is_late: bool) -> Entry {
        let is_same_moment =
            (self.last_entry_at - SAME_MOMENT..=self.last_entry_at).contains(&check.at);
        let at =
            if is_same_moment { self.last_entry_at + Duration::from_millis(1) } else { check.at };
        if !is_late {
            self.last_entry_at = at;
        }
        let cause = check.outcome.cause();
        self.failures =
            (cause, if self.failures.0 == cause { self.failures.1.saturating_add(1) } else { 1 });

        let state = &self.kept.state;
        let (status, raw_status) = match reading.finding {
            _ if !is_late => (state.status, state.raw_status),
            Finding::Well => (Status::Up, Status::Up),
            Finding::Slow(_) => (Status::Degraded, Status::Degraded),
            Finding::Failing(_) | Finding::Wavering => (Status::Down, Status::Down),
            Finding::Unseen(_) => (Status::Unknown, Status::Unknown),
        };
        let result = EntryResult {
            location: SERVER.to_owned(),
            status,
            raw_status,
            cause: reading.finding.cause(),
            answered: reading.response_ms.is_some(),
            status_code: check.status_code,
            address: check.seen.address,
            message: reading.message,
        };
        let mut detail = check.detail.filter(|_| self.failures.1 <= DETAILED_FAILURES);
        if let Some(detail) = detail.as_mut().filter(|_| self.failures.1 > PICTURED_FAILURES) {
            detail.screenshot = None;
        }
        Entry { at, timing: check.timing, result, detail }
    }
}
