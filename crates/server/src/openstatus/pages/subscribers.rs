//! Subscribers. Nobody becomes one without agreeing to it, and one who leaves is forgotten.

use belfry_domain::id::{PageId, SubscriberId};
use belfry_ops::subscribers::{
    DeleteSubscriber, ListSubscribers, SignUp, SubscriberKind, SubscriberView,
};
use belfry_ops::{
    About, Action, Actor, Done, Error, Found, Operation, Ops, Reading, Result, Writing,
};
use belfry_store::{Db, Slice};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::openstatus::paging::{Limit, Offset, Part};
use crate::openstatus::refusal::{renaming, required};

fn show(it: &SubscriberView) -> Value {
    let is_email = it.kind == SubscriberKind::Email;
    json!({
        "id": it.id,
        "pageId": it.status_page_id,
        "channelType": it.kind,
        "email": is_email.then_some(&it.address),
        "webhookUrl": (!is_email).then_some(&it.address),
        "componentIds": it.component_ids,
        "source": "self_signup",
        "acceptedAt": it.confirmed_at,
        "createdAt": it.created_at,
        "updatedAt": it.confirmed_at.unwrap_or(it.created_at),
    })
}

async fn load_all(db: &mut Db, actor: &Actor, page: PageId) -> Result<Vec<SubscriberView>> {
    actor.require(ListSubscribers::ABOUT.role)?;
    SubscriberView::load_all(db, page, Slice::ALL).await
}

fn has_email(it: &SubscriberView, email: &str) -> bool {
    it.kind == SubscriberKind::Email && it.address.eq_ignore_ascii_case(email.trim())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    page_id: PageId,
    #[serde(default)]
    limit: Limit<50>,
    #[serde(default)]
    offset: Offset,
}

pub async fn list(
    cx: &mut Reading<'_>,
    Listing { page_id, limit, offset }: Listing,
) -> Result<Value> {
    let all = load_all(&mut cx.db, cx.actor, page_id).await?;
    let shown = Part { limit, offset }.of(&all).iter().map(show).collect_vec();
    Ok(json!({ "subscribers": shown, "totalSize": all.len() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Person {
    page_id: PageId,
    id: Option<SubscriberId>,
    email: Option<String>,
}

pub async fn unsubscribe(
    cx: &mut Writing<'_>,
    Person { page_id, id, email }: Person,
) -> Result<()> {
    let ids = match id {
        Some(id) => vec![id],
        None => {
            let email = required("email", email)?;
            let all = load_all(&mut cx.tx, cx.actor, page_id).await?;
            all.iter().filter(|it| has_email(it, &email)).map(|it| it.id).collect()
        }
    };
    ids.first().found("subscriber", "with this email")?;
    for subscriber_id in ids {
        cx.perform(DeleteSubscriber { status_page_id: page_id, subscriber_id }).await?;
    }
    Ok(())
}

/// Signs an address up as its owner would on the page, which mails it a link to confirm with.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subscribe {
    page_id: PageId,
    email: String,
}

impl Operation for Subscribe {
    const ABOUT: About = About::editor("add_subscriber");
    type Output = Value;
}

impl Action for Subscribe {
    async fn run(self, ops: &Ops, actor: &Actor) -> Result<Done<Value>> {
        let Self { page_id: page, email } = self;
        actor.require_notify(true)?;
        let snapshot = ops.outline(actor, page).await?;
        if !snapshot.page.takes_email_subscribers {
            return Err(Error::Conflict(format!(
                "status page {page} takes no subscribers by email"
            )));
        }
        let (kind, address) = (SubscriberKind::Email, email.clone());
        let signed_up = ops.sign_up(&snapshot, SignUp { kind, address, components: vec![] }).await;
        signed_up.map_err(renaming(&[("address", "email")]))?;
        let all = load_all(&mut ops.store.read().await?, actor, page).await?;
        let added =
            all.iter().rfind(|it| has_email(it, &email)).found("subscriber", "with this email")?;
        let summary = format!("asked someone to confirm a subscription to page {page}");
        Ok(Done::new(json!({ "subscriber": show(added) }), summary).on(added.id))
    }
}
