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
        // Nodes that stand by ask often, and should neither write nor wait for the holder's locks.
        let sql = "SELECT 1 FROM leases WHERE name = $1 AND node <> $2 AND expires_at > $3";
        let with = &row![name, self.node(), now];
        if self.read().await?.optional::<i64>(sql, with).await?.is_some() {
            return Ok(None);
        }
        let mut tx = self.write_routine().await?;
        let lease = tx.claim(name, now, until).await?;
        tx.commit().await.map(|()| lease)
    }
}

impl Tx {
    pub(crate) async fn claim(
        &mut self,
        name: &str,
        now: Time,
        until: Time,
    ) -> Result<Option<Lease>> {
        // A first fence is the time, and so above those of a lease of that name that was deleted.
        let sql = "INSERT INTO leases (name, node, fence, expires_at) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (name) DO UPDATE
                   SET node = $2, fence = leases.fence + 1, expires_at = $4
                   WHERE leases.node = $2 OR leases.expires_at <= $3
                   RETURNING fence";
        let with = &row![name, self.store().node(), now, until];
        let fence = self.optional(sql, with).await?;
        Ok(fence.map(|fence| Lease { name: name.to_owned(), fence }))
    }

    /// Keeps the lease until `until`, or fails with [`Error::LeaseLost`]. Every transaction that
    /// records leased work calls this or [`Self::release`].
    pub async fn renew(&mut self, lease: &Lease, until: Time) -> Result<()> {
        // With the node, since a claim that the database lost in a crash gives its fence out twice.
        let sql = "UPDATE leases SET expires_at = $4 WHERE name = $1 AND node = $2 AND fence = $3";
        let with = &row![lease.name, self.store().node(), lease.fence, until];
        held(&lease.name, self.execute(sql, with).await?)
    }

    /// For work done apart from its [`Lease`]: no other node can claim `name` before this commits.
    pub async fn require_lease(&mut self, name: &str, now: Time) -> Result<()> {
        let sql = "UPDATE leases SET node = $2 WHERE name = $1 AND node = $2 AND expires_at > $3";
        let with = &row![name, self.store().node(), now];
        held(name, self.execute(sql, with).await?)
    }

    pub async fn release(&mut self, lease: &Lease) -> Result<()> {
        let sql = "DELETE FROM leases WHERE name = $1 AND node = $2 AND fence = $3";
        let with = &row![lease.name, self.store().node(), lease.fence];
        held(&lease.name, self.execute(sql, with).await?)
    }
}

fn held(name: &str, rows: u64) -> Result<()> {
    if rows == 0 { Err(Error::LeaseLost(name.to_owned())) } else { Ok(()) }
}
