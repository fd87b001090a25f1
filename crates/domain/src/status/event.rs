//! A monitor's past, as spans and instants. Uptime is computed from these and nothing else.

use serde::{Deserialize, Serialize};

use crate::id::{MonitorId, OutageId};
use crate::monitor::Status;
use crate::{Cause, Time, word_enum};

word_enum! {
    pub enum EventKind {
        Down = "down",
        Degraded = "degraded",
        Unknown = "unknown",
        Maintenance = "maintenance",
        Paused = "paused",
        Flapping = "flapping",
        Up = "up",
        Resumed = "resumed",
        CertExpiring = "cert_expiring",
        DomainExpiring = "domain_expiring",
    }
}

impl EventKind {
    /// The span that a monitor is in while it has `status`.
    pub fn of(status: Status) -> Option<Self> {
        match status {
            Status::Down => Some(Self::Down),
            Status::Degraded => Some(Self::Degraded),
            Status::Unknown => Some(Self::Unknown),
            Status::Maintenance => Some(Self::Maintenance),
            Status::Paused => Some(Self::Paused),
            Status::Up | Status::Pending => None,
        }
    }

    pub fn is_outage(self) -> bool {
        matches!(self, Self::Down | Self::Degraded)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub id: OutageId,
    pub monitor_id: MonitorId,
    pub kind: EventKind,
    pub started_at: Time,
    /// None while it lasts; an instant ends when it starts.
    pub ended_at: Option<Time>,
    pub cause: Option<Cause>,
    pub message: String,
}

impl Event {
    pub(super) fn ended(self, at: Time) -> Self {
        Self { ended_at: Some(at.max(self.started_at)), ..self }
    }
}
