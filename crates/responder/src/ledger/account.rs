//! What the responder has told the public in one incident.

use std::collections::BTreeMap;

use belfry_domain::Time;
use belfry_domain::id::ComponentId;
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::Symptom;
use serde::{Deserialize, Serialize};

use crate::facts::Scope;
use crate::platform::{Incident, Page};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Account {
    pub stage: Stage,
    /// Every component that has been part of it.
    pub entries: BTreeMap<ComponentId, Entry>,
    /// The first failure, if that time may be quoted.
    pub started: Option<Time>,
    pub written_at: Time,
    /// Updates in a row that had nothing new to say.
    pub reminders: u32,
    /// How often it has failed again after a recovery was announced.
    pub relapses: u32,
    /// It is a person's, who has not said how badly some component fails.
    pub is_vague: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub phase: Phase,
    pub impact: Impact,
    pub symptom: Symptom,
    pub scope: Scope,
    /// The start of this symptom, if that time may be quoted.
    pub since: Option<Time>,
    /// When the signal behind it was received.
    pub heard_at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Failing,
    /// The monitor has recovered, but some location still fails.
    Lingering,
    Recovered,
}

impl Account {
    /// As much as the page itself shows, for an incident that the ledger has no record of.
    pub fn read_from(incident: &Incident, page: &Page) -> Self {
        let monitored = page.listed_in(incident).filter(|(it, _)| it.monitor.is_some());
        let entries = monitored.map(|(component, stated)| {
            let impact = match stated {
                _ if !incident.is_open() => Impact::Operational,
                stated => stated.unwrap_or(Impact::DegradedPerformance),
            };
            (component.id, Entry::bare(&component.name, impact))
        });
        let mut earlier = incident.updates.iter().rev().skip(1);
        Self {
            stage: incident.stage,
            entries: entries.collect(),
            started: None,
            written_at: incident.last_written_at(),
            reminders: 0,
            relapses: earlier.any(|update| update.stage == Stage::Resolved).into(),
            is_vague: page
                .listed_in(incident)
                .any(|(it, stated)| it.monitor.is_some() && stated.is_none()),
        }
    }

    pub fn is_open(&self) -> bool {
        self.stage != Stage::Resolved
    }

    /// The component's entry, unless it was last said to have recovered.
    pub fn unrecovered(&self, component: ComponentId) -> Option<&Entry> {
        self.entries.get(&component).filter(|entry| entry.phase != Phase::Recovered)
    }
}

impl Entry {
    /// An entry of which only the impact is known.
    pub fn bare(name: &str, impact: Impact) -> Self {
        Self {
            name: name.into(),
            phase: if impact == Impact::Operational { Phase::Recovered } else { Phase::Failing },
            impact,
            symptom: Symptom::default(),
            scope: Scope::default(),
            since: None,
            heard_at: Time::EPOCH,
        }
    }
}
