//! The document's `subscriptions` section: how each page takes subscribers. The subscribers
//! themselves are people's data, and are in no document.

use std::collections::HashSet;

use async_trait::async_trait;
use belfry_domain::id::ChannelId;
use belfry_domain::problem;
use belfry_store::subscribers::Subscription;
use belfry_store::{Db, Slice};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::manage::save;
use crate::config::{Plan, Section};
use crate::{Directory, Error, Reference, Result, Writing};

pub struct Subscriptions;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PageSubscription {
    /// The page's slug.
    status_page: String,
    /// True when left out.
    enabled: Option<bool>,
    /// The email channel that sends subscribers' mail.
    channel: Option<Reference>,
    /// Whether visitors may ask for webhooks.
    #[serde(default)]
    webhooks: bool,
}

#[async_trait]
impl Section for Subscriptions {
    fn name(&self) -> &'static str {
        "subscriptions"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Vec::<PageSubscription>::json_schema(generator)
    }

    async fn export(&self, db: &mut Db, _: bool) -> Result<Value> {
        let channels = Directory::of_channels(db).await?;
        let mut exported = Vec::new();
        for page in db.pages(Slice::ALL).await? {
            exported.extend(described(
                &page.settings.0.slug,
                db.subscription(page.id).await?,
                &channels,
            ));
        }
        Ok(exported.into())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let wanted: Option<Vec<PageSubscription>> = problem::parse(wanted)?;
        let channels = Directory::of_channels(&mut cx.tx).await?;
        let mut listed = HashSet::new();
        for (index, it) in wanted.into_iter().flatten().enumerate() {
            let apply = async {
                let slug = &it.status_page;
                let page = cx.tx.page_by_slug(slug).await?.filter(|page| listed.insert(page.id));
                let reason = "must be the slug of a page, and of no earlier entry";
                let page = page.ok_or_else(|| Error::invalid("status_page", reason))?;
                let channel = it.channel.as_ref().map(|channel| channels.find("channel", channel));
                let new = Subscription {
                    enabled: it.enabled.unwrap_or(true),
                    channel_id: channel.transpose()?,
                    webhooks: it.webhooks,
                };
                let before = described(slug, cx.tx.subscription(page.id).await?, &channels);
                match described(slug, new, &channels) {
                    Some(after) if !plan.compare(slug, before.as_ref(), &after) => return Ok(()),
                    None if before.is_some() => plan.deleted(slug),
                    _ => {}
                }
                save(cx, page.id, new).await
            };
            apply.await.map_err(|error: Error| error.under(&format!("[{index}]")))?;
        }
        if plan.replaces() {
            for page in cx.tx.pages(Slice::ALL).await?.iter().filter(|it| !listed.contains(&it.id))
            {
                if cx.tx.subscription(page.id).await? != Subscription::default() {
                    plan.deleted(&page.settings.0.slug);
                    cx.tx.set_subscription(page.id, Subscription::default()).await?;
                }
            }
        }
        Ok(())
    }
}

/// None for a page that has never taken subscribers.
fn described(slug: &str, it: Subscription, channels: &Directory<ChannelId>) -> Option<Value> {
    let entry = PageSubscription {
        status_page: slug.to_owned(),
        enabled: Some(it.enabled),
        channel: it.channel_id.map(|id| Reference::Name(channels.name(id).into())),
        webhooks: it.webhooks,
    };
    (it != Subscription::default()).then(|| json!(entry))
}
