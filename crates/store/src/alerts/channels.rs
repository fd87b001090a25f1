//! Where alerts go.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::alert::{Audience, Style};
use belfry_domain::id::{ChannelId, MonitorId};

use crate::sql::{FromRow, Record, Row};
use crate::{Db, Result, Sealed, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub id: ChannelId,
    pub created_at: Time,
    pub updated_at: Time,
    pub fields: ChannelFields,
}

impl FromRow for Channel {
    fn from_row(row: &mut dyn Row) -> Result<Self> {
        let (id, created_at, updated_at, fields) = FromRow::from_row(row)?;
        Ok(Self { id, created_at, updated_at, fields })
    }
}

record! {
    /// What an edit sets.
    pub struct ChannelFields {
        pub name: String,
        pub kind: String,
        pub style: Style,
        pub active: bool,
        pub urgent_only: bool,
        pub is_default: bool,
        pub sealed: Sealed,
    }
}

fn select(rest: &str) -> String {
    format!("SELECT id, created_at, updated_at, {} FROM channels {rest}", ChannelFields::COLUMNS)
}

impl Db {
    pub async fn channels(&mut self) -> Result<Vec<Channel>> {
        self.all(&select("ORDER BY id"), params![]).await
    }

    pub async fn channel(&mut self, id: ChannelId) -> Result<Option<Channel>> {
        self.optional(&select("WHERE id = $1"), params![id]).await
    }

    pub async fn channel_named(&mut self, name: &str) -> Result<Option<Channel>> {
        self.optional(&select("WHERE name = $1"), params![name]).await
    }

    /// The channels that are switched on.
    pub async fn audiences(&mut self) -> Result<HashMap<ChannelId, Audience>> {
        let sql = "SELECT id, style, urgent_only FROM channels WHERE active = 1";
        let rows: Vec<(ChannelId, Style, bool)> = self.all(sql, params![]).await?;
        let audience = |(id, style, urgent_only)| (id, Audience { style, urgent_only });
        Ok(rows.into_iter().map(audience).collect())
    }

    /// The monitors that alert it, by ascending id.
    pub async fn channel_monitors(&mut self, id: ChannelId) -> Result<Vec<MonitorId>> {
        let sql = "SELECT monitor_id FROM monitor_channels WHERE channel_id = $1 ORDER BY 1";
        self.all(sql, params![id]).await
    }

    /// How many monitors alert each channel that has any.
    pub async fn channel_monitor_counts(&mut self) -> Result<HashMap<ChannelId, u64>> {
        let sql = "SELECT channel_id, COUNT(*) FROM monitor_channels GROUP BY channel_id";
        Ok(self.all::<(ChannelId, u64)>(sql, params![]).await?.into_iter().collect())
    }
}

impl Tx {
    pub async fn insert_channel(&mut self, fields: &ChannelFields, now: Time) -> Result<ChannelId> {
        let head =
            format!("INSERT INTO channels ({}, created_at, updated_at)", ChannelFields::COLUMNS);
        let mut values = fields.values();
        values.extend(row![now, now]);
        self.insert_one(&head, &values).await
    }

    /// The channel is tried again at once, since the edit may have mended it.
    pub async fn update_channel(
        &mut self,
        id: ChannelId,
        fields: &ChannelFields,
        now: Time,
    ) -> Result<()> {
        self.update("channels", id, fields).await?;
        self.execute("UPDATE channels SET updated_at = $2 WHERE id = $1", params![id, now]).await?;
        self.retry_channel(id, now).await
    }

    pub async fn delete_channels(&mut self, ids: &[ChannelId]) -> Result<()> {
        self.delete("channels", ids).await
    }

    /// Gives the channel to every monitor that lacks it.
    pub async fn link_channel_to_all(&mut self, id: ChannelId) -> Result<()> {
        let sql = "INSERT INTO monitor_channels (monitor_id, channel_id, escalation)
                   SELECT id, $1, 0 FROM monitors WHERE TRUE ON CONFLICT DO NOTHING";
        self.execute(sql, params![id]).await.map(drop)
    }
}
