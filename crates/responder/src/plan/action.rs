//! From what is true of each component to the one write that says it.

use std::collections::BTreeMap;

use belfry_domain::id::{ComponentId, IncidentId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::{Condition, Symptom};
use belfry_domain::time::DAY;
use belfry_domain::{Cause, Time};
use serde::{Deserialize, Serialize};

use super::{Entries, Situation};
use crate::facts::{PublicFacts, Step, Trouble};
use crate::ledger::{Account, Entry, Phase};
use crate::platform::{Finding, Findings};

/// One entry on an incident's timeline, complete but for its words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Action {
    /// `None` opens an incident, or continues a rehearsal.
    pub incident: Option<IncidentId>,
    pub impacts: BTreeMap<ComponentId, Impact>,
    /// Whether an existing incident takes the title of these words.
    pub retitles: bool,
    pub facts: PublicFacts,
    /// What will have been said once it is published.
    pub account: Account,
    pub gist: Gist,
}

/// What an action says, less the figures that drift. Words for one gist are good for another
/// action with the same.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gist {
    pub incident: Option<IncidentId>,
    step: Step,
    stage: Stage,
    /// Words give times of day without a date until the day is over.
    day: Time,
    components: Entries,
    unobserved: Vec<String>,
}

impl Gist {
    pub fn names(&self, component: ComponentId) -> bool {
        self.components.contains_key(&component)
    }
}

impl Action {
    /// The same as an update of a person's incident, whose stage and title stay theirs.
    pub(super) fn offered_at(mut self, stage: Stage) -> Self {
        (self.account.stage, self.gist.stage, self.retitles) = (stage, stage, false);
        self
    }
}

/// The components of one incident as they are now.
pub(super) struct Picture<'a> {
    /// Those that can be spoken of.
    pub entries: Entries,
    /// Those that were failing, and cannot be observed.
    pub held: BTreeMap<ComponentId, String>,
    /// Some component is held, or fails and is for a person to speak of.
    pub is_incomplete: bool,
    /// When the last of their monitors changed.
    pub last_change: Option<Time>,
    /// When the last of them recovered, if every such time may be quoted.
    recovered_at: Option<Time>,
    situation: Situation<'a>,
    findings: &'a Findings,
}

impl<'a> Picture<'a> {
    /// Adds to the `failing` components what has become of the others that were `said`.
    pub fn draw(
        failing: Entries,
        said: Option<&Account>,
        theirs: &BTreeMap<IncidentId, Entries>,
        situation: &Situation<'a>,
        findings: &'a Findings,
    ) -> Self {
        let shown: BTreeMap<_, _> =
            situation.page.components.iter().map(|it| (it.id, it)).collect();
        let mut picture = Self {
            entries: failing,
            held: BTreeMap::new(),
            is_incomplete: false,
            last_change: None,
            recovered_at: Some(Time::EPOCH),
            situation: *situation,
            findings,
        };
        for (id, said) in said.iter().flat_map(|account| &account.entries) {
            if picture.entries.contains_key(id) {
                continue;
            }
            let seen = shown.get(id).and_then(|it| Some((*it, situation.standing(it)?)));
            let is_failing = seen.is_some_and(|(_, it)| it.condition().is_failing());
            let entry = match seen.filter(|(_, it)| it.condition() == Condition::Well) {
                Some((component, standing)) => {
                    // A location's recovery is seen only when the evidence is next read.
                    let is_late = said.phase == Phase::Lingering;
                    let at = if is_late { Some(situation.now) } else { standing.since };
                    picture.recovered_at = picture.recovered_at.zip(at).map(|(a, b)| a.max(b));
                    picture.last_change = picture.last_change.max(Some(standing.changed_at));
                    Entry::recovering(component, findings.get(&standing.signal.monitor), said)
                }
                None if said.phase == Phase::Recovered && !is_failing => said.clone(),
                None => {
                    picture.is_incomplete = true;
                    let is_theirs = theirs.values().any(|entries| entries.contains_key(id));
                    if said.phase != Phase::Recovered && !is_theirs {
                        picture.held.insert(*id, said.name.clone());
                    }
                    continue;
                }
            };
            picture.entries.insert(*id, entry);
        }
        picture
    }

    pub fn has(&self, phase: Phase) -> bool {
        self.entries.values().any(|entry| entry.phase == phase)
    }

