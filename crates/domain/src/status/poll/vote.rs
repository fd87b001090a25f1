//! What one location says of one monitor.

use serde::{Deserialize, Serialize};

use super::TRAVEL;
use crate::check::Outcome;
use crate::diagnosis::Memory;
use crate::monitor::{Rules, Status};
use crate::status::streaks::Streaks;
use crate::status::{Finding, Reading, Trouble};
use crate::{Cause, Check, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub location: String,
    /// As if this were the monitor's only location.
    pub status: Status,
    pub cause: Option<Cause>,
    /// From the latest reading.
    pub message: String,
    /// Public targets on unrelated networks fail from there too.
    pub is_doubted: bool,
    /// What of the location's own keeps it from judging.
    pub trouble: Option<Trouble>,
    /// Timings and addresses differ by place, so each location has its own idea of the usual.
    pub memory: Memory,
    /// The latest, if it failed or was slow.
    #[serde(skip)]
    pub check: Option<Box<Check>>,
    pub(super) attendance: Attendance,
    /// It has been asked for a check out of turn, and has yet to answer.
    #[serde(skip)]
    pub is_asked: bool,
    pub(super) read_at: Time,
    /// When it last confirmed a failure, or went from failing to passing.
    pub(super) turned_at: Time,
    /// `Down` or `Degraded`, once confirmed. Losing sight of the target does not end it.
    pub(super) outage: Option<Status>,
    pub(super) streaks: Streaks,
    pub(super) status_code: Option<u16>,
    pub(super) response_ms: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Attendance {
    /// It has had no time for a first check since then.
    Awaited(Time),
    Reporting,
    Lapsed,
}

impl Vote {
    pub(super) fn awaited(location: &str, now: Time) -> Self {
        Self {
            location: location.to_owned(),
            status: Status::Unknown,
            cause: None,
            message: String::new(),
            is_doubted: false,
            trouble: None,
            memory: Memory::default(),
            check: None,
            attendance: Attendance::Awaited(now),
            is_asked: false,
            read_at: Time::EPOCH,
            turned_at: Time::EPOCH,
            outage: None,
            streaks: Streaks::default(),
            status_code: None,
            response_ms: None,
        }
    }

    /// Whether its next check is a retry, which has an interval of its own.
    pub fn is_retrying(&self) -> bool {
        self.streaks.is_retrying(self.status)
    }

    /// Whether more is expected of it.
    pub fn is_expected(&self) -> bool {
        self.attendance != Attendance::Lapsed
    }

    pub(super) fn is_in_sight(&self) -> bool {
        self.status != Status::Unknown
    }

    pub(super) fn fails(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Down)
    }

    pub(super) fn passes(&self) -> bool {
        matches!(self.status, Status::Up | Status::Degraded)
    }

    pub(super) fn essentials(&self) -> impl PartialEq + use<> {
        let doubts = (self.is_doubted, self.trouble);
        (self.status, self.cause, self.attendance, self.outage, self.streaks, doubts)
    }

    pub(super) fn read(&mut self, reading: &Reading, check: &Check) {
        let Reading { at, finding, retries, .. } = *reading;
        let (had_failed, was_down) = (self.fails(), self.status == Status::Down);
        self.status = self.streaks.judge(finding, at, retries, self.outage);
        self.is_doubted = reading.doubted && self.fails();
        self.outage = match self.status {
            Status::Up => None,
            Status::Degraded | Status::Down if !self.is_doubted => Some(self.status),
            _ => self.outage,
        };
        self.trouble = match finding {
            Finding::Unseen(why) if self.streaks.is_blind(retries) => why.map(Trouble::from),
            Finding::Unseen(_) => self.trouble,
            _ => (self.is_doubted && self.status == Status::Down).then_some(Trouble::MassFailure),
        };
        if (had_failed && self.passes()) || (!was_down && self.status == Status::Down) {
            self.turned_at = at;
        }
        self.memory.learn(check, finding == Finding::Well && check.outcome == Outcome::Passed);
        self.check = (finding != Finding::Well).then(|| check.clone().into());
        (self.attendance, self.is_asked) = (Attendance::Reporting, false);
        (self.read_at, self.cause) = (at, finding.cause());
        (self.status_code, self.response_ms) = (reading.status_code, reading.response_ms);
        self.message.clone_from(&reading.message);
    }

    pub(super) fn ask(&mut self) -> String {
        self.is_asked = true;
        self.location.clone()
    }

    pub(super) fn lapses_at(&self, rules: &Rules, listening_since: Time) -> Time {
        let from = match self.attendance {
            Attendance::Awaited(since) => since,
            Attendance::Reporting | Attendance::Lapsed => self.read_at,
        };
        let gap = rules.interval().max(rules.retry_interval());
        from.max(listening_since) + gap + rules.timeout() + TRAVEL
    }

    pub(super) fn lapse(&mut self) {
        (self.attendance, self.status) = (Attendance::Lapsed, Status::Unknown);
        (self.cause, self.is_doubted, self.trouble, self.check, self.is_asked) = <_>::default();
        self.message.clear();
    }
}
