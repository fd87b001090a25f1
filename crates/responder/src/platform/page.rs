//! A status page as a platform shows it at one moment.

use std::collections::BTreeMap;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::incident::{Impact, Language, Stage};

use crate::writer;

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub id: PageId,
    pub title: String,
    pub language: Language,
    pub mode: Mode,
    /// In the order shown.
    pub components: Vec<Component>,
    pub incidents: Vec<Incident>,
}

impl Page {
    pub fn monitors(&self) -> Vec<MonitorId> {
        self.components.iter().filter_map(|component| component.monitor).collect()
    }

    pub fn incident(&self, id: IncidentId) -> Option<&Incident> {
        self.incidents.iter().find(|incident| incident.id == id)
    }

    /// The components that `incident` lists, each with the impact that it states, if any.
    pub(crate) fn listed_in<'a>(
        &'a self,
        incident: &'a Incident,
    ) -> impl Iterator<Item = (&'a Component, Option<Impact>)> {
        self.components.iter().filter_map(|it| Some((it, *incident.components.get(&it.id)?)))
    }
}

/// What the responder may do on a page now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Off,
    /// Only drafts, even for an approved incident, since the signals themselves are in doubt.
    Hold,
    /// Drafts, but an incident goes on by itself once a draft of it is approved.
    Draft,
    Publish,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Component {
    pub id: ComponentId,
    pub name: String,
    pub monitor: Option<MonitorId>,
    /// The end of the maintenance that covers it now.
    pub maintenance_until: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    pub id: IncidentId,
    pub title: String,
    pub stage: Stage,
    /// Each with its latest impact, if one was ever stated.
    pub components: BTreeMap<ComponentId, Option<Impact>>,
    /// In the order written.
    pub updates: Vec<Update>,
}

impl Incident {
    pub fn is_open(&self) -> bool {
        self.stage != Stage::Resolved
    }

    pub(crate) fn last_message(&self) -> &str {
        self.updates.last().map_or("", |update| update.message.trim())
    }

    pub(crate) fn last_written_at(&self) -> Time {
        self.updates.last().map_or(Time::EPOCH, |update| update.written_at)
    }

    /// Whether its latest word is the responder's, as far as the page alone can tell.
    pub(crate) fn looks_automatic(&self) -> bool {
        let last = self.updates.last();
        last.is_some_and(|last| last.stage == self.stage && writer::is_signed(&last.message))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Update {
    pub stage: Stage,
    pub message: String,
    pub written_at: Time,
}
