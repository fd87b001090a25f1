//! Notifications, which are channels, and private locations, which are probes.

use belfry_domain::Time;
use belfry_domain::id::{ChannelId, LocationId, MonitorId};
use belfry_domain::location::Presence;
use belfry_ops::{About, Operation, Query, Reading, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::given;
use super::monitors::State;
use super::paging::{PageNumber, Paged, PerPage, page_of};

/// List the channels that alerts go to, without their settings.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListNotifications {
    page: PageNumber,
    per_page: PerPage<50, 200>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    id: ChannelId,
    name: String,
    provider: String,
    monitor_ids: Vec<MonitorId>,
    created_at: Time,
    updated_at: Time,
}

impl Operation for ListNotifications {
    const ABOUT: About = About::viewer("list_notifications").tool();
    type Output = Paged<Notification>;
}

impl Query for ListNotifications {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let channels = cx.db.channels().await?;
        let (channels, pagination) = page_of(&channels, self.page, self.per_page);
        let mut items = Vec::new();
        for channel in channels {
            items.push(Notification {
                id: channel.id,
                name: channel.fields.name.clone(),
                provider: channel.fields.kind.clone(),
                monitor_ids: cx.db.channel_monitors(channel.id).await?,
                created_at: channel.created_at,
                updated_at: channel.updated_at,
            });
        }
        Ok(Paged { items, pagination })
    }
}

/// List the probes that check from other networks. Each one's name is also a region.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListPrivateLocations {
    page: PageNumber,
    per_page: PerPage<50, 100>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrivateLocation {
    id: LocationId,
    name: String,
    /// `error` unless its probe has called lately.
    status: State,
    metadata: Map<String, Value>,
    monitor_ids: Vec<MonitorId>,
    last_seen_at: Option<Time>,
    created_at: Time,
    /// Always null.
    updated_at: Option<Time>,
}

impl Operation for ListPrivateLocations {
    const ABOUT: About = About::viewer("list_private_locations").tool();
    type Output = Paged<PrivateLocation>;
}

impl Query for ListPrivateLocations {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let mut probes = cx.db.locations().await?;
        probes.retain(|location| !location.is_server());
        let (probes, pagination) = page_of(&probes, self.page, self.per_page);
        let mut items = Vec::new();
        for probe in probes {
            let is_online = probe.presence(cx.now) == Presence::Online;
            items.push(PrivateLocation {
                id: probe.id,
                name: probe.name.clone(),
                status: if is_online { State::Active } else { State::Error },
                metadata: given(json!({ "label": probe.label, "version": probe.version })),
                monitor_ids: cx.db.monitors_at(&probe.name).await?,
                last_seen_at: probe.last_seen_at,
                created_at: probe.created_at,
                updated_at: None,
            });
        }
        Ok(Paged { items, pagination })
    }
}
