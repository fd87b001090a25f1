//! Taking messages from the outbox. A delivery stays queued until its outcome is recorded.

use belfry_domain::Time;
use belfry_domain::alert::Alert;
use belfry_domain::id::{ChannelId, DeliveryId};

use super::DeliveryState;
use crate::sql::Record;
use crate::{Db, Json, Lease, Result, Sealed, Tx};

pub type LaneId = i64;

record! {
    #[derive(Copy)]
    pub struct Lane {
        pub id: LaneId,
        /// None for a subscriber's.
        pub channel_id: Option<ChannelId>,
        pub due_at: Option<Time>,
        /// Where the message that is being tried ends, so that a repeat holds the same alerts.
        pub through: Option<DeliveryId>,
    }
}

record! {
    pub struct Queued {
        pub id: DeliveryId,
        pub queued_at: Time,
        pub attempts: usize,
        alert: Option<String>,
        pub letter: Option<Sealed>,
        /// Earlier alerts had its key, and none of them arrived or still can.
        pub is_unheralded: bool,
    }
}

impl Queued {
    /// None for a letter, or for a row that cannot be read, which must not block its lane.
    pub fn alert(&self) -> Option<Alert> {
        serde_json::from_str(self.alert.as_ref()?).ok()
    }
}

/// Which lanes a node has room for.
pub struct Wanted {
    pub now: Time,
    pub busy: Vec<LaneId>,
    pub most_subscribers: usize,
}

impl Db {
    /// Every channel's lane that is due, and the subscribers' that have waited longest, unless this
    /// node is `busy` with it or another holds it.
    pub async fn due_lanes(&mut self, wanted: &Wanted) -> Result<Vec<Lane>> {
        self.find_due_lanes(wanted, "").await
    }

    async fn find_due_lanes(&mut self, wanted: &Wanted, locking: &str) -> Result<Vec<Lane>> {
        let Wanted { now, busy, most_subscribers } = wanted;
        let mut due = Vec::new();
        // Here and below, `+ 0` keeps the planner from choosing that column's index.
        for (kind, order, most) in [
            ("channel_id > 0 AND due_at + 0 <= $1", "channel_id", i64::MAX),
            ("due_at <= $1 AND subscriber_id + 0 > 0", "due_at", *most_subscribers as i64),
        ] {
            let sql = format!(
                "SELECT {} FROM lanes WHERE {kind}
                 AND id NOT IN (SELECT value FROM json_each($2)) AND NOT EXISTS (
                     SELECT 1 FROM leases
                     WHERE name = 'lane ' || lanes.id AND node <> $3 AND expires_at > $1)
                 ORDER BY {order} LIMIT $4 {locking}",
                Lane::COLUMNS
            );
            let node = self.store().node().to_owned();
            due.extend(self.all::<Lane>(&sql, params![now, Json(busy), node, most]).await?);
        }
        Ok(due)
    }

    /// When a lane or a watch next falls due, after `now`.
    pub async fn next_alert_work(&mut self, now: Time) -> Result<Option<Time>> {
        let sql = "SELECT (SELECT MIN(due_at) FROM lanes WHERE due_at > $1),
                          (SELECT MIN(review_at) FROM watches WHERE review_at > $1)";
        let (lane, watch): (Option<Time>, Option<Time>) = self.one(sql, params![now]).await?;
        Ok(lane.into_iter().chain(watch).min())
    }

    pub async fn lane(&mut self, id: LaneId) -> Result<Option<Lane>> {
        self.find("lanes", "id", id).await
    }

    /// The front of a lane, up to its `through`.
    pub async fn queued(&mut self, lane: Lane, most: usize) -> Result<Vec<Queued>> {
        let sql = "SELECT id, queued_at, attempts, alert, letter, CAST(COALESCE((
                       SELECT MIN(CASE WHEN state IN ('sent', 'queued') THEN 0 ELSE 1 END)
                       FROM deliveries AS earlier
                       WHERE lane_id = $1 AND alert_key = this.alert_key AND id + 0 < this.id
                   ), 0) AS BIGINT)
                   FROM deliveries AS this
                   WHERE lane_id = $1 AND state = 'queued' AND id <= $2 ORDER BY id LIMIT $3";
        let through = lane.through.map_or(i64::MAX, i64::from);
        self.all(sql, params![lane.id, through, most]).await
    }

    /// The deliveries that have waited in a lane since `time` or before.
    pub async fn queued_by(&mut self, lane: LaneId, time: Time) -> Result<Vec<DeliveryId>> {
        let sql = "SELECT id FROM deliveries
                   WHERE lane_id = $1 AND state = 'queued' AND queued_at <= $2";
        self.all(sql, params![lane, time]).await
    }

    /// When a lane's latest deliveries were sent, newest first.
    pub async fn recently_sent(&mut self, lane: LaneId, most: usize) -> Result<Vec<Time>> {
        let sql = "SELECT finished_at FROM deliveries WHERE lane_id = $1 AND state = 'sent'
                   ORDER BY id DESC LIMIT $2";
        self.all(sql, params![lane, most]).await
    }
}

