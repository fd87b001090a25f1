//! Taking a port, and giving it up when asked to stop.

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Logs the address, which is how a caller that asked for port 0 learns the port.
pub async fn bind(host: &str, port: u16) -> Result<TcpListener> {
    let listener = TcpListener::bind((host, port)).await;
    let listener =
        listener.with_context(|| format!("cannot listen on HOST {host}, PORT {port}"))?;
    tracing::info!(url = %origin(&listener)?, "listening");
    Ok(listener)
}

/// The URL at which this machine reaches the listener.
pub fn origin(listener: &TcpListener) -> Result<String> {
    Ok(match listener.local_addr()? {
        address if address.ip().is_unspecified() => format!("http://localhost:{}", address.port()),
        address => format!("http://{address}"),
    })
}

/// Cancelled by the first SIGINT or SIGTERM. A second one ends the process at once.
pub fn shutdown() -> Result<CancellationToken> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let token = CancellationToken::new();
    let shutdown = token.clone();
    tokio::spawn(async move {
        while tokio::select! { it = interrupt.recv() => it, it = terminate.recv() => it }.is_some()
        {
            if token.is_cancelled() {
                std::process::exit(1);
            }
            tracing::info!("stopping");
            token.cancel();
        }
    });
    Ok(shutdown)
}
