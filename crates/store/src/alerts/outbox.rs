//! Queueing a message, in the transaction that causes it.
//!
//! A lane's row is written before its deliveries. That lock makes each lane's ids commit in order,
//! and keeps a lane from being marked empty while something is being added to it.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Letter, pace};
use belfry_domain::id::{ChannelId, MonitorId, SubscriberId};
use itertools::Itertools;

use super::LaneId;
use crate::{Db, Json, Result, Tx};

impl Db {
    /// The channels that these monitors alert first. Without monitors they are those of any
    /// monitor, and the default channels.
    pub async fn channels_to_tell(
        &mut self,
        about: &[MonitorId],
        can_wait: bool,
    ) -> Result<Vec<ChannelId>> {
        let sql = "SELECT id FROM channels WHERE active = 1 AND (urgent_only = 0 OR $1 = 0) AND (
                       $2 = 1 AND is_default = 1 OR EXISTS (
                           SELECT 1 FROM monitor_channels
                           WHERE channel_id = channels.id AND escalation = 0
                           AND ($2 = 1 OR monitor_id IN (SELECT value FROM json_each($3)))))";
        self.all(sql, params![can_wait, about.is_empty(), Json(about)]).await
    }
}

impl Tx {
    /// Whether any channel has had an alert with this key queued since then.
    pub async fn was_queued_since(&mut self, key: &str, since: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM deliveries WHERE alert_key = $1 AND queued_at >= $2
                   AND lane_id IN (SELECT id FROM lanes WHERE channel_id > 0) LIMIT 1";
        Ok(self.optional::<i64>(sql, params![key, since]).await?.is_some())
    }

    /// Queues a notice for [`Db::channels_to_tell`].
    pub async fn tell_operators(&mut self, notice: &Alert, about: &[MonitorId]) -> Result<()> {
        let channels = self.channels_to_tell(about, notice.event.can_wait()).await?;
        let alerts = channels.into_iter().map(|channel| (channel, notice.clone())).collect_vec();
        self.queue_alerts(&alerts, notice.at).await
    }

    pub async fn queue_alerts(&mut self, alerts: &[(ChannelId, Alert)], now: Time) -> Result<()> {
        let channels = alerts.iter().map(|(channel, _)| channel.0).collect();
        let lanes = self.open_lanes("channel_id", channels, now).await?;
        let row =
            |(to, alert): &(ChannelId, Alert)| row![lanes[&to.0], now, alert.key, Json(alert)];
        let head = "INSERT INTO deliveries (lane_id, queued_at, alert_key, alert)";
        self.insert_all::<(), _>(head, alerts.iter().map(row).collect(), "").await.map(drop)
    }

    pub async fn send_letters(
        &mut self,
        letters: &[(SubscriberId, Letter)],
        now: Time,
    ) -> Result<()> {
        let subscribers = letters.iter().map(|(subscriber, _)| subscriber.0).collect();
        let lanes = self.open_lanes("subscriber_id", subscribers, now).await?;
        let store = self.store().clone();
        let row =
            |(to, letter): &(SubscriberId, Letter)| row![lanes[&to.0], now, store.seal(letter)];
        let head = "INSERT INTO deliveries (lane_id, queued_at, letter)";
        self.insert_all::<(), _>(head, letters.iter().map(row).collect(), "").await.map(drop)
    }

    /// Makes the channel's lane due, and queues again what it refused in the last day. That leaves
    /// out whatever would arrive out of order, and outages that have ended since.
    pub(super) async fn retry_channel(&mut self, channel: ChannelId, now: Time) -> Result<()> {
        let sql = "UPDATE lanes SET due_at = $2 WHERE channel_id = $1 RETURNING id";
        let lane: Option<LaneId> = self.optional(sql, params![channel, now]).await?;
        let sql = "UPDATE deliveries SET state = 'queued', finished_at = NULL
                   WHERE lane_id = $1 AND state = 'failed' AND queued_at > $2
                   AND id > (SELECT COALESCE(MAX(id), 0) FROM deliveries
                             WHERE lane_id = $1 AND state = 'sent')
                   AND alert_key NOT IN (SELECT alert_key FROM deliveries
                                         WHERE lane_id = $1 AND state = 'dropped')";
        self.execute(sql, params![lane, now - pace::LIFETIME]).await.map(drop)
    }

    /// Makes each owner's lane due, unless it already waits for something.
    async fn open_lanes(
        &mut self,
        owner: &str,
        mut owners: Vec<i64>,
        now: Time,
    ) -> Result<HashMap<i64, LaneId>> {
        owners.sort_unstable();
        owners.dedup();
        let head = format!("INSERT INTO lanes ({owner}, due_at)");
        let tail = format!(
            "ON CONFLICT ({owner}) DO UPDATE SET due_at = COALESCE(lanes.due_at, excluded.due_at)
             RETURNING {owner}, id"
        );
        let rows = owners.iter().map(|owner| row![owner, now]).collect();
        Ok(self.insert_all::<(i64, LaneId), _>(&head, rows, &tail).await?.into_iter().collect())
    }
}
