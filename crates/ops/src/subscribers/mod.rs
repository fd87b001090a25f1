//! A page's subscribers. Nobody is sent news before confirming or being approved, and then only
//! when an actor with that permission asks for it.

mod announce;
mod manage;
mod section;
mod visitors;

use belfry_domain::alert::{Letter, Mail};
use belfry_domain::id::{ChannelId, SubscriberId};
use belfry_domain::{Secret, Time};
use belfry_pages::Message;
use belfry_pages::snapshot::Page;
use belfry_store::Tx;
use belfry_store::subscribers::Subscriber;
use serde::{Deserialize, Serialize};

pub use self::manage::{
    ApproveSubscriber, DeleteSubscriber, GetSubscription, ListSubscribers, SetSubscription,
    SubscriberView, SubscriptionView,
};
pub(crate) use self::section::Subscriptions;
pub use self::visitors::{SignUp, SubscriberKind};
use crate::{Entry, Result};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<GetSubscription>(),
        Entry::command::<SetSubscription>(),
        Entry::query::<ListSubscribers>(),
        Entry::command::<ApproveSubscriber>(),
        Entry::command::<DeleteSubscriber>(),
    ]
}

/// What is sealed of a subscriber.
#[derive(Serialize, Deserialize)]
struct Contact {
    address: String,
    /// Proves, in a link, that its holder gets this subscriber's messages.
    token: Secret,
    /// Signs a webhook's messages.
    secret: Secret,
}

impl Contact {
    /// `action` is `confirm` or `unsubscribe`.
    fn link(&self, page: &Page, action: &str) -> String {
        format!("{}/{action}?token={}", page.url, self.token.expose())
    }

    fn mail(&self, page: &Page, via: ChannelId, message: Message) -> Letter {
        let mail = Mail {
            to: self.address.clone(),
            subject: message.subject,
            text: message.text,
            html: Some(message.html),
            unsubscribe_url: Some(Secret::new(self.link(page, "unsubscribe"))),
        };
        Letter::Mail { via, mail }
    }
}

/// Leaves an address with one confirmed sign-up, for the components that `new` chose. An email
/// address keeps the one that it has, so that the links in its earlier mail go on working.
async fn accept(tx: &mut Tx, id: SubscriberId, new: &Subscriber, now: Time) -> Result<()> {
    let all = tx.subscribers_at(new.page_id, new.address_digest).await?;
    let standing =
        all.iter().find(|(_, it)| it.kind == SubscriberKind::Email && it.confirmed_at.is_some());
    let (id, mut kept) = standing.cloned().unwrap_or_else(|| (id, new.clone()));
    kept.component_ids = new.component_ids.clone();
    kept.confirmed_at.get_or_insert(now);
    let others: Vec<_> = all.iter().map(|(id, _)| *id).filter(|other| *other != id).collect();
    tx.delete_subscribers(&others).await?;
    Ok(tx.update_subscriber(id, &kept).await?)
}
