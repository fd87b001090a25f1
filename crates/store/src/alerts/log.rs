//! How deliveries have fared.

use belfry_domain::Time;
use belfry_domain::alert::Alert;
use belfry_domain::id::{ChannelId, DeliveryId};

use super::DeliveryState;
use crate::{Db, Json, Result, Slice, Tx};

record! {
    pub struct ChannelHealth {
        pub id: ChannelId,
        pub name: String,
        pub kind: String,
        pub queued: u64,
        /// Totals since the channel was made.
        pub sent: u64,
        pub failed: u64,
        pub failed_attempts: u64,
        /// None once an attempt succeeds.
        pub failing_since: Option<Time>,
        pub last_error: Option<String>,
        pub last_sent_at: Option<Time>,
        pub next_attempt_at: Option<Time>,
    }
}

record! {
    pub struct Delivery {
        pub id: DeliveryId,
        pub state: DeliveryState,
        pub queued_at: Time,
        pub finished_at: Option<Time>,
        pub attempts: u32,
        pub error: Option<String>,
        pub alert: Json<Alert>,
    }
}

impl Db {
    /// Every channel's, by id.
    pub async fn channel_health(&mut self) -> Result<Vec<ChannelHealth>> {
        let sql = "SELECT channels.id, name, kind,
                       (SELECT COUNT(*) FROM deliveries WHERE lane_id = lanes.id AND state = 'queued'),
                       COALESCE(sent, 0), COALESCE(failed, 0), COALESCE(failed_attempts, 0),
                       failing_since, last_error, last_sent_at, due_at
                   FROM channels LEFT JOIN lanes ON channel_id = channels.id ORDER BY channels.id";
        self.all(sql, params![]).await
    }

    pub async fn failing_channels(&mut self) -> Result<Vec<ChannelId>> {
        let sql = "SELECT channel_id FROM lanes WHERE channel_id > 0 AND failing_since IS NOT NULL";
        self.all(sql, params![]).await
    }

    /// A channel's deliveries, newest first.
    pub async fn deliveries(
        &mut self,
        channel: ChannelId,
        state: Option<DeliveryState>,
        slice: Slice,
    ) -> Result<Vec<Delivery>> {
        let test = match state {
            None | Some(DeliveryState::Sent) => "state = COALESCE($2, state)",
            // These are few, and have an index of their own.
            Some(_) => "state = $2 AND state <> 'sent'",
        };
        let sql = format!(
            "SELECT id, state, queued_at, finished_at, attempts, error, alert FROM deliveries
             WHERE lane_id = (SELECT id FROM lanes WHERE channel_id = $1)
             AND {test} AND id < $3 ORDER BY id DESC LIMIT $4"
        );
        self.all(&sql, params![channel, state, slice.below(), slice.limit]).await
    }
}

impl Tx {
    /// Forgets up to `most` deliveries that finished before `time`, and says if there may be more.
    pub async fn prune_deliveries(&mut self, time: Time, most: usize) -> Result<bool> {
        let sql = "DELETE FROM deliveries WHERE id IN (
                       SELECT id FROM deliveries WHERE finished_at < $1 LIMIT $2)";
        Ok(self.execute(sql, params![time, most]).await? == most as u64)
    }
}
