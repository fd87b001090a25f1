//! A page's subscribers, how it takes them, and which incidents they have heard of.

use belfry_domain::id::{ChannelId, ComponentId, IncidentId, PageId, SubscriberId};
use belfry_domain::{Time, word_enum};

use crate::rows::replacing;
use crate::sql::{Param, Record};
use crate::{Db, Json, Result, Sealed, Slice, Tx};

word_enum! {
    pub enum SubscriberKind {
        Email = "email",
        Webhook = "webhook",
    }
}

stored_as_words!(SubscriberKind);

record! {
    #[derive(Copy, Default)]
    pub struct Subscription {
        pub enabled: bool,
        pub channel_id: Option<ChannelId>,
        pub webhooks: bool,
    }
}

record! {
    pub struct Subscriber {
        pub page_id: PageId,
        pub kind: SubscriberKind,
        pub address_digest: [u8; 32],
        pub token_digest: [u8; 32],
        pub sealed: Sealed,
        /// Empty for the whole page.
        pub component_ids: Json<Vec<ComponentId>>,
        pub created_at: Time,
        pub confirmed_at: Option<Time>,
    }
}

impl Db {
    pub async fn subscription(&mut self, page: PageId) -> Result<Subscription> {
        Ok(self.find("subscriptions", "page_id", page).await?.unwrap_or_default())
    }

    /// The slug of a page that takes subscribers, and mails them through `channel`.
    pub async fn page_mailing_through(&mut self, channel: ChannelId) -> Result<Option<String>> {
        let sql = "SELECT slug FROM subscriptions JOIN pages ON id = page_id
                   WHERE channel_id = $1 AND enabled = 1 ORDER BY id LIMIT 1";
        self.optional(sql, params![channel]).await
    }

    pub async fn subscriber(&mut self, id: SubscriberId) -> Result<Option<Subscriber>> {
        self.find("subscribers", "id", id).await
    }

    pub async fn subscriber_by_token(
        &mut self,
        digest: [u8; 32],
    ) -> Result<Option<(SubscriberId, Subscriber)>> {
        Ok(self.subscribers_where("token_digest = $1", params![digest]).await?.pop())
    }

    /// Oldest first.
    pub async fn subscribers(
        &mut self,
        page: PageId,
        slice: Slice,
    ) -> Result<Vec<(SubscriberId, Subscriber)>> {
        let part = "page_id = $1 AND id > $2 ORDER BY id LIMIT $3";
        self.subscribers_where(part, params![page, slice.above(), slice.limit]).await
    }

    pub async fn unconfirmed_subscribers(
        &mut self,
        page: PageId,
        kind: SubscriberKind,
    ) -> Result<Vec<(SubscriberId, Subscriber)>> {
        let waiting = "page_id = $1 AND kind = $2 AND confirmed_at IS NULL";
        self.subscribers_where(waiting, params![page, kind]).await
    }

    /// Every sign-up of one address.
    pub async fn subscribers_at(
        &mut self,
        page: PageId,
        address_digest: [u8; 32],
    ) -> Result<Vec<(SubscriberId, Subscriber)>> {
        let at = "page_id = $1 AND address_digest = $2";
        self.subscribers_where(at, params![page, address_digest]).await
    }

    /// Those of these incidents of which subscribers last heard that they were open.
    pub async fn announced_as_open(&mut self, ids: &[IncidentId]) -> Result<Vec<IncidentId>> {
        let sql = "SELECT incident_id FROM announced_incidents
                   WHERE incident_id IN (SELECT value FROM json_each($1))";
        self.all(sql, params![Json(ids)]).await
    }

    async fn subscribers_where(
        &mut self,
        condition: &str,
        with: &[Param<'_>],
    ) -> Result<Vec<(SubscriberId, Subscriber)>> {
        let sql = format!("SELECT id, {} FROM subscribers WHERE {condition}", Subscriber::COLUMNS);
        self.all(&sql, with).await
    }
}

impl Tx {
    pub async fn set_subscription(&mut self, page: PageId, it: Subscription) -> Result<()> {
        let tail = replacing("page_id", Subscription::COLUMNS);
        let sql = format!("INSERT INTO subscriptions VALUES ($1, $2, $3, $4) {tail}");
        self.execute(&sql, params![page, it.enabled, it.channel_id, it.webhooks]).await.map(drop)
    }

    pub async fn add_subscriber(&mut self, subscriber: &Subscriber) -> Result<SubscriberId> {
        self.insert("subscribers", subscriber).await
    }

    pub async fn update_subscriber(&mut self, id: SubscriberId, it: &Subscriber) -> Result<()> {
        self.update("subscribers", id, it).await
    }

    /// With the letters that wait for them.
    pub async fn delete_subscribers(&mut self, ids: &[SubscriberId]) -> Result<()> {
        self.delete("subscribers", ids).await
    }

    pub async fn note_announcement(&mut self, id: IncidentId, is_open: bool) -> Result<()> {
        let sql = match is_open {
            true => "INSERT INTO announced_incidents VALUES ($1) ON CONFLICT DO NOTHING",
            false => "DELETE FROM announced_incidents WHERE incident_id = $1",
        };
        self.execute(sql, params![id]).await.map(drop)
    }
}
