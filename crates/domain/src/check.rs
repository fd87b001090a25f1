//! One run of a monitor. Its text is scrubbed of the monitor's secrets when it is made.

use std::net::IpAddr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cause, Time, word_enum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// When it started.
    pub at: Time,
    pub outcome: Outcome,
    /// One line for an operator. Empty when there is nothing to add to the outcome and status code.
    pub message: String,
    pub status_code: Option<u16>,
    pub timing: Timing,
    pub seen: Seen,
    /// Kept for failures only.
    pub detail: Option<Box<Detail>>,
}

impl Check {
    pub fn new(at: Time, outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            at,
            outcome,
            message: message.into(),
            status_code: None,
            timing: Timing::default(),
            seen: Seen::default(),
            detail: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed(Cause),
    /// Belfry could not look, which says nothing about the target.
    Blind(Blindness),
}

impl Outcome {
    pub fn cause(self) -> Option<Cause> {
        match self {
            Self::Failed(cause) => Some(cause),
            Self::Passed | Self::Blind(_) => None,
        }
    }
}

word_enum! {
    /// What kept Belfry from looking.
    pub enum Blindness {
        /// Its own resolver answers nothing.
        Resolver = "resolver",
        /// It has no route out.
        Link = "link",
        /// It ran out of sockets, ports or memory.
        Sockets = "sockets",
        /// It was too busy to time the check fairly.
        Overloaded = "overloaded",
        /// The address policy or the system does not allow this check.
        NotPermitted = "not_permitted",
        /// The check itself broke.
        Fault = "fault",
    }
}

word_enum! {
    pub enum Phase {
        Dns = "dns",
        Connect = "connect",
        Tls = "tls",
        Ttfb = "ttfb",
        Transfer = "transfer",
    }
}

/// Whole milliseconds spent in each phase, summed over redirects. A phase that failed holds the
/// time spent in it, so the phases add up to the response time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub dns: u32,
    pub connect: u32,
    pub tls: u32,
    pub ttfb: u32,
    pub transfer: u32,
}

impl Timing {
    /// In the order of [`Phase`].
    pub fn phases(self) -> [u32; 5] {
        [self.dns, self.connect, self.tls, self.ttfb, self.transfer]
    }

    pub fn total(self) -> u32 {
        self.phases().into_iter().fold(0, u32::saturating_add)
    }
}

impl From<[u32; 5]> for Timing {
    fn from([dns, connect, tls, ttfb, transfer]: [u32; 5]) -> Self {
        Self { dns, connect, tls, ttfb, transfer }
    }
}

/// What the target looked like. A diagnosis compares it with the last good check's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    /// The address that answered, or else the last one tried.
    pub address: Option<IpAddr>,
    /// Of all those met on the way, trusted or not, the one that expires first.
    pub certificate: Option<Arc<Certificate>>,
    /// Where redirects led, masked.
    pub redirect: Option<Box<str>>,
    /// The `Server` header.
    pub server: Option<Box<str>>,
}

word_enum! {
    pub enum Expiring {
        Certificate = "certificate",
        Domain = "domain",
    }
}

/// A certificate, or a domain's registration, whose issuer is its registrar.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Certificate {
    pub kind: Expiring,
    pub subject: String,
    pub issuer: String,
    pub expires_at: Time,
    /// SHA-256, in hex. Empty for a domain, and for what a browser saw.
    pub fingerprint: String,
}

/// What a failed check saw, bounded and masked.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    /// The phase that broke; none when the exchange finished and the answer was wrong.
    pub phase: Option<Phase>,
    pub headers: Vec<Header>,
    /// The start of the reply.
    pub body: Option<String>,
    pub verdicts: Vec<Verdict>,
    /// What a real browser showed: a JPEG, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    pub name: String,
    pub value: String,
}

/// How one assertion fared.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub assertion: String,
    pub passed: bool,
    /// What was found instead.
    pub found: Option<String>,
}
