//! One connection apart from the pool, which hears other nodes' news, reads the server's clock, and
//! notices when the server has gone silent.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use sqlx::postgres::PgListener;
use sqlx::{PgExecutor, Row};
use tokio::time::{Instant, timeout, timeout_at};

use super::{Pool, lazy_pool};
use crate::{Error, Result};

/// Installations in different schemas of one database do not wake each other.
pub const NOTIFY: &str = "SELECT pg_notify('belfry ' || current_schema(), '')";
const PATIENCE: Duration = Duration::from_secs(4);
/// Some proxies pass on no notifications, so there may be news this often without one.
const LOOK_ANYWAY: Duration = Duration::from_millis(750);
/// Clocks that agree this well are left alone, so that time does not jitter with the network.
const TOLERATED_SKEW_MS: i64 = 200;

impl Pool {
    /// Calls `wake` whenever another node may have committed news. Returns only on a failure.
    pub async fn watch(&self, wake: impl Fn()) -> Result<()> {
        let mut listener = self.unless_silent(self.listen()).await?;
        let mut next_look = Instant::now();
        loop {
            wake();
            if let Ok(heard) = timeout_at(next_look, listener.try_recv()).await {
                heard?;
                while listener.next_buffered().is_some() {}
            } else {
                self.unless_silent(self.compare_clocks(&mut listener)).await?;
                next_look = Instant::now() + LOOK_ANYWAY;
            }
        }
    }

    pub fn skew_ms(&self) -> i64 {
        self.skew.load(Relaxed)
    }

    async fn listen(&self) -> Result<PgListener> {
        let mut listener = PgListener::connect_with(&lazy_pool(&self.options, 1)).await?;
        let channel = sqlx::query("SELECT 'belfry ' || current_schema()");
        let channel: String = channel.fetch_one(&mut listener).await?.try_get(0)?;
        listener.listen(&channel).await?;
        Ok(listener)
    }

    async fn unless_silent<T>(&self, ask: impl Future<Output = Result<T>>) -> Result<T> {
        timeout(PATIENCE, ask).await.unwrap_or_else(|_| {
            self.abandon();
            Err(Error::Silent)
        })
    }

    pub(super) async fn compare_clocks(&self, server: impl PgExecutor<'_>) -> Result<()> {
        let ours = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let ask =
            sqlx::query("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)");
        let before = ours();
        let theirs: i64 = ask.fetch_one(server).await?.try_get(0)?;
        let (least, most) = (theirs - ours(), theirs - before);
        if !(least - TOLERATED_SKEW_MS..=most + TOLERATED_SKEW_MS).contains(&self.skew_ms()) {
            self.skew.store(least.midpoint(most), Relaxed);
        }
        Ok(())
    }
}