impl Tx {
    /// Leases what [`Db::due_lanes`] gives. Nodes that ask together get different lanes.
    pub async fn claim_lanes(
        &mut self,
        wanted: &Wanted,
        until: Time,
    ) -> Result<Vec<(Lane, Lease)>> {
        let (locking, mut claimed) = (self.sql.skipping_locked(), Vec::new());
        for lane in self.find_due_lanes(wanted, locking).await? {
            let lease = self.claim(&format!("lane {}", lane.id), wanted.now, until).await?;
            claimed.extend(lease.map(|lease| (lane, lease)));
        }
        Ok(claimed)
    }

    /// Call it before changing a lane. Deleting its channel or subscriber locks that first and the
    /// lane second, and the other order would deadlock.
    pub async fn keep_owner_of(&mut self, lane: LaneId) -> Result<()> {
        for (table, owner) in [("channels", "channel_id"), ("subscribers", "subscriber_id")] {
            let sql = format!(
                "SELECT 1 FROM {table} WHERE id = (SELECT {owner} FROM lanes WHERE id = $1) {}",
                self.sql.keeping_rows()
            );
            self.all::<i64>(&sql, params![lane]).await?;
        }
        Ok(())
    }

    /// Sets when the lane is next served and where its next message ends. An empty lane rests.
    pub async fn schedule_lane(
        &mut self,
        lane: LaneId,
        due_at: Time,
        through: Option<DeliveryId>,
    ) -> Result<()> {
        let sql = "UPDATE lanes SET due_at = $2, through = $3 WHERE id = $1";
        self.execute(sql, params![lane, due_at, through]).await?;
        // A statement of its own, so that it sees whatever was committed while the first waited.
        let sql = "UPDATE lanes SET due_at = NULL WHERE id = $1 AND NOT EXISTS (
                       SELECT 1 FROM deliveries WHERE lane_id = $1 AND state = 'queued')";
        self.execute(sql, params![lane]).await.map(drop)
    }

    /// Counts one attempt at these deliveries, which failed if there is an `error`.
    pub async fn note_attempt(
        &mut self,
        lane: LaneId,
        deliveries: &[DeliveryId],
        error: Option<&str>,
        now: Time,
    ) -> Result<()> {
        let sql = match error {
            None => "UPDATE lanes SET failing_since = NULL, last_error = $3, last_sent_at = $2",
            Some(_) => {
                "UPDATE lanes SET failing_since = COALESCE(failing_since, $2), last_error = $3,
                 failed_attempts = failed_attempts + 1"
            }
        };
        self.execute(&format!("{sql} WHERE id = $1"), params![lane, now, error]).await?;
        let sql = "UPDATE deliveries SET attempts = attempts + 1, error = $2
                   WHERE id IN (SELECT value FROM json_each($1))";
        self.execute(sql, params![Json(deliveries), error]).await.map(drop)
    }

    /// Takes these deliveries off their lane. `why` replaces the last attempt's error.
    pub async fn finish_deliveries(
        &mut self,
        lane: LaneId,
        deliveries: &[DeliveryId],
        (state, why): (DeliveryState, Option<&str>),
        now: Time,
    ) -> Result<()> {
        let count = |counted| if state == counted { deliveries.len() } else { 0 };
        let (sent, failed) = (count(DeliveryState::Sent), count(DeliveryState::Failed));
        let sql = "UPDATE lanes SET sent = sent + $2, failed = failed + $3 WHERE id = $1";
        self.execute(sql, params![lane, sent, failed]).await?;
        let sql = "UPDATE deliveries
                   SET state = $2, error = COALESCE($3, error), finished_at = $4, letter = NULL
                   WHERE id IN (SELECT value FROM json_each($1))";
        self.execute(sql, params![Json(deliveries), state, why, now]).await.map(drop)
    }
}
