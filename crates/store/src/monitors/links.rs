//! What a monitor is tied to: its group, dependencies, locations, tags and channels.

use std::collections::HashMap;

use belfry_domain::history::SERVER;
use belfry_domain::id::{ChannelId, MonitorId, TagId};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::rows::among;
use crate::{Db, Json, Result, Tx};

/// Each list is in order of id, or of name if it has no ids.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Links {
    /// The monitors that this one cannot work without.
    pub depends_on: Vec<MonitorId>,
    /// Where it is checked from. Never empty.
    pub locations: Vec<String>,
    pub tags: Vec<TagLink>,
    /// The channels that it alerts.
    pub notifications: Vec<ChannelLink>,
}

impl Default for Links {
    fn default() -> Self {
        let (depends_on, tags, notifications) = <_>::default();
        Self { depends_on, locations: vec![SERVER.to_owned()], tags, notifications }
    }
}

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct TagLink {
        pub id: TagId,
        pub name: String,
        pub color: String,
        pub value: Option<String>,
    }
}

record! {
    #[derive(Copy, Serialize, JsonSchema)]
    pub struct ChannelLink {
        pub channel_id: ChannelId,
        /// Alerted only once the monitor has been down for its `escalation_minutes`.
        pub escalation: bool,
    }
}

impl Db {
    /// A monitor whose links are the default has no entry.
    pub async fn links(&mut self, ids: &[MonitorId]) -> Result<HashMap<MonitorId, Links>> {
        let mut links: HashMap<MonitorId, Links> = HashMap::new();
        let (among, ids) = among(ids);
        let select =
            |columns| format!("SELECT monitor_id, {columns} WHERE monitor_id {among} ORDER BY 2");
        for (id, dependency) in self.all(&select("depends_on FROM dependencies"), &ids).await? {
            links.entry(id).or_default().depends_on.push(dependency);
        }
        let locations: Vec<(MonitorId, String)> =
            self.all(&select("location FROM monitor_locations"), &ids).await?;
        // Sorted here, since the engines order text differently.
        for (id, locations) in locations.into_iter().sorted().into_group_map() {
            links.entry(id).or_default().locations = locations;
        }
        let tags = select("tag_id, name, color, value FROM monitor_tags JOIN tags ON id = tag_id");
        for (id, tag) in self.all(&tags, &ids).await? {
            links.entry(id).or_default().tags.push(tag);
        }
        let channels = select("channel_id, escalation FROM monitor_channels");
        for (id, channel) in self.all(&channels, &ids).await? {
            links.entry(id).or_default().notifications.push(channel);
        }
        Ok(links)
    }

    /// Every pair of a monitor and one that it depends on.
    pub async fn dependencies(&mut self) -> Result<Vec<(MonitorId, MonitorId)>> {
        self.all("SELECT monitor_id, depends_on FROM dependencies", params![]).await
    }

    /// Every pair of a monitor and its group.
    pub async fn parents(&mut self) -> Result<Vec<(MonitorId, MonitorId)>> {
        self.all("SELECT id, parent_id FROM monitors WHERE parent_id IS NOT NULL", params![]).await
    }

    /// Each channel's id and name, and whether new monitors get it by default.
    pub async fn channel_labels(&mut self) -> Result<Vec<(ChannelId, String, bool)>> {
        self.all("SELECT id, name, is_default FROM channels ORDER BY id", params![]).await
    }
}

impl Tx {
    pub async fn set_links(&mut self, links: &[(MonitorId, Links)]) -> Result<()> {
        let (among, ids) = among(&links.iter().map(|(id, _)| *id).collect_vec());
        for table in ["dependencies", "monitor_locations", "monitor_tags", "monitor_channels"] {
            self.execute(&format!("DELETE FROM {table} WHERE monitor_id {among}"), &ids).await?;
        }
        let (mut dependencies, mut locations) = (Vec::new(), Vec::new());
        let (mut tags, mut channels) = (Vec::new(), Vec::new());
        for (id, links) in links {
            dependencies.extend(links.depends_on.iter().map(|dependency| row![id, dependency]));
            if links.locations != [SERVER] {
                locations.extend(links.locations.iter().map(|location| row![id, location]));
            }
            tags.extend(links.tags.iter().map(|tag| row![id, tag.id, tag.value]));
            channels.extend(
                links.notifications.iter().map(|it| row![id, it.channel_id, it.escalation]),
            );
        }
        self.insert_all::<(), _>("INSERT INTO dependencies", dependencies, "").await?;
        self.insert_all::<(), _>("INSERT INTO monitor_locations", locations, "").await?;
        self.insert_all::<(), _>("INSERT INTO monitor_tags", tags, "").await?;
        self.insert_all::<(), _>("INSERT INTO monitor_channels", channels, "").await.map(drop)
    }

    /// Takes pairs of a group, or none, and a monitor to put there.
    pub async fn set_parents(&mut self, moves: &[(Option<MonitorId>, MonitorId)]) -> Result<()> {
        let sql =
            "UPDATE monitors SET parent_id = $2 WHERE id IN (SELECT value FROM json_each($1))";
        for (parent, members) in moves.iter().copied().into_group_map() {
            self.execute(sql, params![Json(members), parent]).await?;
        }
        Ok(())
    }
}
