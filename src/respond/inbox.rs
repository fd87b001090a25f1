//! Putting events on disk before they are acknowledged. Those that arrive together share one sync,
//! so a storm costs few.

use belfry_domain::signal::Signal;
use belfry_net::Clock;
use belfry_store::Store;
use tokio::sync::{mpsc, oneshot};

const LARGEST_BATCH: usize = 1024;

#[derive(Clone)]
pub struct Inbox(mpsc::Sender<Arrival>);

struct Arrival {
    platform: &'static str,
    signal: Signal,
    /// Dropped if the signal could not be stored.
    is_news: oneshot::Sender<bool>,
}

impl Inbox {
    pub fn open(store: Store) -> Self {
        let (inbox, mut arrivals) = mpsc::channel(LARGEST_BATCH);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while arrivals.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
                if let Err(error) = record(&store, std::mem::take(&mut batch)).await {
                    tracing::error!(%error, "could not store events");
                }
            }
        });
        Self(inbox)
    }

    /// Whether the signal was news, once it is on disk. `None` if it could not be stored.
    pub async fn put(&self, platform: &'static str, signal: Signal) -> Option<bool> {
        let (is_news, stored) = oneshot::channel();
        self.0.send(Arrival { platform, signal, is_news }).await.ok()?;
        stored.await.ok()
    }
}

async fn record(store: &Store, batch: Vec<Arrival>) -> belfry_store::Result<()> {
    let mut tx = store.event().await?;
    let (now, mut news) = (store.agreed_time(Clock::system().now()), Vec::new());
    for alike in batch.chunk_by(|one, next| one.platform == next.platform) {
        let signals = alike.iter().map(|arrival| arrival.signal.clone()).collect();
        news.extend(tx.record_signals(alike[0].platform, signals, now).await?);
    }
    tx.commit().await?;
    for (arrival, is_news) in batch.into_iter().zip(news) {
        // A sender that has hung up will repeat the event, and be told that it is a duplicate.
        arrival.is_news.send(is_news).ok();
    }
    Ok(())
}
