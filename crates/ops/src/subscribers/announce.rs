//! Queueing news for subscribers, in the transaction that made the news.

use std::collections::HashSet;

use belfry_domain::Secret;
use belfry_domain::alert::{Alert, Event, Letter};
use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::maintenance::Window;
use belfry_pages::Announcement;
use belfry_store::Slice;
use belfry_store::incidents::Incident;
use belfry_store::subscribers::SubscriberKind;
use itertools::Itertools;

use super::Contact;
use crate::{Result, Writing, public};

impl Writing<'_> {
    /// Sends the incident as it stands, with its latest update.
    pub(crate) async fn announce_incident(&mut self, id: IncidentId, it: &Incident) -> Result<()> {
        let incident = public::incidents_of(&mut self.tx, vec![(id, it.clone())]).await?.remove(0);
        let letters = self.announce(it.page_id, &Announcement::Incident(incident)).await?;
        if letters > 0 || it.resolved_at.is_some() {
            self.tx.note_announcement(id, it.resolved_at.is_none()).await?;
        }
        Ok(())
    }

    /// Sends the window's running or next turn, if it has one.
    pub(crate) async fn announce_maintenance(&mut self, window: &Window) -> Result<()> {
        for &page in &window.status_page_ids {
            let components = self.tx.components(page).await?;
            let turn = public::announcement_of(&mut self.tx, window, &components, self.now).await?;
            if let Some(turn) = turn {
                self.announce(page, &Announcement::Maintenance(turn)).await?;
            }
        }
        Ok(())
    }

    /// The responder may not tell subscribers that an incident is over, so it asks a person to.
    pub(crate) async fn offer_to_announce(&mut self, id: IncidentId, it: &Incident) -> Result<()> {
        if self.tx.announced_as_open(&[id]).await?.is_empty() {
            return Ok(());
        }
        let page = it.page_id;
        let title = format!("Tell subscribers that \"{}\" is resolved?", it.title);
        let text = format!(
            "It resolved by itself, and they last heard that it was open. To tell them, send \
             {{\"notify\": true}} with PATCH /api/v1/status-pages/{page}/incidents/{id}, or with \
             the tool update_incident."
        );
        let affected = self.tx.affected(&[id]).await?;
        let affected: HashSet<_> = affected.iter().map(|(_, it, _)| it.component_id).collect();
        let components = self.tx.components(page).await?;
        let components = components.iter().filter(|it| affected.contains(&it.id));
        let monitors = components.filter_map(|it| it.monitor_id).collect_vec();
        let key = format!("resolved-{id}-{}", self.now.millis());
        let notice = Alert::notice(Event::Notice, key, title, text, self.now);
        Ok(self.tx.tell_operators(&notice, &monitors).await?)
    }

    /// Returns how many letters it queued. News that names no component concerns everyone.
    async fn announce(&mut self, id: PageId, news: &Announcement) -> Result<usize> {
        self.actor.require_notify(true)?;
        let Some(stored) = self.tx.page(id).await?.filter(|page| page.settings.0.published) else {
            return Ok(0);
        };
        let page = public::page_of(&mut self.tx, &stored, "").await?;
        let via = self.tx.subscription(id).await?.channel_id;
        let affected: HashSet<_> = news.affected().iter().map(|it| it.component).collect();

        let mut letters = Vec::new();
        for (id, subscriber) in self.tx.subscribers(id, Slice::ALL).await? {
            let chosen = &subscriber.component_ids.0;
            let is_concerned = chosen.is_empty()
                || affected.is_empty()
                || chosen.iter().any(|id| affected.contains(id));
            if subscriber.confirmed_at.is_none() || !is_concerned {
                continue;
            }
            let contact: Contact = self.ops.store.unseal(&subscriber.sealed)?;
            let leave = contact.link(&page, "unsubscribe");
            let letter = match (subscriber.kind, via) {
                (SubscriberKind::Email, Some(via)) if page.takes_email_subscribers => {
                    contact.mail(&page, via, news.message(&page, &leave))
                }
                (SubscriberKind::Webhook, _) if page.takes_webhook_subscribers => Letter::Webhook {
                    url: Secret::new(contact.address),
                    secret: contact.secret,
                    body: news.payload(&page, &leave, self.now).to_string(),
                },
                _ => continue,
            };
            letters.push((id, letter));
        }
        self.tx.send_letters(&letters, self.now).await?;
        Ok(letters.len())
    }
}
