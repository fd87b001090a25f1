//! What operators do about subscribers.

use belfry_domain::Time;
use belfry_domain::id::{ChannelId, ComponentId, PageId, SubscriberId};
use belfry_domain::word::Word;
use belfry_notify::Kind;
use belfry_store::subscribers::{Subscriber, SubscriberKind, Subscription};
use belfry_store::{Db, Slice, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Contact, accept};
use crate::settings::Settings;
use crate::{
    About, Command, Cursor, Done, Error, Found, Limit, List, Operation, Patch, Query, Reading,
    Result, Writing,
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Subscription")]
pub struct SubscriptionView {
    /// Whether visitors can subscribe, and subscribers can be notified.
    pub enabled: bool,
    /// The email channel whose server and sender are used. Null for no subscriptions by email.
    pub channel_id: Option<ChannelId>,
    /// Whether visitors may ask for webhooks, each of which an editor must approve.
    pub webhooks: bool,
}

impl From<Subscription> for SubscriptionView {
    fn from(Subscription { enabled, channel_id, webhooks }: Subscription) -> Self {
        Self { enabled, channel_id, webhooks }
    }
}

/// Get how a status page takes subscribers.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetSubscription {
    pub id: PageId,
}

impl Operation for GetSubscription {
    const ABOUT: About = About::viewer("get_subscription").get("/status-pages/{id}/subscription");
    type Output = SubscriptionView;
}

impl Query for GetSubscription {
    async fn run(self, cx: &mut Reading<'_>) -> Result<SubscriptionView> {
        cx.db.page(self.id).await?.found("status page", self.id)?;
        Ok(cx.db.subscription(self.id).await?.into())
    }
}

/// Change how a status page takes subscribers. Fields that are left out stay as they are.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetSubscription {
    pub id: PageId,
    #[serde(flatten)]
    pub patch: Patch<SubscriptionView>,
}

impl Operation for SetSubscription {
    const ABOUT: About = About::editor("set_subscription").put("/status-pages/{id}/subscription");
    type Output = SubscriptionView;
}

impl Command for SetSubscription {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<SubscriptionView>> {
        let view = self.patch.apply(&cx.tx.subscription(self.id).await?.into())?;
        let SubscriptionView { enabled, channel_id, webhooks } = view;
        save(cx, self.id, Subscription { enabled, channel_id, webhooks }).await?;
        Ok(Done::new(view, format!("set how page {} takes subscribers", self.id)).on(self.id))
    }
}

pub(super) async fn save(cx: &mut Writing<'_>, id: PageId, it: Subscription) -> Result<()> {
    let page = cx.tx.page(id).await?.found("status page", id)?;
    if let Some(channel) = it.channel_id
        && cx.tx.channel(channel).await?.is_none_or(|it| it.fields.kind != Kind::Email.as_str())
    {
        return Err(Error::invalid("channel_id", "must be a channel of the kind email"));
    }
    if it.enabled && it.channel_id.is_none() && !it.webhooks {
        return Err(Error::invalid("enabled", "needs an email channel, or webhooks"));
    }
    let public_url = Settings::load(&mut cx.tx).await?.public_url;
    if it.enabled && public_url.or(page.settings.0.custom_domain).is_none() {
        let reason = "needs the setting public_url or a custom domain, for subscribers' links";
        return Err(Error::invalid("enabled", reason));
    }
    Ok(cx.tx.set_subscription(id, it).await?)
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Subscriber")]
pub struct SubscriberView {
    pub id: SubscriberId,
    pub status_page_id: PageId,
    pub kind: SubscriberKind,
    /// An email address, or a webhook's scheme and host: the rest of its URL may be a secret.
    pub address: String,
    /// Empty for the whole page.
    pub component_ids: Vec<ComponentId>,
    pub created_at: Time,
    /// Null while an address awaits its owner's confirmation, or a webhook an editor's approval.
    pub confirmed_at: Option<Time>,
}

impl SubscriberView {
    pub async fn load_all(db: &mut Db, page: PageId, slice: Slice) -> Result<Vec<Self>> {
        db.page(page).await?.found("status page", page)?;
        let rows = db.subscribers(page, slice).await?.into_iter();
        rows.map(|(id, it)| Self::new(db.store(), id, it)).collect()
    }

    fn new(store: &Store, id: SubscriberId, it: Subscriber) -> Result<Self> {
        let Contact { address, .. } = store.unseal(&it.sealed)?;
        let url = Url::parse(&address).ok().filter(|_| it.kind == SubscriberKind::Webhook);
        Ok(Self {
            id,
            status_page_id: it.page_id,
            kind: it.kind,
            address: url.map_or(address, |url| url.origin().ascii_serialization()),
            component_ids: it.component_ids.0,
            created_at: it.created_at,
            confirmed_at: it.confirmed_at,
        })
    }
}

/// List a status page's subscribers, and those who wait to become one.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListSubscribers {
    pub status_page_id: PageId,
    #[serde(default)]
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListSubscribers {
    const ABOUT: About =
        About::editor("list_subscribers").get("/status-pages/{status_page_id}/subscribers");
    type Output = List<SubscriberView>;
}

impl Query for ListSubscribers {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let (page, slice) = (self.status_page_id, self.limit.after(self.cursor));
        let views = SubscriberView::load_all(&mut cx.db, page, slice).await?;
        Ok(List::new(views, slice, |view| view.id))
    }
}

/// Approve a webhook subscriber. An email address can be confirmed only by its owner.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ApproveSubscriber {
    pub status_page_id: PageId,
    pub subscriber_id: SubscriberId,
}

impl Operation for ApproveSubscriber {
    const ABOUT: About = About::editor("approve_subscriber")
        .post("/status-pages/{status_page_id}/subscribers/{subscriber_id}/approve");
    type Output = SubscriberView;
}

impl Command for ApproveSubscriber {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<SubscriberView>> {
        let (page, id) = (self.status_page_id, self.subscriber_id);
        let mut subscriber = on_page(&mut cx.tx, page, id).await?;
        if subscriber.kind == SubscriberKind::Email {
            return Err(Error::Conflict("only its owner can confirm an email address".into()));
        }
        accept(&mut cx.tx, id, &subscriber, cx.now).await?;
        subscriber.confirmed_at.get_or_insert(cx.now);
        let view = SubscriberView::new(&cx.ops.store, id, subscriber)?;
        Ok(Done::new(view, format!("approved a webhook of page {page}")).on(id))
    }
}

/// Delete a subscriber, with any messages that still wait for them.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteSubscriber {
    pub status_page_id: PageId,
    pub subscriber_id: SubscriberId,
}

impl Operation for DeleteSubscriber {
    const ABOUT: About = About::editor("delete_subscriber")
        .delete("/status-pages/{status_page_id}/subscribers/{subscriber_id}");
    type Output = ();
}

impl Command for DeleteSubscriber {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let (page, id) = (self.status_page_id, self.subscriber_id);
        on_page(&mut cx.tx, page, id).await?;
        cx.tx.delete_subscribers(&[id]).await?;
        Ok(Done::new((), format!("deleted a subscriber of page {page}")).on(id))
    }
}

async fn on_page(db: &mut Db, page: PageId, id: SubscriberId) -> Result<Subscriber> {
    let subscriber = db.subscriber(id).await?.filter(|subscriber| subscriber.page_id == page);
    subscriber.found("subscriber", format_args!("{id} on status page {page}"))
}
