//! Checks on their way to the recorder from other nodes and from probes, and nudges on their way back.
//!
//! An arrival is removed by the transaction that stores its checks, so each is stored exactly once.

use belfry_domain::Time;
use belfry_domain::relay::{Finished, Nudge};
use belfry_domain::status::Trouble;
use belfry_domain::time::MINUTE;
use itertools::Itertools;
use tokio::sync::watch;

use crate::{Db, Json, Result, Salvaged, Store, Tx};

record! {
    pub struct Arrival {
        pub id: i64,
        pub location: String,
        pub finished: Salvaged<Vec<Finished>>,
        /// What has been making a node's checks late.
        pub strain: Option<Trouble>,
    }
}

impl Store {
    /// Moves when there may be new nudges: at once for this process's, and for other nodes' while
    /// [`Self::follow`] runs.
    pub fn relayed(&self) -> watch::Receiver<()> {
        self.nudged().subscribe()
    }
}

impl Db {
    /// Oldest first, without those already `taken`. Ids may commit out of order, so no cursor would do.
    pub async fn waiting_arrivals(&mut self, taken: &[i64], limit: usize) -> Result<Vec<Arrival>> {
        let sql = "SELECT id, location, finished, strain FROM arrivals
                   WHERE id NOT IN (SELECT value FROM json_each($1)) ORDER BY id LIMIT $2";
        self.all(sql, params![Json(taken), limit]).await
    }

    /// The last minute's nudges for `location` that follow `after`, and what to give as `after`
    /// next time. Begin with 0.
    pub async fn nudges(&mut self, location: &str, after: i64) -> Result<(Vec<Nudge>, i64)> {
        let sql = "SELECT id, nudges FROM nudges WHERE id > $2 AND location = $1 ORDER BY id";
        let rows: Vec<(i64, Json<Vec<Nudge>>)> = self.all(sql, params![location, after]).await?;
        let last = rows.last().map_or(after, |(id, _)| *id);
        Ok((rows.into_iter().flat_map(|(_, Json(nudges))| nudges).collect(), last))
    }
}

impl Tx {
    pub async fn put_arrival(&mut self, location: &str, finished: &[Finished]) -> Result<()> {
        self.put_strained_arrival(location, finished, None).await
    }

    pub async fn put_strained_arrival(
        &mut self,
        location: &str,
        finished: &[Finished],
        strain: Option<Trouble>,
    ) -> Result<()> {
        let sql = "INSERT INTO arrivals (location, finished, strain) VALUES ($1, $2, $3)";
        self.execute(sql, params![location, Json(finished), strain]).await.map(drop)
    }

    pub async fn forget_arrivals(&mut self, ids: &[i64]) -> Result<()> {
        self.delete("arrivals", ids).await
    }

    /// Each goes to the location that it is paired with.
    pub async fn put_nudges(&mut self, nudges: Vec<(String, Nudge)>, now: Time) -> Result<()> {
        // Readers go by id, so ids must be committed in order.
        self.sql.take_turns("belfry nudges").await?;
        self.execute("DELETE FROM nudges WHERE sent_at < $1", params![now - MINUTE]).await?;
        let by_location = nudges.into_iter().into_group_map();
        let rows = by_location.iter().map(|(to, nudges)| row![to, now, Json(nudges)]).collect();
        self.has_nudged = true;
        let head = "INSERT INTO nudges (location, sent_at, nudges)";
        self.insert_all::<(), _>(head, rows, "").await.map(drop)
    }
}
