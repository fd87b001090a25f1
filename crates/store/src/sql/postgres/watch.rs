//! One connection apart from the pool, which hears other nodes' news, reads the server's clock, and
//! notices when the server has gone silent.

use std::sync::PoisonError;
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
const TOLERATED_SKEW: Duration = Duration::from_millis(200);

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

    /// How far the server's clock is ahead of this machine's.
    pub fn skew_ms(&self) -> i64 {
        let (theirs, ours) = (self.time(), own_time());
        let apart = theirs.abs_diff(ours).as_millis() as i64;
        if theirs > ours { apart } else { -apart }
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
        let ask =
            sqlx::query("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)");
        let asked_at = Instant::now();
        let read: i64 = ask.fetch_one(server).await?.try_get(0)?;
        let (read, took) = (Duration::from_millis(read.unsigned_abs()), asked_at.elapsed());
        let plausible = read.saturating_sub(TOLERATED_SKEW)..=read + took + TOLERATED_SKEW;
        if !plausible.contains(&self.time()) {
            let time = Some(own_time()).filter(|it| plausible.contains(it));
            *self.clock.write().unwrap_or_else(PoisonError::into_inner) =
                (time.unwrap_or(read + took / 2), std::time::Instant::now());
        }
        Ok(())
    }

    fn time(&self) -> Duration {
        let (time, at) = *self.clock.read().unwrap_or_else(PoisonError::into_inner);
        time + at.elapsed()
    }
}

fn own_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
