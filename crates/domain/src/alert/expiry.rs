//! Warning of a certificate's end: once at the monitor's threshold, then as it draws near.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::check::Certificate;
use crate::monitor::Rules;
use crate::time::DAY;

const LATER_WARNINGS: [u32; 3] = [7, 3, 1];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Expiry {
    pub certificate: Option<Seen>,
    /// It counts until its certificate expires, so servers that take turns with two certificates
    /// do not warn at every turn.
    warned: Option<Warning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seen {
    pub subject: String,
    pub expires_at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Warning {
    days: u32,
    expires_at: Time,
}

impl Expiry {
    pub fn see(&mut self, certificate: &Certificate) {
        let Certificate { subject, expires_at, .. } = certificate;
        self.certificate = Some(Seen { subject: subject.clone(), expires_at: *expires_at });
    }

    /// When the next warning is due, which may be in the past.
    pub fn due_at(&self, rules: &Rules, now: Time) -> Option<Time> {
        let expires_at = self.certificate.as_ref()?.expires_at;
        let due = |days| expires_at - DAY * days;
        let is_news = |&days: &u32| {
            self.warned.is_none_or(|last| days < last.days || last.expires_at <= due(days).max(now))
        };
        let days = steps(rules).find(is_news)?;
        (rules.expiry_notify && now < expires_at).then(|| due(days))
    }

    pub fn note_warning(&mut self, rules: &Rules, now: Time) {
        self.warned = self.certificate.as_ref().and_then(|&Seen { expires_at, .. }| {
            let days = steps(rules).filter(|&days| now >= expires_at - DAY * days).last()?;
            Some(Warning { days, expires_at })
        });
    }
}

/// Days before expiry, falling.
fn steps(rules: &Rules) -> impl Iterator<Item = u32> {
    let first = rules.expiry_days;
    [first].into_iter().chain(LATER_WARNINGS.into_iter().filter(move |&days| days < first))
}
