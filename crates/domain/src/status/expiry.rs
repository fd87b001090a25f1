//! Warning of a certificate's end, a few times as it nears and never twice for the same stage.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Context, Decisions, EventKind, Expiry, State};
use crate::Time;
use crate::check::{Certificate, Expiring};
use crate::time::DAY;

const LATER_STAGES: [u32; 3] = [7, 3, 1];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Warned {
    /// The latest warned of. Servers behind one name may take turns showing older ones.
    expires_at: Time,
    stage: u32,
}

/// Whole days; negative once it has expired.
pub fn days_left(certificate: &Certificate, now: Time) -> i64 {
    (certificate.expires_at.millis() - now.millis()).div_euclid(DAY.as_millis() as i64)
}

impl State {
    /// Says whether it warned, and so must be stored.
    pub fn see_certificate(
        &mut self,
        certificate: &Arc<Certificate>,
        Context { monitor_id, rules, now }: Context,
        decisions: &mut Decisions,
    ) -> bool {
        let expires_at = certificate.expires_at;
        let stages = LATER_STAGES.into_iter().filter(|days| *days < rules.expiry_days);
        let reached =
            stages.chain([rules.expiry_days]).filter(|days| expires_at <= now + DAY * *days);
        let Some(stage) = reached.min().filter(|_| rules.expiry_notify) else { return false };
        if self
            .warned
            .is_some_and(|warned| expires_at <= warned.expires_at && stage >= warned.stage)
        {
            return false;
        }
        let latest = self.warned.map_or(expires_at, |warned| warned.expires_at.max(expires_at));
        self.warned = Some(Warned { expires_at: latest, stage });

        let verb = if expires_at <= now { "expired" } else { "expires" };
        let (kind, what) = match certificate.kind {
            Expiring::Certificate => (EventKind::CertExpiring, "certificate for"),
            Expiring::Domain => (EventKind::DomainExpiring, "domain"),
        };
        let text = format!("The {what} {} {verb} at {expires_at}", certificate.subject);
        decisions.instant(monitor_id, kind, now, &text);
        decisions.news.expiries.push(Expiry { monitor_id, certificate: certificate.clone() });
        true
    }
}
