//! A status page as a platform shows it at one moment.

use std::collections::BTreeMap;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::incident::{Impact, Language, ResponderMode, Stage};

use crate::writer;

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub id: PageId,
    pub title: String,
    pub language: Language,
    pub mode: ResponderMode,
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
    /// Whether it is the responder's, on a platform that records who writes.
    pub is_automatic: Option<bool>,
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

    /// Whether it is the responder's, as far as the page alone can tell.
    pub(crate) fn looks_automatic(&self) -> bool {
        let last = self.updates.last();
        let is_signed =
            |last: &Update| last.stage == self.stage && writer::is_signed(&last.message);
        self.is_automatic.unwrap_or_else(|| last.is_some_and(is_signed))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Update {
    pub stage: Stage,
    pub message: String,
    pub written_at: Time,
}
