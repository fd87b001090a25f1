//! Channels: where alerts go, and how that has been going.

use belfry_domain::id::ChannelId;
use belfry_domain::word::Word;
use belfry_domain::{Time, problem};
use belfry_notify::{Description, Kind};
use belfry_store::Db;
use belfry_store::alerts::Channel;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ChannelSpec;
use crate::{
    About, Command, Done, Error, Found, List, Operation, Patch, Query, Reading, Result, Writing,
};

const READ_ONLY: [&str; 5] = ["id", "monitors", "health", "created_at", "updated_at"];

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Channel")]
pub struct ChannelView {
    pub id: ChannelId,
    pub name: String,
    pub kind: Kind,
    /// Masked.
    pub config: Map<String, Value>,
    pub active: bool,
    pub is_default: bool,
    pub urgent_only: bool,
    /// How many monitors alert it.
    pub monitors: u64,
    pub health: Health,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ChannelHealth")]
pub struct Health {
    /// Since when every attempt has failed. Null while it works.
    pub failing_since: Option<Time>,
    pub last_error: Option<String>,
    pub last_sent_at: Option<Time>,
    pub next_attempt_at: Option<Time>,
    pub queued: u64,
    pub sent: u64,
    /// Alerts that were given up.
    pub failed: u64,
}

async fn views(db: &mut Db, channels: Vec<Channel>) -> Result<Vec<ChannelView>> {
    if channels.is_empty() {
        return Ok(Vec::new());
    }
    let counts = db.channel_monitor_counts().await?;
    let mut healths = db.channel_health().await?.into_iter().into_group_map_by(|it| it.id);
    let mut views = Vec::new();
    for channel in channels {
        // Missing only if it was deleted between the reads.
        let Some(it) = healths.get_mut(&channel.id).and_then(Vec::pop) else { continue };
        let ChannelSpec { name, kind, config, active, is_default, .. } =
            ChannelSpec::of(&channel, db.store())?;
        views.push(ChannelView {
            id: channel.id,
            name,
            kind,
            config,
            active,
            is_default,
            urgent_only: channel.fields.urgent_only,
            monitors: counts.get(&channel.id).copied().unwrap_or(0),
            health: Health {
                failing_since: it.failing_since,
                last_error: it.last_error,
                last_sent_at: it.last_sent_at,
                next_attempt_at: it.next_attempt_at,
                queued: it.queued,
                sent: it.sent,
                failed: it.failed,
            },
            created_at: channel.created_at,
            updated_at: channel.updated_at,
        });
    }
    Ok(views)
}

async fn view(db: &mut Db, id: ChannelId) -> Result<ChannelView> {
    let channel = db.channel(id).await?;
    views(db, Vec::from_iter(channel)).await?.pop().found("channel", id)
}

/// List the kinds of channel, each with the keys of its `config`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListProviders {}

impl Operation for ListProviders {
    const ABOUT: About = About::viewer("list_providers").get("/notification-providers");
    type Output = List<Description>;
}

impl Query for ListProviders {
    async fn run(self, _: &mut Reading<'_>) -> Result<Self::Output> {
        Ok(List::whole(Kind::ALL.iter().map(|kind| kind.describe()).collect()))
    }
}

/// List the channels, each with how its deliveries are going.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListChannels {
    /// Only those whose latest attempt failed.
    pub failing: bool,
}

impl Operation for ListChannels {
    const ABOUT: About = About::viewer("list_channels").get("/notification-channels");
    type Output = List<ChannelView>;
}

impl Query for ListChannels {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let mut channels = cx.db.channels().await?;
        if self.failing {
            let failing = cx.db.failing_channels().await?;
            channels.retain(|channel| failing.contains(&channel.id));
        }
        views(&mut cx.db, channels).await.map(List::whole)
    }
}

/// Get one channel.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetChannel {
    pub id: ChannelId,
}

impl Operation for GetChannel {
    const ABOUT: About = About::viewer("get_channel").get("/notification-channels/{id}");
    type Output = ChannelView;
}

impl Query for GetChannel {
    async fn run(self, cx: &mut Reading<'_>) -> Result<ChannelView> {
        view(&mut cx.db, self.id).await
    }
}

/// Add a channel. It needs `name`, `kind` and `config`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct CreateChannel {
    #[serde(flatten)]
    pub spec: Patch<ChannelSpec>,
    /// Also give it to every monitor that exists.
    #[serde(default)]
    pub apply_existing: bool,
}

impl Operation for CreateChannel {
    const ABOUT: About = About::editor("create_channel").create("/notification-channels");
    type Output = ChannelView;
}

impl Command for CreateChannel {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<ChannelView>> {
        let spec = problem::parse(self.spec.ignoring(&READ_ONLY).fields)?;
        let view = save(cx, spec, None, self.apply_existing).await?;
        let (id, summary) = (view.id, format!("added the channel \"{}\"", view.name));
        Ok(Done::new(view, summary).on(id))
    }
}

/// Change some of a channel's fields, and some keys of its `config`; null removes a key. Secrets
/// that are left out or masked are kept, unless the destination changes.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdateChannel {
    pub id: ChannelId,
    #[serde(flatten)]
    pub patch: Patch<ChannelSpec>,
    /// Also give it to every monitor that exists.
    #[serde(default)]
    pub apply_existing: bool,
}

impl Operation for UpdateChannel {
    const ABOUT: About = About::editor("update_channel").patch("/notification-channels/{id}");
    type Output = ChannelView;
}

impl Command for UpdateChannel {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<ChannelView>> {
        let stored = cx.tx.channel(self.id).await?.found("channel", self.id)?;
        let current = ChannelSpec::of(&stored, &cx.ops.store)?;
        let patch = self.patch.ignoring(&READ_ONLY);
        let fields = patch.fields.keys().join(", ");
        let mut spec = patch.apply(&current)?;
        if spec.kind != current.kind {
            return Err(Error::invalid("kind", "cannot be changed; add another channel"));
        }
        spec.config = current.config.into_iter().chain(spec.config).collect();
        spec.config.retain(|_, value| !value.is_null());

        let view = save(cx, spec, Some(&stored), self.apply_existing).await?;
        let summary = format!("changed the channel \"{}\": {fields}", view.name);
        Ok(Done::new(view, summary).on(self.id))
    }
}

async fn save(
    cx: &mut Writing<'_>,
    spec: ChannelSpec,
    stored: Option<&Channel>,
    apply_existing: bool,
) -> Result<ChannelView> {
    let id = spec.save(&mut cx.tx, stored, cx.now).await?;
    if apply_existing {
        cx.tx.link_channel_to_all(id).await?;
    }
    view(&mut cx.tx, id).await
}

/// Delete a channel, with whatever waits for it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteChannel {
    pub id: ChannelId,
}

impl Operation for DeleteChannel {
    const ABOUT: About = About::editor("delete_channel").delete("/notification-channels/{id}");
    type Output = ();
}

impl Command for DeleteChannel {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let channel = cx.tx.channel(self.id).await?.found("channel", self.id)?;
        if let Some(slug) = cx.tx.page_mailing_through(self.id).await? {
            return Err(Error::Conflict(format!(
                "the page {slug} mails its subscribers through this channel; change that first"
            )));
        }
        cx.tx.delete_channels(&[self.id]).await?;
        Ok(Done::new((), format!("deleted the channel \"{}\"", channel.fields.name)).on(self.id))
    }
}
