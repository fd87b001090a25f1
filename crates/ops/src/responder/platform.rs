//! Belfry's own pages in the responder's terms. The running responder and a person who approves its
//! draft read and write through the same code, so they cannot disagree.

use std::collections::BTreeMap;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::{Impact, ResponderMode, Stage};
use belfry_responder::platform::{Component, Incident, Interest, Page, Publication, Update};
use belfry_responder::{Ledger, Situation};
use belfry_store::responder::Standings;
use belfry_store::{Db, Tx};
use itertools::Itertools;

use crate::incidents::{AffectedChoice, CreateIncident, NewUpdate, UpdateIncident, severity_of};
use crate::settings::Settings;
use crate::{Error, Found, Result, Writing};

/// The name under which the store keeps this platform's signals, ledgers and runs.
pub const KEY: &str = "belfry";

pub async fn read_page(db: &mut Db, id: PageId, interest: &Interest) -> Result<Option<Page>> {
    let Some(page) = db.page(id).await? else { return Ok(None) };
    let settings = page.settings.0;
    let is_switched_off = Settings::load(db).await?.drafts_only;
    let most = if is_switched_off { ResponderMode::Draft } else { ResponderMode::Publish };
    // Maintenance is a monitor's status here, and reaches the responder as a signal.
    let components = db.components(id).await?.into_iter().map(|it| Component {
        id: it.id,
        name: it.name,
        monitor: it.monitor_id,
        maintenance_until: None,
    });
    Ok(Some(Page {
        id,
        title: settings.title,
        language: settings.language,
        mode: settings.responder.min(most),
        components: components.collect(),
        incidents: read_incidents(db, id, interest).await?,
    }))
}

async fn read_incidents(db: &mut Db, page: PageId, interest: &Interest) -> Result<Vec<Incident>> {
    let asked = interest.incidents.iter().copied().collect_vec();
    let incidents = db.live_incidents(page, &asked, interest.changed_since).await?;
    let ids = incidents.iter().map(|(id, _)| *id).collect_vec();
    let updates = db.updates(&ids).await?.into_iter().map(|(_, it)| {
        (it.incident_id, Update { stage: it.stage, message: it.body, written_at: it.created_at })
    });
    let mut updates = updates.into_group_map();
    let affected = db.affected(&ids).await?.into_iter();
    let mut affected =
        affected.map(|(id, it, _)| (id, (it.component_id, it.impact))).into_group_map();

    let incidents = incidents.into_iter().map(|(id, incident)| {
        let later = updates.remove(&id).unwrap_or_default();
        let stage = incident.stage(later.last().map(|update| update.stage));
        let (message, written_at) = (incident.body, incident.created_at);
        let opening = Update { stage: Stage::Investigating, message, written_at };
        Incident {
            id,
            title: incident.title,
            stage,
            components: affected.remove(&id).into_iter().flatten().collect(),
            updates: [opening].into_iter().chain(later).collect(),
            is_automatic: Some(incident.automatic),
        }
    });
    Ok(incidents.collect())
}

/// Writes as `cx.actor`, and notifies nobody. An existing incident takes the title if `retitles`.
pub async fn publish(
    cx: &mut Writing<'_>,
    publication: &Publication,
    retitles: bool,
) -> Result<IncidentId> {
    let Publication { page, incident, updates_seen, title, stage, message, impacts } =
        publication.clone();
    let severity = severity_of(impacts.values().copied());
    let impacts = impacts.into_iter().map(|(id, impact)| (id, Some(impact)));
    let Some(id) = incident else {
        let create = CreateIncident {
            status_page_id: page,
            title,
            body: Some(message),
            severity,
            pinned: None,
            components: Some(choices(impacts.collect())),
            notify: None,
        };
        return Ok(cx.perform(create).await?.id);
    };
    if 1 + cx.tx.updates(&[id]).await?.len() != updates_seen {
        return Err(Error::Conflict(format!("incident {id} has changed since it was read")));
    }
    let listed = cx.tx.affected(&[id]).await?.into_iter();
    let listed = listed.map(|(_, affected, _)| (affected.component_id, affected.impact));
    let update = UpdateIncident {
        title: retitles.then_some(title),
        severity,
        components: Some(choices(listed.chain(impacts).collect())),
        update: Some(NewUpdate { status: stage, body: message }),
        ..UpdateIncident::of(page, id)
    };
    cx.perform(update).await.map(|_| id)
}

fn choices(impacts: BTreeMap<ComponentId, Option<Impact>>) -> Vec<AffectedChoice> {
    impacts.into_iter().map(|(id, impact)| AffectedChoice::Detailed { id, impact }).collect()
}

/// A page's ledger, brought up to date inside a person's transaction.
pub(super) struct OpenLedger {
    pub ledger: Ledger,
    version: i64,
}

/// The page as that transaction found it.
pub(super) struct Before {
    pub page: Page,
    signals: Standings,
    now: Time,
}

impl Before {
    pub fn situation(&self) -> Situation<'_> {
        Situation { page: &self.page, signals: &self.signals, now: self.now }
    }
}

impl OpenLedger {
    pub async fn open(cx: &mut Writing<'_>, id: PageId) -> Result<(Self, Before)> {
        let (mut ledger, version): (Ledger, _) = cx.tx.ledger(KEY, id).await?;
        let page = read_page(&mut cx.tx, id, &ledger.interest(cx.now)).await?;
        let page = page.found("status page", id)?;
        let signals = cx.tx.signals(KEY, &page.monitors()).await?;
        let before = Before { page, signals, now: cx.now };
        ledger.observe(&before.situation());
        Ok((Self { ledger, version }, before))
    }

    pub async fn save(self, tx: &mut Tx, page: PageId) -> Result<()> {
        if tx.save_ledger(KEY, page, &self.ledger, self.version).await? {
            return Ok(());
        }
        Err(Error::Conflict("the responder is writing on that page; try again".into()))
    }
}
