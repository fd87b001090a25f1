//! What one commit tells alerts and the responder.

use std::sync::Arc;

use super::Outage;
use crate::check::{Blindness, Certificate};
use crate::diagnosis::Diagnosis;
use crate::id::MonitorId;
use crate::monitor::Status;
use crate::{Time, word_enum};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct News {
    /// In the order they happened. A monitor may have several.
    pub changes: Vec<Change>,
    pub expiries: Vec<Expiry>,
    pub troubles: Vec<TroubleChange>,
}

impl News {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.expiries.is_empty() && self.troubles.is_empty()
    }
}

/// A monitor's status changed. Or else, with `from` equal to `to`: its outage's cause changed or
/// spread to another location, its outage ended during maintenance, it stopped flapping, or doubt
/// about it began or ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub monitor_id: MonitorId,
    /// When it was decided. It rises strictly for each monitor, whatever the clock does.
    pub at: Time,
    pub from: Status,
    pub to: Status,
    /// The outage that is open after this change.
    pub outage: Option<Outage>,
    /// `outage` is news: it has just opened, or has just ceased to be doubted.
    pub began: bool,
    /// The outage that this change ended: by recovery, by giving way to `outage`, or by a pause.
    pub ended: Option<Outage>,
    pub flapping: Flapping,
    /// It fails together with all else outside, so the fault may be Belfry's own link.
    pub doubted: bool,
    pub message: String,
    pub status_code: Option<u16>,
    pub response_ms: Option<u32>,
    /// There is one when `to` is `Down` or `Degraded`.
    pub diagnosis: Option<Box<Diagnosis>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flapping {
    No,
    Began,
    Continues,
    Ended,
}

/// A certificate is near its end. It is told once at the monitor's `expiry_days`, and again with
/// 7, 3 and 1 left.
#[derive(Debug, Clone, PartialEq)]
pub struct Expiry {
    pub monitor_id: MonitorId,
    pub certificate: Arc<Certificate>,
}

/// Belfry's own trouble, or a probe's, began or ended. Each is told once, however many monitors it affects.
#[derive(Debug, Clone, PartialEq)]
pub struct TroubleChange {
    pub trouble: Trouble,
    /// The name of the probe that has it, unless the server does.
    pub probe: Option<String>,
    pub ongoing: bool,
    pub since: Time,
    pub message: String,
}

word_enum! {
    pub enum Trouble {
        Resolver = "resolver",
        Link = "link",
        MassFailure = "mass_failure",
        Sockets = "sockets",
        Overloaded = "overloaded",
        NotPermitted = "not_permitted",
        Fault = "fault",
        /// Only a probe can be.
        Silent = "silent",
    }
}

impl Trouble {
    pub fn title(self, probe: Option<&str>) -> String {
        let who = probe.map_or("Belfry".to_owned(), |name| format!("Probe {name}"));
        match self {
            Self::Resolver => format!("{who}'s DNS resolver does not answer"),
            Self::Link => format!("{who} has no network"),
            Self::MassFailure => format!("{who} cannot connect to any public target"),
            Self::Sockets => format!("{who} is short of sockets"),
            Self::Overloaded => format!("{who} is short of CPU"),
            Self::NotPermitted => format!("{who} is not permitted to run some checks"),
            Self::Fault => format!("{who} could not run some checks"),
            Self::Silent => format!("{who} is silent"),
        }
    }

    /// What it means for the monitors, and what to do.
    pub fn advice(self, probe: Option<&str>) -> &'static str {
        match self {
            Self::Silent => {
                "Its monitors are judged by their other locations, and are unknown if they have \
                 none. Look at the probe's machine, and at its way to the server."
            }
            _ if probe.is_some() => {
                "What it cannot check is judged by other locations, if there are any. Look at the \
                 probe's machine and its network."
            }
            Self::Resolver | Self::Link => {
                "Monitors that it cannot check are unknown, and nothing is published about them. \
                 Look at the network of the machine that Belfry runs on."
            }
            Self::MassFailure => {
                "Targets on unrelated networks stopped connecting at once, so Belfry's own link \
                 may be at fault. Their incidents are held as drafts."
            }
            Self::Sockets => {
                "Checks start late or not at all. Raise the hard limit on open files, or shorten \
                 the timeouts of monitors that hang."
            }
            Self::Overloaded => {
                "Checks start late, and those that cannot be timed fairly are unknown. Give \
                 Belfry more CPU, or lengthen intervals."
            }
            Self::NotPermitted | Self::Fault => {
                "Those monitors are unknown, and each one's message says why."
            }
        }
    }
}

impl From<Blindness> for Trouble {
    fn from(blindness: Blindness) -> Self {
        match blindness {
            Blindness::Resolver => Self::Resolver,
            Blindness::Link => Self::Link,
            Blindness::Sockets => Self::Sockets,
            Blindness::Overloaded => Self::Overloaded,
            Blindness::NotPermitted => Self::NotPermitted,
            Blindness::Fault => Self::Fault,
        }
    }
}
