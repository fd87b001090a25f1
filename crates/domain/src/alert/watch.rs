//! What alerting remembers of a monitor: what is true, and what each channel was last told.
//!
//! Alerts are the difference between the two, so none is lost or repeated by a restart, a mute or
//! a maintenance window.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Reason, Subject};
use crate::check::Certificate;
use crate::id::ChannelId;
use crate::monitor::Status;
use crate::status::{Change, Flapping, Outage};
use crate::{Time, word_enum};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    /// Kept so that a page can still be closed after the monitor is deleted.
    pub subject: Option<Subject>,
    pub(super) status: Option<Status>,
    /// When the present run of failures was first recorded.
    pub(super) failing_since: Option<Time>,
    outage: Option<Outage>,
    /// When an outage last became news.
    pub(super) confirmed_at: Time,
    /// How long the latest outage to end had lasted.
    pub(super) last_outage_seconds: Option<u64>,
    pub finding: Finding,
    /// While it flaps, the worst that it has been.
    flapping: Option<Standing>,
    pub acknowledged: Option<Acknowledgement>,
    /// A warning that waits for a mute to end.
    pub expiring: Option<Certificate>,
    pub threads: BTreeMap<ChannelId, Thread>,
}

word_enum! {
    /// What is wrong with a monitor, the worst first.
    pub enum Standing {
        Down = "down",
        Flapping = "flapping",
        Degraded = "degraded",
    }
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
    /// The channel has been switched off since, so it may have missed what `told` says.
    pub was_off: bool,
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

impl Watch {
    pub fn observe(&mut self, change: &Change) {
        // Belfry's own trouble speaks for a failure that it doubts.
        let status = if change.doubted { Status::Unknown } else { change.to };
        if status == Status::Paused {
            return self.stop();
        }
        let is_failing = matches!(status, Status::Pending | Status::Down);
        self.failing_since = is_failing.then(|| self.failing_since.unwrap_or(change.at));
        self.status = Some(status);
        self.outage = change.outage;
        if change.began {
            self.confirmed_at = change.at;
        }
        if let Some(ended) = change.ended {
            self.last_outage_seconds = Some(change.at.since(ended.trouble_since).as_secs());
        }

        let flaps = matches!(change.flapping, Flapping::Began | Flapping::Continues);
        self.flapping = self.flapping.into_iter().chain(self.gravity()).min().filter(|_| flaps);
        if !flaps && (change.began || self.outage.is_none()) {
            self.acknowledged = None;
        }
        self.finding = Finding {
            message: change.message.clone(),
            cause: change.outage.and_then(|outage| outage.cause),
            diagnosis: change.diagnosis.as_ref().map(|diagnosis| diagnosis.summary.clone()),
            status_code: change.status_code,
            response_ms: change.response_ms,
        };
    }

    /// The monitor was paused or deleted, which ends its trouble without a recovery.
    pub fn stop(&mut self) {
        let Self { subject, threads, .. } = std::mem::take(self);
        *self = Self { subject, threads, status: Some(Status::Paused), ..Self::default() };
    }

    pub fn standing(&self) -> Option<Standing> {
        self.flapping.map(|_| Standing::Flapping).or(self.gravity())
    }

    /// Whether it is down, or flapping to down, rather than merely slow.
    pub(super) fn is_urgent(&self) -> bool {
        self.flapping.or(self.gravity()) == Some(Standing::Down)
    }

    /// When the open outage began.
    pub fn since(&self) -> Option<Time> {
        self.outage.map(|outage| outage.started_at)
    }

    /// Whether something is wrong, or a channel has yet to hear that it no longer is.
    pub fn is_open(&self) -> bool {
        self.standing().is_some() || !self.threads.is_empty()
    }

    /// Whether there is nothing to remember.
    pub fn is_idle(&self) -> bool {
        !self.is_open() && self.failing_since.is_none() && self.expiring.is_none()
    }

    fn gravity(&self) -> Option<Standing> {
        let is_down = self.outage?.status == Status::Down;
        Some(if is_down { Standing::Down } else { Standing::Degraded })
    }
}
