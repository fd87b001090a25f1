//! What a monitor looks like when it is well, kept in constant space.

use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Aspect, Difference};
use crate::check::{Certificate, Expiring, Seen, Timing};
use crate::{Check, Time};

/// The average follows about this many checks.
const AVERAGED: u8 = 30;
/// One name often has several addresses in turn, and none of them is then a change.
const ADDRESSES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The latest met, by a good check or not.
    pub certificate: Option<Arc<Certificate>>,
    last_good: Seen,
    last_good_at: Option<Time>,
    other_addresses: Vec<IpAddr>,
    usual: [f32; 5],
    averaged: u8,
}

impl Memory {
    /// Says whether it learnt something that readers are shown.
    pub fn learn(&mut self, check: &Check, is_good: bool) -> bool {
        let is_new = (is_good || check.seen.certificate.is_some())
            && check.seen.certificate != self.certificate;
        if is_new {
            self.certificate.clone_from(&check.seen.certificate);
        }
        if is_good {
            self.learn_good(check);
        }
        is_new
    }

    fn learn_good(&mut self, check: &Check) {
        if self.last_good != check.seen {
            let previous = self.last_good.address.filter(|it| !self.other_addresses.contains(it));
            if let Some(previous) = previous.filter(|it| Some(*it) != check.seen.address) {
                self.other_addresses.insert(0, previous);
                self.other_addresses.truncate(ADDRESSES);
            }
            self.last_good = check.seen.clone();
        }
        self.last_good_at = Some(check.at);
        self.averaged = AVERAGED.min(self.averaged + 1);
        for (usual, took) in self.usual.iter_mut().zip(check.timing.phases()) {
            *usual += (took as f32 - *usual) / f32::from(self.averaged);
        }
    }

    pub fn last_good_address(&self) -> Option<IpAddr> {
        self.last_good.address
    }

    pub(super) fn last_good_at(&self) -> Option<Time> {
        self.last_good_at
    }

    pub(super) fn usual_timing(&self) -> Option<Timing> {
        (self.averaged > 0).then(|| self.usual.map(|millis| millis.round() as u32).into())
    }

    /// What `check` never got far enough to see has not changed.
    pub(super) fn differences(&self, check: &Check) -> Vec<Difference> {
        let (before, after) = (&self.last_good, &check.seen);
        let address = |seen: &Seen| seen.address.map(|it| it.to_string());
        let certificate = |seen: &Seen| {
            let it = seen.certificate.as_ref().filter(|it| it.kind == Expiring::Certificate)?;
            Some(format!("{} from {}, valid until {}", it.subject, it.issuer, it.expires_at))
        };
        let redirect = |seen: &Seen| seen.redirect.as_deref().map(str::to_owned);
        let server = |seen: &Seen| seen.server.as_deref().map(str::to_owned);
        let answered = check.status_code.is_some();
        let is_new_address = after.address.is_some_and(|it| !self.other_addresses.contains(&it));
        let aspects = [
            (Aspect::Address, is_new_address, [before, after].map(address)),
            (Aspect::Certificate, after.certificate.is_some(), [before, after].map(certificate)),
            (Aspect::Redirect, answered || after.redirect.is_some(), [before, after].map(redirect)),
            (Aspect::Server, answered, [before, after].map(server)),
        ];
        aspects
            .into_iter()
            .filter(|(_, was_seen, _)| *was_seen && self.last_good_at.is_some())
            .map(|(what, _, [before, after])| Difference { what, before, after })
            .filter(|difference| difference.before != difference.after)
            .collect()
    }
}
