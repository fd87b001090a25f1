//! What is kept of a check once it has had its say: history, and what it teaches.

use std::time::Duration;

use belfry_domain::check::Outcome;
use belfry_domain::history::{Entry, EntryResult};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::status::{Context, Finding, Reading};
use belfry_domain::time::HOUR;
use belfry_domain::{Check, Time};
use belfry_ops::runtime::Latest;

use super::{Fleet, Watched};

/// A long outage repeats itself, so only this many failures in a row keep their detail.
const DETAILED_FAILURES: u32 = 30;
/// And this many their screenshot, which is far larger.
const PICTURED_FAILURES: u32 = 3;
/// How stale the stored picture of a monitor's usual timings may grow.
const STORE_AGAIN: Duration = HOUR;
/// Checks that start closer together than this are given different times, which are their ids.
const SAME_MOMENT: Duration = Duration::from_millis(100);

pub(super) struct Heard<'a> {
    pub location: &'a str,
    pub reading: Reading,
    pub check: Check,
    /// What the location's checks say, with this one. None if it came too late to count.
    pub status: Option<Status>,
}

impl Fleet {
    pub(super) fn record(&mut self, id: MonitorId, heard: Heard, now: Time) {
        let Some(monitor) = self.monitors.get_mut(&id) else { return };
        let Watched { configured, kept, .. } = &mut **monitor;
        let Heard { reading, check, status, .. } = &heard;
        let is_good = reading.finding == Finding::Well && check.outcome == Outcome::Passed;
        let has_learnt = status.is_some() && kept.memory.learn(check, is_good);
        let context = Context { monitor_id: id, rules: &configured.rules, now };
        if let Some(certificate) = check.seen.certificate.as_ref().filter(|_| status.is_some())
            && kept.state.see_certificate(certificate, context, &mut self.backlog.decisions)
        {
            self.backlog.store_now(id);
        }
        if has_learnt || now.since(monitor.stored_at) >= STORE_AGAIN {
            self.backlog.unstored.insert(id);
            monitor.stored_at = now;
        }
        let latest = Latest {
            response_ms: reading.response_ms,
            cause: check.outcome.cause(),
            certificate: monitor.kept.memory.certificate.clone(),
        };
        self.backlog.checks.push((id, monitor.entry(heard), latest));
    }
}

impl Watched {
    fn entry(&mut self, Heard { location, reading, check, status }: Heard) -> Entry {
        let state = &self.kept.state;
        let is_same_moment = state.poll.is_none()
            && (self.last_entry_at - SAME_MOMENT..=self.last_entry_at).contains(&check.at);
        let at =
            if is_same_moment { self.last_entry_at + Duration::from_millis(1) } else { check.at };
        if status.is_some() {
            self.last_entry_at = at;
        }
        // A pass in one location does not end the run of failures in another.
        let mut votes = state.poll.iter().flat_map(|poll| poll.votes());
        let cause = votes.find_map(|vote| vote.cause).or(check.outcome.cause());
        self.failures =
            (cause, if self.failures.0 == cause { self.failures.1.saturating_add(1) } else { 1 });

        let raw_status = status.unwrap_or(match reading.finding {
            Finding::Well => Status::Up,
            Finding::Slow(_) => Status::Degraded,
            Finding::Failing(_) | Finding::Wavering => Status::Down,
            Finding::Unseen(_) => Status::Unknown,
        });
        let is_set_aside = matches!(state.status, Status::Maintenance | Status::Paused);
        let result = EntryResult {
            location: location.to_owned(),
            status: if is_set_aside && status.is_some() { state.status } else { raw_status },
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
