//! Whose each incident is. The responder writes only in incidents that are just as it left them,
//! or that were handed to it.

use std::collections::{BTreeMap, BTreeSet};

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId};
use belfry_domain::incident::Impact;
use belfry_domain::signal::Condition;

use super::{Account, Ledger, Mark, Own, REOPEN_WITHIN};
use crate::notice::Notice;
use crate::plan::{Situation, covers, least_impact};
use crate::platform::{Incident, Page};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotAdopt {
    #[error("incident {0} is not open, so there is nothing to hand over")]
    NotOpen(IncidentId),
    #[error("the responder keeps one open incident on a page, and has {0}; resolve one of them")]
    HasAnother(IncidentId),
    #[error("the responder is writing on that page; try again in a moment")]
    Busy,
}

impl Ledger {
    /// Takes in what people have done since the page was last seen. `situation.now` is no later
    /// than the moment at which the page was read.
    pub fn observe(&mut self, situation: &Situation<'_>) {
        // An unconfirmed write would pass for a person's.
        if self.has_write_in_flight() {
            return;
        }
        let page = situation.page;
        self.respect_resolutions(situation);
        self.cede_touched(situation);
        self.follow_replacements(page);
        self.recognise_own(situation);
        self.tell_recoveries(situation);

        self.watched = self.others(page).map(|it| (it.id, it.components.clone())).collect();
        let changes = situation.signals.values().map(|standing| standing.changed_at);
        self.heard_until =
            changes.filter(|at| *at <= situation.now).fold(self.heard_until, Ord::max);
        self.ceded.retain(|id, _| page.incident(*id).is_some());
        let standings: BTreeMap<_, _> = situation.standings().map(|(it, is)| (it.id, is)).collect();
        self.silenced.retain(|id, at| standings.get(id).is_some_and(|it| it.changed_at <= *at));
        self.discarded.retain(|id, at| standings.get(id).is_some_and(|it| it.outage == Some(*at)));
    }

    /// A component that is taken off a page and put back has a new id, and is the same to the public.
    fn follow_replacements(&mut self, page: &Page) {
        let shown: BTreeSet<_> = page.components.iter().map(|it| it.id).collect();
        for entries in self.own.values_mut().map(|own| &mut own.account.entries) {
            let gone: Vec<_> = entries.keys().copied().filter(|id| !shown.contains(id)).collect();
            for id in gone {
                let heir = page.components.iter().find(|it| {
                    it.monitor.is_some()
                        && it.name == entries[&id].name
                        && !entries.contains_key(&it.id)
                });
                if let Some(heir) = heir
                    && let Some(entry) = entries.remove(&id)
                {
                    entries.insert(heir.id, entry);
                }
            }
        }
    }

    /// Makes a person's open incident the responder's.
    pub fn adopt(&mut self, page: &Page, id: IncidentId) -> Result<(), CannotAdopt> {
        let incident = page.incident(id).filter(|it| it.is_open());
        let incident = incident.ok_or(CannotAdopt::NotOpen(id))?;
        if self.has_write_in_flight() {
            return Err(CannotAdopt::Busy);
        }
        if let Some((other, _)) = self.open_incident().filter(|(other, _)| *other != id) {
            return Err(CannotAdopt::HasAnother(other));
        }
        self.take(incident, page).approved = true;
        self.watched.remove(&id);
        self.ceded.remove(&id);
        self.silenced.retain(|component, _| !incident.components.contains_key(component));
        self.discarded.retain(|component, _| !incident.components.contains_key(component));
        Ok(())
    }

