//! What the responder remembers of one page: its incidents, what it last wrote in them, and what
//! people have told it to leave alone. Every method here is pure.

mod account;
mod drafts;
mod intent;
mod people;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::Standing;
use belfry_domain::time::MINUTE;
use serde::{Deserialize, Serialize};

pub(crate) use self::account::{Account, Entry, Phase};
pub(crate) use self::drafts::Waiting;
pub use self::drafts::{Approval, StaleDraft};
pub(crate) use self::intent::{Intent, Settled};
pub use self::people::CannotAdopt;
use crate::notice::Notice;
use crate::plan::Gist;
use crate::platform::{Incident, Interest, Page};

/// A component that fails again this soon after a resolution reopens that incident.
pub(crate) const REOPEN_WITHIN: Duration = MINUTE.saturating_mul(30);
/// When the operator cannot be reached, only the latest notices are kept.
const UNTOLD_KEPT: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The responder's incidents that are open, or may still reopen.
    pub(crate) own: BTreeMap<IncidentId, Own>,
    /// What a dry run would have said so far.
    pub(crate) rehearsed: Option<Account>,
    /// The last write, until the platform is known to have it.
    pub(crate) intent: Option<Intent>,
    pub(crate) drafts: Vec<Waiting>,
    pub(crate) untold: Vec<Notice>,
    /// People's open incidents as last seen, with the impacts that they state.
    watched: BTreeMap<IncidentId, BTreeMap<ComponentId, Option<Impact>>>,
    /// The latest change of a monitor that had arrived when the page was last seen.
    heard_until: Time,
    /// Incidents that people took over, and whether the operator knows that they have recovered.
    ceded: BTreeMap<IncidentId, bool>,
    /// Components on which a person had the last word, and when.
    silenced: BTreeMap<ComponentId, Time>,
    /// Components whose draft was discarded, and for which outage.
    discarded: BTreeMap<ComponentId, Time>,
    /// A discarded update of the responder's own incident.
    declined: Option<Gist>,
    /// Unobserved components of which the operator has been told.
    held: BTreeSet<ComponentId>,
}

/// One of the responder's incidents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Own {
    pub account: Account,
    /// A person has allowed its updates on a page that otherwise only drafts.
    pub approved: bool,
    /// A title that is still to be set, since that is a write of its own.
    pub next_title: Option<String>,
    mark: Mark,
}

/// How an incident looked when the responder left it. Any difference is a person's doing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Mark {
    title: String,
    stage: Stage,
    components: BTreeSet<ComponentId>,
    updates: usize,
    last_message: String,
}

impl Mark {
    fn of(incident: &Incident) -> Self {
        Self {
            title: incident.title.clone(),
            stage: incident.stage,
            components: incident.components.keys().copied().collect(),
            updates: incident.updates.len(),
            last_message: incident.last_message().into(),
        }
    }

    /// A component that has left the page has left its incidents too, by nobody's choice.
    fn fits(&self, incident: &Incident, page: &Page) -> bool {
        let is_as_left = |id| self.components.contains(id) == incident.components.contains_key(id);
        incident.is_automatic != Some(false)
            && self.title.trim() == incident.title.trim()
            && self.stage == incident.stage
            && self.updates == incident.updates.len()
            && self.last_message == incident.last_message()
            && page.components.iter().all(|component| is_as_left(&component.id))
    }
}

impl Own {
    pub(crate) fn retitled(&mut self) {
        if let Some(title) = self.next_title.take() {
            self.mark.title = title;
        }
    }
}

impl Ledger {
    /// The incidents that must be read for [`Self::observe`] to tell what became of them.
    pub fn interest(&self, now: Time) -> Interest {
        let since = self.intent.as_ref().map_or(now, |intent| intent.action.facts.now);
        Interest {
            incidents: self.own.keys().chain(self.watched.keys()).copied().collect(),
            changed_since: since - REOPEN_WITHIN,
        }
    }

    pub(crate) fn open_incident(&self) -> Option<(IncidentId, &Own)> {
        self.own.iter().map(|(id, own)| (*id, own)).find(|(_, own)| own.account.is_open())
    }

    /// The open incidents on `page` that are not the responder's.
    pub(crate) fn others<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = &'a Incident> {
        page.incidents.iter().filter(|it| it.is_open() && !self.own.contains_key(&it.id))
    }

    /// Whether a person has decided that this failure is not for the responder to report.
    pub(crate) fn is_left_alone(&self, component: ComponentId, standing: &Standing) -> bool {
        self.silenced.get(&component).is_some_and(|at| standing.changed_at <= *at)
            || self.discarded.get(&component).is_some_and(|outage| standing.outage == Some(*outage))
    }

    /// Notes which components are unobserved now, for the operator to be told of each once.
    pub(crate) fn hold(&mut self, held: &BTreeMap<ComponentId, String>) {
        let newly = held.iter().filter(|(id, _)| !self.held.contains(id));
        let components: Vec<_> = newly.map(|(_, name)| name.clone()).collect();
        if let Some((incident, _)) = self.open_incident().filter(|_| !components.is_empty()) {
            self.tell(Notice::Held { incident, components });
        }
        self.held = held.keys().copied().collect();
    }

    pub(crate) fn tell(&mut self, notice: Notice) {
        self.untold.push(notice);
        self.untold.drain(..self.untold.len().saturating_sub(UNTOLD_KEPT));
    }
}
