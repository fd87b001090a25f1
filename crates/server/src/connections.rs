//! Accepting connections, and letting them finish at shutdown.
//!
//! Their number is bounded, so that callers cannot take the descriptors that checks need. At the
//! bound, the one that has asked nothing for longest makes room: refusing the newest would let idle
//! connections keep a push out, and so cause a false outage.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::server::graceful::GracefulShutdown;
use rustix::process::{Resource, getrlimit};
use tokio::net::TcpListener;
use tokio::task::{self, AbortHandle, JoinError, JoinSet};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// Also how long an idle connection is kept, so longer than a proxy usually keeps its own.
const HEADERS_TIMEOUT: Duration = Duration::from_secs(75);
/// A request's line and headers: twice what nginx lets through.
const LARGEST_HEAD: u32 = 64 << 10;
const MOST_STREAMS: u32 = 100;
const MOST_CONNECTIONS: u64 = 4096;
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// Speaks HTTP/1.1 and cleartext HTTP/2. Handlers may extract `ConnectInfo<SocketAddr>`.
pub async fn serve(mut listener: TcpListener, router: Router, shutdown: CancellationToken) {
    let builder = builder();
    // Turns handlers into routes once, and not on every request.
    let router: Router = router.with_state(());
    let (graceful, mut open, started) = (GracefulShutdown::new(), Open::default(), Instant::now());
    let now = move || started.elapsed().as_micros() as u64;

    while let Some((stream, peer)) =
        shutdown.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        open.make_room().await;
        // Failing only means that the peer is already gone.
        stream.set_nodelay(true).ok();
        let asked_at = Arc::new(AtomicU64::new(now()));
        let (router, asking) = (router.clone(), asked_at.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            asking.store(now(), Ordering::Relaxed);
            request.extensions_mut().insert(ConnectInfo(peer));
            router.clone().oneshot(request)
        });
        let connection = builder.serve_connection(TokioIo::new(stream), service).into_owned();
        let connection = graceful.watch(connection);
        let task = open.tasks.spawn(async { drop(connection.await) });
        open.by_task.insert(task.id(), (task, asked_at));
    }
    drop(listener);
    tokio::time::timeout(SHUTDOWN_GRACE, graceful.shutdown()).await.ok();
}

fn builder() -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    (builder.http1().timer(TokioTimer::new()))
        .header_read_timeout(HEADERS_TIMEOUT)
        .max_buf_size(LARGEST_HEAD as usize);
    (builder.http2().timer(TokioTimer::new()))
        .keep_alive_interval(HEADERS_TIMEOUT)
        .max_header_list_size(LARGEST_HEAD)
        .max_concurrent_streams(MOST_STREAMS);
    builder
}

#[derive(Default)]
struct Open {
    tasks: JoinSet<()>,
    /// With when each connection's latest request came.
    by_task: HashMap<task::Id, (AbortHandle, Arc<AtomicU64>)>,
}

impl Open {
    async fn make_room(&mut self) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
        // Asked each time, since the scheduler raises the limit when it starts.
        let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        if (self.tasks.len() as u64) < (descriptors / 4).min(MOST_CONNECTIONS) {
            return;
        }
        let idlest = self.by_task.values().min_by_key(|(_, at)| at.load(Ordering::Relaxed));
        idlest.inspect(|(task, _)| task.abort());
        if let Some(ended) = self.tasks.join_next_with_id().await {
            self.forget(ended);
        }
    }

    fn forget(&mut self, ended: Result<(task::Id, ()), JoinError>) {
        self.by_task.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}