    /// Adopts an open incident about a monitor that fails, or that has recovered since it opened.
    pub(crate) fn adopt_any(&mut self, situation: &Situation<'_>) {
        let page = situation.page;
        let is_concerned = |incident: &&Incident| {
            let opened_at = incident.updates.first().map_or(Time::EPOCH, |it| it.written_at);
            let listed = page.listed_in(incident);
            listed.filter_map(|(it, _)| situation.standing(it)).any(|it| match it.condition() {
                Condition::Well => it.changed_at >= opened_at,
                condition => condition.is_failing(),
            })
        };
        let concerned = self.others(page).find(is_concerned).map(|incident| incident.id);
        if let Some(id) = concerned
            && self.adopt(page, id).is_ok()
        {
            tracing::info!(page = %page.id, incident = %id, "adopted an open incident");
        }
    }

    fn take(&mut self, incident: &Incident, page: &Page) -> &mut Own {
        self.own.entry(incident.id).or_insert_with(|| Own {
            account: Account::read_from(incident, page),
            approved: false,
            next_title: None,
            mark: Mark::of(incident),
        })
    }

    /// A person who resolves or deletes an incident of theirs has the last word on what it covered.
    fn respect_resolutions(&mut self, situation: &Situation<'_>) {
        for (id, stated) in std::mem::take(&mut self.watched) {
            let incident = situation.page.incident(id);
            if !incident.is_some_and(Incident::is_open) {
                let covered = situation.standings().filter(|(component, standing)| {
                    let needed = least_impact(standing.condition());
                    stated.get(&component.id).is_some_and(|stated| covers(*stated, needed))
                });
                self.silence(covered.map(|(component, _)| component.id), incident, situation.now);
            }
        }
    }

    fn cede_touched(&mut self, situation: &Situation<'_>) {
        for (id, mut own) in std::mem::take(&mut self.own) {
            let incident = situation.page.incident(id);
            if incident.is_some_and(|it| Some(&it.title) == own.next_title.as_ref()) {
                own.retitled();
            }
            if !incident.is_some_and(|incident| own.mark.fits(incident, situation.page)) {
                tracing::info!(incident = %id, "a person has taken an incident over");
                self.ceded.insert(id, false);
                let listed = incident.map_or(own.mark.components, |it| Mark::of(it).components);
                if own.account.is_open() {
                    self.silence(listed, incident, situation.now);
                }
            } else if own.account.is_open()
                || situation.now < own.account.written_at + REOPEN_WITHIN
            {
                self.own.insert(id, own);
            }
        }
    }

    /// Platforms date updates to the second, so a change that was heard while the incident was
    /// still untouched counts as earlier whatever the dates say.
    fn silence(
        &mut self,
        components: impl IntoIterator<Item = ComponentId>,
        incident: Option<&Incident>,
        now: Time,
    ) {
        let written_at = incident.map_or(Time::EPOCH, Incident::last_written_at);
        let at = self.heard_until.max(written_at.min(now));
        self.silenced.extend(components.into_iter().map(|component| (component, at)));
    }

    /// After a wiped disk, the line that ends automatic updates is all there is to go by.
    fn recognise_own(&mut self, situation: &Situation<'_>) {
        for incident in &situation.page.incidents {
            let is_live =
                incident.is_open() || situation.now < incident.last_written_at() + REOPEN_WITHIN;
            if is_live && incident.looks_automatic() && !self.ceded.contains_key(&incident.id) {
                self.take(incident, situation.page);
            }
        }
    }

    fn tell_recoveries(&mut self, situation: &Situation<'_>) {
        let page = situation.page;
        for incident in page.incidents.iter().filter(|incident| incident.is_open()) {
            let Some(is_told) = self.ceded.get_mut(&incident.id) else { continue };
            let listed = page.listed_in(incident);
            let affected = listed.filter(|(_, stated)| *stated != Some(Impact::Operational));
            let standings = affected.filter_map(|(component, _)| situation.standing(component));
            let is_well = standings.map(|it| it.condition()).max() == Some(Condition::Well);
            if !std::mem::replace(is_told, is_well) && is_well {
                let title = incident.title.clone();
                self.tell(Notice::Recovered { incident: incident.id, title });
            }
        }
    }
}
