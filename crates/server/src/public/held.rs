//! A value from the database, read once for each change and kept when it cannot be read again.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use belfry_domain::Time;
use belfry_store::Sequence;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

/// How long visitors wait for a database that does not answer.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a failing database is left alone.
const REST: Duration = Duration::from_secs(2);

pub struct Held<T> {
    current: ArcSwapOption<Entry<T>>,
    renewing: Mutex<()>,
}

struct Entry<T> {
    value: Option<Arc<T>>,
    sequence: Sequence,
    expires_at: Time,
    has_failed: bool,
}

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self { current: ArcSwapOption::empty(), renewing: Mutex::new(()) }
    }
}

impl<T> Held<T> {
    /// The value as of `sequence` or later. `renew` is given the old value and whether its time is
    /// up, and returns the new one with when that expires. If it fails, `outdate` marks the old.
    pub async fn get<Renewal: Future<Output = belfry_ops::Result<(Arc<T>, Time)>>>(
        &self,
        sequence: Sequence,
        now: Time,
        renew: impl FnOnce(Option<(Arc<T>, bool)>) -> Renewal,
        outdate: impl FnOnce(Arc<T>) -> Arc<T>,
    ) -> Option<Arc<T>> {
        let holds = |entry: &Entry<T>| entry.sequence >= sequence && now < entry.expires_at;
        if let Some(entry) = &*self.current.load()
            && (holds(entry) || entry.has_failed && self.renewing.try_lock().is_err())
        {
            return entry.value.clone();
        }

        let _alone = self.renewing.lock().await;
        let entry = self.current.load_full();
        if let Some(entry) = entry.as_deref().filter(|entry| holds(entry)) {
            return entry.value.clone();
        }
        let old = entry.and_then(|it| Some((it.value.clone()?, now >= it.expires_at)));
        let started = Instant::now();
        // Boxed, so that the many requests that renew nothing do not carry its state.
        let renewed = match timeout(PATIENCE, Box::pin(renew(old.clone()))).await {
            Ok(renewed) => renewed.map_err(|error| error.to_string()),
            Err(_) => Err("the database does not answer".to_owned()),
        };
        let has_failed = renewed.is_err();
        let (value, expires_at) = match renewed {
            Ok((value, expires_at)) => (Some(value), expires_at),
            Err(error) => {
                tracing::warn!(error, "a status page cannot be brought up to date");
                (old.map(|(old, _)| outdate(old)), now + started.elapsed() + REST)
            }
        };
        let entry = Entry { value: value.clone(), sequence, expires_at, has_failed };
        self.current.store(Some(entry.into()));
        value
    }
}
