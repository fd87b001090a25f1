//! The change sequence, by which every running process learns that there is something to read.
//!
//! It lives in one row, which a transaction updates first. Such transactions therefore run one at
//! a time on either engine, and commit in the order of their numbers.

use std::time::Duration;

use tokio::sync::{Notify, watch};

use crate::{Result, Store, Tx};

/// How soon another process's change is seen on SQLite, which cannot tell of one.
const POLL: Duration = Duration::from_millis(250);

record! {
    #[derive(Copy, Default, Eq, PartialOrd, Ord)]
    pub struct Sequence {
        /// Advanced by every operation that writes.
        pub edits: i64,
        /// Advanced by what Belfry observes: a status that changed, a signal that arrived.
        pub events: i64,
    }
}

impl Store {
    /// A durable transaction that advances [`Sequence::edits`].
    pub async fn edit(&self) -> Result<Tx> {
        self.advance(Sequence { edits: 1, events: 0 }).await
    }

    /// A durable transaction that advances [`Sequence::events`].
    pub async fn event(&self) -> Result<Tx> {
        self.advance(Sequence { edits: 0, events: 1 }).await
    }

    async fn advance(&self, by: Sequence) -> Result<Tx> {
        let mut tx = self.write().await?;
        let sql = "UPDATE change_sequence SET edits = edits + $1, events = events + $2
                   RETURNING edits, events";
        tx.sequence = Some(tx.one(sql, params![by.edits, by.events]).await?);
        Ok(tx)
    }

    /// Moves at once with this process's commits, and with others' while [`Self::follow`] runs.
    pub fn changes(&self) -> watch::Receiver<Sequence> {
        self.sequence().subscribe()
    }

    /// Follows other processes' commits, until the database fails.
    pub async fn follow(&self) -> Result<()> {
        let Some(server) = self.pool().shared() else {
            loop {
                tokio::time::sleep(POLL).await;
                self.catch_up().await?;
            }
        };
        let woken = Notify::new();
        let read = async {
            loop {
                woken.notified().await;
                self.nudged().send_replace(());
                self.catch_up().await?;
            }
        };
        tokio::select! {
            failed = server.watch(|| woken.notify_one()) => failed,
            failed = read => failed,
        }
    }

    pub(crate) async fn catch_up(&self) -> Result<()> {
        let sql = "SELECT edits, events FROM change_sequence";
        let known = *self.sequence().borrow();
        let stored: Sequence = self.read().await?.one(sql, params![]).await?;
        if stored.edits < known.edits || stored.events < known.events {
            // Nothing would count as news until it had caught up by itself.
            tracing::warn!("the database has lost its latest changes, as after a failover");
            let edits = (known.edits - stored.edits).max(0) + 1;
            let events = (known.events - stored.events).max(0) + 1;
            return self.advance(Sequence { edits, events }).await?.commit().await;
        }
        self.reached(stored);
        Ok(())
    }

    pub(crate) fn reached(&self, sequence: Sequence) {
        self.sequence().send_if_modified(|known| {
            let is_news = sequence > *known;
            *known = sequence.max(*known);
            is_news
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    #[tokio::test]
    async fn a_database_that_has_gone_back_in_time_is_still_followed() {
        let folder = tempfile::tempdir().unwrap();
        let options =
            Options { data_dir: folder.path().into(), database_url: None, secret_key: None };
        let store = Store::open(&options).await.unwrap();
        store.advance(Sequence { edits: 10, events: 10 }).await.unwrap().commit().await.unwrap();
        let mut tx = store.write().await.unwrap();
        tx.execute("UPDATE change_sequence SET edits = 9", params![]).await.unwrap();
        tx.commit().await.unwrap();

        store.catch_up().await.unwrap();
        store.event().await.unwrap().commit().await.unwrap();

        assert_eq!(*store.changes().borrow(), Sequence { edits: 11, events: 12 });
    }
}
