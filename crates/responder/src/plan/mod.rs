//! Decides what to say on a page. The plan is a pure function of the ledger, the page, the signals,
//! the evidence and the time; once it has been carried out, planning again gives nothing.

mod action;
mod entry;
mod step;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::{Condition, Standing};
use belfry_domain::time::MINUTE;
use belfry_store::responder::Standings;
use itertools::Itertools;

use self::action::Picture;
pub(crate) use self::action::{Action, Gist};
use crate::facts::Step;
use crate::ledger::{Account, Entry, Ledger, REOPEN_WITHIN};
use crate::platform::{Component, Findings, Page};

/// In a storm, evidence is read for no more monitors than this.
const SAMPLE: usize = 8;
/// An unreported failure this old is not believed against every location saying otherwise: its
/// recovery may have been lost, as happens during maintenance or while the responder is away.
const STALE_AFTER: Duration = MINUTE.saturating_mul(2);

type Entries = BTreeMap<ComponentId, Entry>;

/// A page and its monitors at one moment.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub page: &'a Page,
    pub signals: &'a Standings,
    pub now: Time,
}

impl<'a> Situation<'a> {
    pub(crate) fn standing(&self, component: &Component) -> Option<&'a Standing> {
        self.signals.get(&component.monitor?)
    }

    /// The components whose monitors have sent a signal.
    pub(crate) fn standings(&self) -> impl Iterator<Item = (&'a Component, &'a Standing)> {
        self.page.components.iter().filter_map(|it| Some((it, self.standing(it)?)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// For the responder's own incident.
    pub action: Option<Action>,
    /// Updates to offer for people's incidents.
    pub offers: Vec<Action>,
    /// Components that keep the incident open because they cannot be observed.
    pub held: BTreeMap<ComponentId, String>,
}

pub(crate) fn plan(ledger: &Ledger, situation: &Situation<'_>, findings: &Findings) -> Plan {
    let open = open_account(ledger);
    let mut ours = Entries::new();
    let mut theirs = BTreeMap::<IncidentId, Entries>::new();
    for (component, standing) in to_report(ledger, situation) {
        let finding = findings.get(&standing.signal.monitor);
        let said = open.and_then(|(_, account)| account.unrecovered(component.id));
        let is_stale = situation.now.since(standing.received_at) > STALE_AFTER
            && finding.and_then(|finding| finding.worst()) == Some(Condition::Well);
        if is_stale && said.is_none() {
            continue;
        }
        let entry = Entry::failing(component, standing, finding, said);
        // An outage of unknown extent is assumed major, which is too little to contradict a person.
        let needed = match finding.and_then(|finding| finding.worst()) {
            Some(Condition::Down) => entry.impact,
            _ => least_impact(standing.condition()),
        };
        let cover = ledger.others(situation.page).find(|incident| {
            incident.components.get(&component.id).is_some_and(|stated| covers(*stated, needed))
        });
        let entries = cover.map_or(&mut ours, |incident| theirs.entry(incident.id).or_default());
        entries.insert(component.id, entry);
    }

    let (incident, account) = open.or_else(|| reopenable(ledger, &ours, situation.now)).unzip();
    let sampled = investigable(ledger, situation).count() > findings.len().max(SAMPLE);
    let picture = Picture::draw(ours, account, &theirs, situation, findings);
    let step = step::next(account, &picture, situation.now);
    let action = step.map(|step| picture.action(step, incident.flatten(), account, sampled));
    let offers = theirs.into_iter().map(|(id, entries)| {
        let picture = Picture::draw(entries, None, &BTreeMap::new(), situation, findings);
        let stage = situation.page.incident(id).map_or(Stage::Investigating, |it| it.stage);
        picture.action(Step::Opened, Some(id), None, sampled).offered_at(stage)
    });
    Plan { action, offers: offers.collect(), held: picture.held }
}

/// The monitors to read evidence for, the worst first.
pub(crate) fn to_investigate(ledger: &Ledger, situation: &Situation<'_>) -> Vec<MonitorId> {
    let worst_first = investigable(ledger, situation).sorted_by_key(|it| Reverse(it.condition()));
    worst_first.take(SAMPLE).map(|standing| standing.signal.monitor).collect()
}

/// Whether a person's incident that states this impact says all that a failure calls for.
pub(crate) fn covers(stated: Option<Impact>, needed: Impact) -> bool {
    stated.is_none_or(|stated| stated >= needed)
}

/// The mildest impact that a monitor in this condition can have.
pub(crate) fn least_impact(condition: Condition) -> Impact {
    match condition {
        Condition::Well | Condition::Unobserved => Impact::Operational,
        Condition::Degraded => Impact::DegradedPerformance,
        Condition::Down => Impact::PartialOutage,
    }
}

/// The failing components, but for those in maintenance and those that people want left alone.
fn to_report<'a>(
    ledger: &Ledger,
    situation: &Situation<'a>,
) -> impl Iterator<Item = (&'a Component, &'a Standing)> {
    let open = open_account(ledger);
    situation.standings().filter(move |(component, standing)| {
        let is_reported = open.is_some_and(|(_, it)| it.unrecovered(component.id).is_some());
        standing.condition().is_failing()
            && component.maintenance_until.is_none()
            && (is_reported || !ledger.is_left_alone(component.id, standing))
    })
}

/// The monitors that fail, and those whose recovery is still to be announced.
fn investigable<'a>(
    ledger: &Ledger,
    situation: &Situation<'a>,
) -> impl Iterator<Item = &'a Standing> {
    let open = open_account(ledger);
    let recovering = situation.standings().filter(move |(component, standing)| {
        standing.condition() == Condition::Well
            && open.is_some_and(|(_, account)| account.unrecovered(component.id).is_some())
    });
    let standings = to_report(ledger, situation).chain(recovering).map(|(_, standing)| standing);
    standings.unique_by(|standing| standing.signal.monitor)
}

/// What has been said and may be continued, newest first, with its incident unless it was only
/// rehearsed. A rehearsal stands in for all that was really said.
fn accounts(ledger: &Ledger) -> impl Iterator<Item = (Option<IncidentId>, &Account)> {
    let published = ledger.own.iter().rev().map(|(id, own)| (Some(*id), &own.account));
    let rehearsed = ledger.rehearsed.iter().map(|account| (None, account));
    rehearsed.chain(published.filter(|_| ledger.rehearsed.is_none()))
}

fn open_account(ledger: &Ledger) -> Option<(Option<IncidentId>, &Account)> {
    accounts(ledger).filter(|(_, account)| account.is_open()).last()
}

fn reopenable<'a>(
    ledger: &'a Ledger,
    failing: &Entries,
    now: Time,
) -> Option<(Option<IncidentId>, &'a Account)> {
    accounts(ledger).find(|(_, account)| {
        now < account.written_at + REOPEN_WITHIN
            && failing.keys().any(|component| account.entries.contains_key(component))
    })
}
