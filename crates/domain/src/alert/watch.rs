//! What alerting remembers of a monitor: what is true, and what each channel was last told.
//!
//! Alerts are the difference between the two, so none is lost or repeated by a restart, a mute or
//! a maintenance window.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expiry::Expiry;
use super::{Finding, Reason, Subject};
use crate::check::Certificate;
use crate::id::ChannelId;
use crate::monitor::{Rules, Status};
use crate::time::MINUTE;
use crate::{Time, word_enum};

/// Going down this often within twice the calm period is flapping.
const FALLS_OF_A_FLAP: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    /// Kept so that a page can still be closed after the monitor is deleted.
    pub subject: Option<Subject>,
    pub(super) status: Option<Status>,
    /// When the present run of failures was first recorded.
    pub(super) failing_since: Option<Time>,
    /// It outlives `pending`, `unknown` and `maintenance`, which say nothing about its end.
    pub(super) spell: Option<Spell>,
    /// How long the spell before lasted.
    pub(super) last_spell_seconds: Option<u64>,
    /// When a spell last began or ended.
    pub(super) changed_at: Time,
    pub finding: Finding,
    falls: Vec<Time>,
    flapping: bool,
    pub acknowledged: Option<Acknowledgement>,
    pub(super) expiry: Expiry,
    pub threads: BTreeMap<ChannelId, Thread>,
}

word_enum! {
    /// What is wrong with a monitor.
    pub enum Standing {
        Down = "down",
        Flapping = "flapping",
        Degraded = "degraded",
    }
}

/// An unbroken time of being down, or of being degraded.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Spell {
    pub standing: Standing,
    pub since: Time,
}

/// What one channel knows of one monitor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thread {
    /// Null until the channel has been alerted.
    pub told: Option<Told>,
    /// Why nothing more is being sent.
    pub reason: Option<Reason>,
    /// When that reason runs out, if it does by itself.
    pub until: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Told {
    pub standing: Standing,
    pub first_at: Time,
    pub last_at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Acknowledgement {
    pub by: String,
    pub at: Time,
}

/// A change of status.
#[derive(Debug, Clone, PartialEq)]
pub struct Observation {
    pub status: Status,
    /// When it began: for `down`, the first of the checks that failed.
    pub since: Time,
    pub finding: Finding,
}

impl Watch {
    pub fn observe(&mut self, seen: Observation, rules: &Rules, now: Time) {
        self.settle(rules, now);
        self.status = Some(seen.status);
        let is_failing = matches!(seen.status, Status::Pending | Status::Down);
        self.failing_since = is_failing.then(|| self.failing_since.unwrap_or(now));
        let standing = match seen.status {
            Status::Unknown | Status::Pending | Status::Maintenance => return,
            Status::Paused => return self.stop(),
            Status::Up => None,
            Status::Degraded => Some(Standing::Degraded),
            Status::Down => Some(Standing::Down),
        };
        self.finding = seen.finding;
        if standing == self.spell.map(|spell| spell.standing) {
            return;
        }
        self.last_spell_seconds = self.spell.map(|spell| seen.since.since(spell.since).as_secs());
        self.spell = standing.map(|standing| Spell { standing, since: seen.since });
        self.changed_at = now;
        if standing == Some(Standing::Down) && rules.flap_detection {
            self.falls.push(now);
            self.flapping |= self.falls.len() >= FALLS_OF_A_FLAP;
        }
        if !self.flapping {
            self.acknowledged = None;
        }
    }

    pub fn see_certificate(&mut self, certificate: &Certificate) {
        self.expiry.see(certificate);
    }

    /// The monitor was paused or deleted, which ends its trouble without a recovery.
    pub fn stop(&mut self) {
        let Self { subject, expiry, threads, .. } = std::mem::take(self);
        *self = Self { subject, expiry, threads, status: Some(Status::Paused), ..Self::default() };
    }

    pub fn standing(&self) -> Option<Standing> {
        if self.flapping { Some(Standing::Flapping) } else { self.spell.map(|it| it.standing) }
    }

    /// When the present spell of being down or degraded began.
    pub fn since(&self) -> Option<Time> {
        self.spell.map(|spell| spell.since)
    }

    /// Whether something is wrong, or a channel has yet to hear that it no longer is.
    pub fn is_open(&self) -> bool {
        self.standing().is_some() || !self.threads.is_empty()
    }

    /// Whether there is nothing to remember.
    pub fn is_idle(&self) -> bool {
        !self.is_open()
            && self.failing_since.is_none()
            && self.falls.is_empty()
            && self.expiry == Expiry::default()
    }

    /// Lets time pass over the count of falls. Returns when it next matters.
    pub(super) fn settle(&mut self, rules: &Rules, now: Time) -> Option<Time> {
        let calm = calm_period(rules);
        if self.flapping && (now >= self.changed_at + calm || !rules.flap_detection) {
            self.flapping = false;
            self.falls.clear();
            self.acknowledged.take_if(|_| self.spell.is_none());
        }
        self.falls.retain(|&fall| now < fall + calm * 2);
        self.falls.drain(..self.falls.len().saturating_sub(FALLS_OF_A_FLAP));
        if self.flapping {
            Some(self.changed_at + calm)
        } else {
            self.falls.last().map(|&fall| fall + calm * 2)
        }
    }
}

/// How long a flapping monitor must hold one status to have settled.
fn calm_period(rules: &Rules) -> Duration {
    rules.interval().max(MINUTE) * 5
}
