//! Short claims on named work, so that one node does it at a time.
//!
//! Each claim has a higher fence than the last. A holder that stalled and was replaced finds its
//! fence out of date, and cannot write.

use belfry_domain::Time;

use crate::{Error, Result, Store, Tx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    name: String,
    fence: i64,
}

impl Store {
    /// Takes the lease if it is free, has run out, or is this node's own from before a restart.
    pub async fn claim(&self, name: &str, now: Time, until: Time) -> Result<Option<Lease>> {
        let sql = "INSERT INTO leases (name, node, fence, expires_at) VALUES ($1, $2, 1, $4)
                   ON CONFLICT (name) DO UPDATE
                   SET node = $2, fence = leases.fence + 1, expires_at = $4
                   WHERE leases.node = $2 OR leases.expires_at <= $3
                   RETURNING fence";
        let mut tx = self.write_routine().await?;
        let fence = tx.optional(sql, params![name, self.node(), now, until]).await?;
        tx.commit().await?;
        Ok(fence.map(|fence| Lease { name: name.to_owned(), fence }))
    }
}

impl Tx {
    /// Keeps the lease until `until`, or fails with [`Error::LeaseLost`]. Every transaction that
    /// records leased work calls this or [`Self::release`].
    pub async fn renew(&mut self, lease: &Lease, until: Time) -> Result<()> {
        let sql = "UPDATE leases SET expires_at = $3 WHERE name = $1 AND fence = $2";
        match self.execute(sql, params![lease.name, lease.fence, until]).await? {
            0 => Err(Error::LeaseLost(lease.name.clone())),
            _ => Ok(()),
        }
    }

    pub async fn release(&mut self, lease: &Lease) -> Result<()> {
        self.renew(lease, Time::EPOCH).await
    }
}
