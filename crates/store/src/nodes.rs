//! The nodes that share a database. Each holds a lease on its own name, and one that lets that run
//! out is evicted by the others: its writes are undone, and all its leases are free at once.

use std::time::{Duration, Instant};

use belfry_domain::Time;

use crate::{Db, Lease, Result, Store, Tx};

const ATTEND_EVERY: Duration = Duration::from_millis(500);
/// How long a node may be silent before its work passes to others.
const PRESENCE: Duration = Duration::from_secs(5);

/// A node that could not reach the database gives the others this long to find it again too, which
/// is more than a loop's longest pause between tries.
const TIME_TO_RETURN: Duration = Duration::from_secs(6);

impl Store {
    /// Whether other nodes may be running on this database.
    pub fn is_shared(&self) -> bool {
        self.pool().shared().is_some()
    }

    /// What the database's clock reads when this machine's reads `now`. Nodes go by that one, so a
    /// wrong clock on one of them steals no lease and reorders no checks.
    pub fn agreed_time(&self, now: Time) -> Time {
        let skew = self.pool().shared().map_or(0, |server| server.skew_ms());
        Time::from_millis(now.millis() + skew)
    }

    /// Keeps this node present, and evicts those that are not, until the database fails.
    pub async fn attend(&self, clock: impl Fn() -> Time) -> Result<()> {
        if !self.is_shared() {
            return std::future::pending().await;
        }
        let [mut present_since, mut seen_at] = [Instant::now(); 2];
        loop {
            self.be_present(clock()).await?;
            if std::mem::replace(&mut seen_at, Instant::now()).elapsed() > PRESENCE / 2 {
                present_since = seen_at;
            }
            if present_since.elapsed() >= TIME_TO_RETURN {
                self.evict_the_absent(clock()).await?;
            }
            tokio::time::sleep(ATTEND_EVERY).await;
        }
    }

    pub async fn be_present(&self, now: Time) -> Result<()> {
        let mut tx = self.write_reserved().await?;
        tx.claim(&format!("node {}", self.node()), now, now + PRESENCE).await?;
        tx.commit().await
    }

    pub async fn evict_the_absent(&self, now: Time) -> Result<()> {
        let sql = "SELECT node FROM leases WHERE name = 'node ' || node AND expires_at <= $1";
        let absent: Vec<String> = self.write_reserved().await?.all(sql, params![now]).await?;
        for node in absent {
            self.evict(&node, now).await?;
        }
        Ok(())
    }

    async fn evict(&self, node: &str, now: Time) -> Result<()> {
        if let Some(server) = self.pool().shared() {
            server.disconnect(node).await?;
        }
        let mut tx = self.write_reserved().await?;
        let sql = "DELETE FROM leases WHERE name = 'node ' || $1 AND expires_at <= $2";
        if tx.execute(sql, params![node, now]).await? > 0 {
            tx.free_leases_of(node).await?;
            tracing::warn!(node, "a node has gone silent; its work passes to the others");
        }
        tx.commit().await
    }

    /// Hands all this node's work on at once. Call it when its loops have ended.
    pub async fn leave(&self) -> Result<()> {
        let mut tx = self.write_reserved().await?;
        tx.free_leases_of(self.node()).await?;
        tx.commit().await
    }

    /// This node's claim to a share of the checks. It counts only once it has been renewed.
    pub async fn claim_share(&self, now: Time) -> Result<Option<Lease>> {
        self.claim(&format!("share {}", self.node()), now, now).await
    }
}

impl Tx {
    async fn free_leases_of(&mut self, node: &str) -> Result<()> {
        self.execute("DELETE FROM leases WHERE node = $1", params![node]).await.map(drop)
    }
}

impl Db {
    /// The nodes that take a share of the checks, in order.
    pub async fn sharing_nodes(&mut self, now: Time) -> Result<Vec<String>> {
        let sql = "SELECT node FROM leases WHERE name = 'share ' || node AND expires_at > $1
                   ORDER BY node";
        self.all(sql, params![now]).await
    }
}
