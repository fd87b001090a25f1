//! A write, from before it is sent until the platform is known to have it.
//!
//! Platforms have no idempotency keys, so a write whose outcome is unknown is looked for on the
//! page, and nothing else is written until it is found or can no longer arrive.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{IncidentId, RunId};
use belfry_domain::time::MINUTE;
use serde::{Deserialize, Serialize};

use super::{Ledger, Mark, Own};
use crate::plan::Action;
use crate::platform::{Page, Publication};

/// How long a write that did not arrive is remembered: to know it if it turns up after all, and so
/// that another try need not pay for the same words again.
const LOST_KEPT: Duration = MINUTE.saturating_mul(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub action: Action,
    pub run: RunId,
    pub title: String,
    pub message: String,
    /// Until when it may still arrive. `None` once it is given up.
    pub in_flight_until: Option<Time>,
    updates_seen: usize,
    /// An incident that it opens comes after this one.
    newest_seen: Option<IncidentId>,
}

/// What became of a write.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Settled {
    Published(RunId, IncidentId),
    Lost(RunId),
}

impl Intent {
    pub fn new(action: Action, run: RunId, title: String, message: String, page: &Page) -> Self {
        let incident = action.incident.and_then(|id| page.incident(id));
        Self {
            updates_seen: incident.map_or(0, |incident| incident.updates.len()),
            newest_seen: page.incidents.iter().map(|incident| incident.id).max(),
            in_flight_until: None,
            action,
            run,
            title,
            message,
        }
    }

    pub fn publication(&self, page: &Page) -> Publication {
        Publication {
            page: page.id,
            incident: self.action.incident,
            updates_seen: self.updates_seen,
            title: self.title.clone(),
            stage: self.action.account.stage,
            message: self.message.clone(),
            impacts: self.action.impacts.clone(),
        }
    }

    fn find_on(&self, page: &Page) -> Option<IncidentId> {
        let is_target = |id| match self.action.incident {
            Some(target) => id == target,
            None => Some(id) > self.newest_seen,
        };
        let found = page.incidents.iter().filter(|it| is_target(it.id)).find(|incident| {
            let mut newer = incident.updates.iter().skip(self.updates_seen);
            newer.any(|update| update.message.trim() == self.message.trim())
        });
        found.map(|incident| incident.id)
    }
}

impl Ledger {
    /// Looks for the last write on `page`, which was read no earlier than `looked_at`.
    pub(crate) fn settle(&mut self, page: &Page, looked_at: Time) -> Option<Settled> {
        let intent = self.intent.as_mut()?;
        let run = intent.run;
        if let Some(incident) = intent.find_on(page) {
            self.confirm(incident);
            return Some(Settled::Published(run, incident));
        }
        let given_up = intent.in_flight_until.take_if(|until| *until <= looked_at);
        self.intent.take_if(|it| {
            it.in_flight_until.is_none() && looked_at.since(it.action.facts.now) > LOST_KEPT
        });
        given_up.map(|_| Settled::Lost(run))
    }

    pub(crate) fn has_write_in_flight(&self) -> bool {
        self.intent.as_ref().is_some_and(|intent| intent.in_flight_until.is_some())
    }

    /// Notes that the intent is now on the page, in `incident`.
    pub(crate) fn confirm(&mut self, incident: IncidentId) {
        let Some(Intent { action, title, message, updates_seen, .. }) = self.intent.take() else {
            return;
        };
        let before = self.own.remove(&incident);
        let mut own = Own {
            mark: Mark {
                title,
                stage: action.account.stage,
                components: action.impacts.into_keys().collect(),
                updates: updates_seen + 1,
                last_message: message.trim().into(),
            },
            account: action.account,
            approved: false,
            next_title: None,
        };
        if let Some(mut before) = before {
            let title = std::mem::replace(&mut own.mark.title, before.mark.title);
            let is_new_title = action.retitles && title != own.mark.title;
            own.next_title = is_new_title.then_some(title).or(before.next_title);
            own.approved = before.approved;
            own.mark.components.extend(before.mark.components);
            before.account.entries.append(&mut own.account.entries);
            own.account.entries = before.account.entries;
        }
        self.own.insert(incident, own);
    }
}
