//! Checks, pushes and a group's members, each reduced to what the status machine needs.

use serde::{Deserialize, Serialize};

use crate::check::{Blindness, Outcome};
use crate::monitor::{Rules, Status};
use crate::{Cause, Check, Time};

/// What reaches a monitor from outside its schedule. It is stored before it is acknowledged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    /// A check that was run on demand.
    Checked(Check),
    /// The word of a job or of another monitoring system, where `Failed(Slow)` means degraded.
    Told(Check),
    /// A job has started, and will tell how it finished.
    Started(Time),
    /// A job said that it was well, at a time when that could not be stored.
    Heard(Time),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub at: Time,
    pub finding: Finding,
    /// How many more like it must follow before it is believed.
    pub retries: u32,
    /// Targets on unrelated networks failed with it.
    pub doubted: bool,
    pub message: String,
    pub status_code: Option<u16>,
    pub response_ms: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    Well,
    Slow(Option<Cause>),
    Failing(Option<Cause>),
    /// A group's member is failing with retries left.
    Wavering,
    Unseen(Option<Blindness>),
}

impl Reading {
    pub fn of_check(check: &Check, rules: &Rules) -> Self {
        let took = check.timing.total();
        let too_slow = rules.degraded_after_ms.filter(|limit| took > *limit);
        let (finding, message) = match (check.outcome, rules.upside_down, too_slow) {
            (Outcome::Blind(why), ..) => (Finding::Unseen(Some(why)), check.message.clone()),
            (Outcome::Failed(cause), false, _) => {
                (Finding::Failing(Some(cause)), check.message.clone())
            }
            (Outcome::Passed, true, _) => {
                (Finding::Failing(None), "The check passed, and is meant to fail".to_owned())
            }
            (Outcome::Passed, false, Some(limit)) => {
                (Finding::Slow(Some(Cause::Slow)), format!("Took {took} ms, over {limit} ms"))
            }
            (Outcome::Passed, false, None) | (Outcome::Failed(_), true, _) => {
                (Finding::Well, check.message.clone())
            }
        };
        Self {
            retries: rules.retries,
            status_code: check.status_code,
            response_ms: (check.outcome == Outcome::Passed || check.status_code.is_some())
                .then_some(took),
            ..Self::certain(check.at, finding, message)
        }
    }

    /// What Belfry is told, or misses being told, cannot be tried again: it is believed at once.
    pub fn of_telling(check: &Check, rules: &Rules) -> Self {
        let mut reading = Self { retries: 0, ..Self::of_check(check, rules) };
        reading.response_ms = Some(check.timing.total()).filter(|took| *took > 0);
        match (check.outcome, reading.finding) {
            (_, Finding::Failing(slow @ Some(Cause::Slow))) => {
                reading.finding = Finding::Slow(slow)
            }
            (Outcome::Blind(_), _) => reading.finding = Finding::Unseen(None),
            _ => {}
        }
        reading
    }

    /// A group is as bad as its worst member, and is up only if all are known to be. Members that
    /// are paused or in maintenance do not count.
    pub fn of_members<'a>(at: Time, members: impl Iterator<Item = (&'a str, Status)>) -> Self {
        const WORST_FIRST: [(Status, Finding); 5] = [
            (Status::Down, Finding::Failing(None)),
            (Status::Degraded, Finding::Slow(None)),
            (Status::Pending, Finding::Wavering),
            (Status::Unknown, Finding::Unseen(None)),
            (Status::Up, Finding::Well),
        ];
        let mut tally = [(0, ""); WORST_FIRST.len()];
        for (name, status) in members {
            if let Some(rank) = WORST_FIRST.iter().position(|(it, _)| *it == status) {
                let (count, first) = tally[rank];
                tally[rank] = (count + 1, if count == 0 { name } else { first });
            }
        }
        let worst = WORST_FIRST.into_iter().zip(tally).find(|(_, (count, _))| *count > 0);
        let (finding, message) = match worst {
            None => (Finding::Unseen(None), "No member is being checked".to_owned()),
            Some(((Status::Up, finding), _)) => (finding, String::new()),
            Some(((status, finding), (1, name))) => (finding, format!("{name} is {status}")),
            Some(((status, finding), (count, name))) => {
                (finding, format!("{name} and {} more are {status}", count - 1))
            }
        };
        Self::certain(at, finding, message)
    }

    fn certain(at: Time, finding: Finding, message: String) -> Self {
        Self {
            at,
            finding,
            retries: 0,
            doubted: false,
            message,
            status_code: None,
            response_ms: None,
        }
    }
}

impl Finding {
    pub fn cause(self) -> Option<Cause> {
        match self {
            Self::Slow(cause) | Self::Failing(cause) => cause,
            Self::Well | Self::Wavering | Self::Unseen(_) => None,
        }
    }
}
