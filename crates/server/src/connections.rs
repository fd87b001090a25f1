//! Accepting connections, and letting them finish at shutdown.

use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// Also how long an idle connection is kept, so longer than a proxy usually keeps its own.
const HEADERS_TIMEOUT: Duration = Duration::from_secs(75);
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// Speaks HTTP/1.1 and cleartext HTTP/2. Handlers may extract `ConnectInfo<SocketAddr>`.
pub async fn serve(mut listener: TcpListener, router: Router, shutdown: CancellationToken) {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(HEADERS_TIMEOUT);
    builder.http2().timer(TokioTimer::new()).keep_alive_interval(HEADERS_TIMEOUT);
    // Turns handlers into routes once, and not on every request.
    let router: Router = router.with_state(());
    let connections = GracefulShutdown::new();

    while let Some((stream, peer)) =
        shutdown.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        // Failing only means that the peer is already gone.
        stream.set_nodelay(true).ok();
        let router = router.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            router.clone().oneshot(request)
        });
        let connection = builder.serve_connection(TokioIo::new(stream), service).into_owned();
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    tokio::time::timeout(SHUTDOWN_GRACE, connections.shutdown()).await.ok();
}
