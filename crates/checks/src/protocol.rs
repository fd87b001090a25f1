//! What a monitor type makes of its settings, once, so that each check has only to run.

use belfry_net::{Endpoint, Failure, Host};
use futures_util::future::BoxFuture;

use crate::PushSchedule;
use crate::probe::Probe;

pub(crate) enum Prepared {
    Polled(Box<dyn Protocol>),
    Push(Box<PushSchedule>),
    Group,
    External,
}

impl Prepared {
    pub fn polled(protocol: impl Protocol) -> Self {
        Self::Polled(Box::new(protocol))
    }
}

pub(crate) type Checking<'a> = BoxFuture<'a, Result<(), Failure>>;

pub(crate) trait Protocol: Send + Sync + 'static {
    fn host(&self) -> &Host;

    /// One check. The checker ends it at the deadline, and scrubs and bounds all its text.
    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a>;

    /// Each party that may be sent one of the monitor's secrets.
    fn recipients(&self) -> Vec<Recipient> {
        Vec::new()
    }

    /// Corrects the list of text to scrub, which starts as the secrets in the settings.
    fn refine_secrets(&self, _secrets: &mut Vec<String>) {}
}

pub(crate) struct Recipient {
    pub role: &'static str,
    pub endpoint: Endpoint,
    /// Whatever else decides who is at the other end, such as a virtual host or an authority.
    pub identity: Vec<Option<String>>,
    pub protection: Protection,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Protection {
    Plain,
    Encrypted,
    Verified,
}

impl Recipient {
    /// Whether this is the same party as `old`, reached no less safely.
    pub fn succeeds(&self, old: &Self) -> bool {
        (self.role, &self.endpoint, &self.identity) == (old.role, &old.endpoint, &old.identity)
            && self.protection >= old.protection
    }
}