    pub fn action(
        &self,
        step: Step,
        incident: Option<IncidentId>,
        said: Option<&Account>,
        sampled: bool,
    ) -> Action {
        let account = self.account(step, said);
        let facts = self.facts(step, account.started, sampled);
        let shown = self.situation.page.components.iter();
        let impacts = shown.filter_map(|it| Some((it.id, self.entries.get(&it.id)?.impact)));
        let components = self.entries.iter().map(|(id, entry)| {
            let symptom = Symptom { latency_ms: None, ..entry.symptom };
            (*id, Entry { symptom, heard_at: Time::EPOCH, ..entry.clone() })
        });
        let gist = Gist {
            incident,
            step,
            stage: account.stage,
            day: facts.now.floor(DAY),
            components: components.collect(),
            unobserved: facts.unobserved.clone(),
        };
        // A title goes on naming what has recovered, since it stays in the page's history.
        let retitles = match step {
            Step::Worsened | Step::Reopened => true,
            Step::Changed => facts.recovered.is_empty() && !self.is_incomplete,
            _ => false,
        };
        Action { incident, impacts: impacts.collect(), retitles, facts, account, gist }
    }

    fn account(&self, step: Step, said: Option<&Account>) -> Account {
        let stage = match (step, said.map(|said| said.stage)) {
            (Step::Resolved, _) => Stage::Resolved,
            (Step::Monitoring, _) => Stage::Monitoring,
            (_, Some(Stage::Identified)) => Stage::Identified,
            (Step::Changed, Some(stage)) if !self.has(Phase::Failing) => stage,
            _ => Stage::Investigating,
        };
        let written_at = self.situation.now;
        let mut entries = self.entries.clone();
        let failing = entries.values().filter(|entry| entry.phase == Phase::Failing);
        // `None` sorts first, so one unknown start makes the incident's unknown.
        let started = failing.map(|entry| entry.since).min().flatten();
        let Some(said) = said else {
            let (reminders, relapses, is_vague) = <_>::default();
            return Account { stage, entries, started, written_at, reminders, relapses, is_vague };
        };
        for (id, entry) in &said.entries {
            entries.entry(*id).or_insert_with(|| entry.clone());
        }
        let is_reminder =
            step == Step::Ongoing || (stage, said.stage) == (Stage::Monitoring, stage);
        Account {
            stage,
            entries,
            // The time in which all was well is no part of how long it has lasted.
            started: if step == Step::Reopened { started } else { said.started },
            written_at,
            reminders: if is_reminder { said.reminders + 1 } else { 0 },
            relapses: said.relapses + u32::from(step == Step::Reopened),
            is_vague: false,
        }
    }

    fn facts(&self, step: Step, started: Option<Time>, sampled: bool) -> PublicFacts {
        let Situation { page, now, .. } = self.situation;
        let until = match self.has(Phase::Failing) || self.has(Phase::Lingering) {
            true => Some(now),
            false => self.recovered_at.filter(|_| !self.is_incomplete),
        };
        let mut facts = PublicFacts {
            language: page.language,
            unobserved: self.held.values().cloned().collect(),
            sampled,
            duration: started
                .zip(until)
                .filter(|(from, to)| from <= to)
                .map(|(from, to)| to.since(from)),
            ..PublicFacts::new(step, now)
        };
        for component in &page.components {
            let Some(entry) = self.entries.get(&component.id) else { continue };
            if entry.phase == Phase::Recovered {
                facts.recovered.push(entry.name.clone());
                continue;
            }
            let finding = component.monitor.and_then(|monitor| self.findings.get(&monitor));
            let degraded = entry.impact == Impact::DegradedPerformance;
            // Where some place gets no answer at all, slowness is not the whole truth.
            let is_worse_somewhere = degraded
                && entry.symptom.cause == Some(Cause::Slow)
                && finding.and_then(Finding::worst) == Some(Condition::Down);
            facts.failing.push(Trouble {
                name: entry.name.clone(),
                degraded,
                cause: entry.symptom.cause.filter(|_| !is_worse_somewhere),
                http_status: entry.symptom.http_status,
                since: entry.since,
                scope: entry.scope.clone(),
                latency_ms: entry.symptom.latency_ms,
                typical_latency_ms: finding.and_then(|finding| finding.typical_latency_ms),
            });
        }
        facts
    }
}
