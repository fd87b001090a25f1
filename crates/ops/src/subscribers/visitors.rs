//! What a visitor can do without an account: sign up, confirm and leave.

use std::collections::HashSet;
use std::time::Duration;

use belfry_domain::id::{ComponentId, PageId, SubscriberId};
use belfry_domain::time::DAY;
use belfry_domain::{Secret, Time};
use belfry_net::{Chooser, random};
use belfry_pages::{Message, Snapshot};
use belfry_store::Json;
use belfry_store::subscribers::Subscriber;
pub use belfry_store::subscribers::SubscriberKind;
use itertools::Itertools;
use url::{Host, Url};

use super::{Contact, accept};
use crate::{Error, Found, Ops, Result};

/// How long the link in a confirmation mail works.
const TIME_TO_CONFIRM: Duration = DAY.saturating_mul(2);
/// Bounds how much mail strangers can have sent to one address in that time.
const MOST_TRIES_OF_AN_ADDRESS: usize = 3;
const MOST_UNCONFIRMED: usize = 1000;
const LONGEST_EMAIL_ADDRESS: usize = 254;
const LONGEST_URL: usize = 2048;

#[derive(Debug)]
pub struct SignUp {
    pub kind: SubscriberKind,
    pub address: String,
    /// Empty for the whole page.
    pub components: Vec<ComponentId>,
}

impl Ops {
    /// Returns a webhook's signing secret. The outcome never depends on who is subscribed.
    pub async fn sign_up(&self, snapshot: &Snapshot, sign_up: SignUp) -> Result<Option<Secret>> {
        let SignUp { kind, address, components } = sign_up;
        let (page, now) = (&snapshot.page, self.clock.now());
        let (is_taken, address) = match kind {
            SubscriberKind::Email => (page.takes_email_subscribers, email_address(&address)),
            SubscriberKind::Webhook => (page.takes_webhook_subscribers, self.hook(&address)),
        };
        is_taken.then_some(()).found("subscription by", kind)?;
        let address = address.ok_or_else(|| Error::invalid("address", "cannot be used"))?;
        let listed: HashSet<_> = snapshot.components().map(|component| component.id).collect();
        if !components.iter().all(|id| listed.contains(id)) {
            return Err(Error::invalid("components", "must be on this page"));
        }

        let contact = Contact {
            address,
            token: Secret::new(random::token(32)),
            secret: belfry_notify::signature::new_secret(),
        };
        let subscriber = Subscriber {
            page_id: page.id,
            kind,
            address_digest: random::digest(contact.address.to_lowercase()),
            token_digest: random::digest(contact.token.expose()),
            sealed: self.store.seal(&contact),
            component_ids: Json(components.into_iter().unique().collect()),
            created_at: now,
            confirmed_at: None,
        };

        let mut tx = self.store.event().await?;
        let waiting = tx.unconfirmed_subscribers(page.id, kind).await?.into_iter();
        let (lapsed, waiting): (Vec<_>, Vec<_>) = waiting.partition(|(_, it)| has_lapsed(it, now));
        tx.delete_subscribers(&lapsed.iter().map(|(id, _)| *id).collect_vec()).await?;
        if waiting.len() >= MOST_UNCONFIRMED {
            return Err(Error::Conflict("too many sign-ups are waiting".into()));
        }
        let tries = waiting.iter().filter(|(_, it)| it.address_digest == subscriber.address_digest);
        if kind == SubscriberKind::Webhook {
            tx.add_subscriber(&subscriber).await?;
        } else if tries.count() < MOST_TRIES_OF_AN_ADDRESS
            && let Some(via) = tx.subscription(page.id).await?.channel_id
        {
            let id = tx.add_subscriber(&subscriber).await?;
            let message = Message::confirmation(page, &contact.link(page, "confirm"));
            tx.send_letters(&[(id, contact.mail(page, via, message))], now).await?;
        }
        tx.commit().await?;
        Ok((kind == SubscriberKind::Webhook).then_some(contact.secret))
    }

    /// A webhook's token cannot confirm it: only an editor can.
    pub async fn confirm_subscriber(&self, page: PageId, token: &str) -> Result<()> {
        let now = self.clock.now();
        let found = self.subscriber_with(page, token).await?;
        let found =
            found.filter(|(_, it)| it.kind == SubscriberKind::Email && !has_lapsed(it, now));
        let (id, subscriber) = found.found("sign-up", "with this token")?;
        if subscriber.confirmed_at.is_none() {
            let mut tx = self.store.event().await?;
            // Another link of the same address may have been followed in the meantime.
            tx.subscriber(id).await?.found("sign-up", "with this token")?;
            accept(&mut tx, id, &subscriber, now).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    /// Deletes every sign-up of the address that the token was sent to.
    pub async fn unsubscribe(&self, page: PageId, token: &str) -> Result<()> {
        let (_, it) =
            self.subscriber_with(page, token).await?.found("subscriber", "with this token")?;
        let mut tx = self.store.event().await?;
        let all = tx.subscribers_at(page, it.address_digest).await?;
        tx.delete_subscribers(&all.iter().map(|(id, _)| *id).collect_vec()).await?;
        Ok(tx.commit().await?)
    }

    async fn subscriber_with(
        &self,
        page: PageId,
        token: &str,
    ) -> Result<Option<(SubscriberId, Subscriber)>> {
        let found = self.store.read().await?.subscriber_by_token(random::digest(token)).await?;
        Ok(found.filter(|(_, subscriber)| subscriber.page_id == page))
    }

    /// A name is judged when it is dialled, by the addresses that it has then.
    fn hook(&self, text: &str) -> Option<String> {
        let url = Url::parse(text.trim()).ok().filter(|it| it.as_str().len() <= LONGEST_URL)?;
        let permits = |ip| self.network.policy().permit(ip, Chooser::Visitor).is_ok();
        let is_public = match url.host()? {
            Host::Domain(name) => name.contains('.'),
            Host::Ipv4(ip) => permits(ip.into()),
            Host::Ipv6(ip) => permits(ip.into()),
        };
        (is_public && matches!(url.scheme(), "https" | "http")).then(|| url.into())
    }
}

fn email_address(text: &str) -> Option<String> {
    let address: lettre::Address = text.trim().parse().ok()?;
    let is_plain = address.domain().contains('.') && !address.domain().starts_with('[');
    Some(address.to_string()).filter(|text| is_plain && text.len() <= LONGEST_EMAIL_ADDRESS)
}

/// A webhook waits for as long as its approval takes.
fn has_lapsed(subscriber: &Subscriber, now: Time) -> bool {
    subscriber.kind == SubscriberKind::Email
        && subscriber.confirmed_at.is_none()
        && now.since(subscriber.created_at) > TIME_TO_CONFIRM
}
