//! Callers that stall, on a clock that skips ahead whenever nothing happens.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

async fn start() -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(belfry_server::serve(listener, Router::new(), CancellationToken::new()));
    // Keeps each skip short, since the clock also skips while bytes are on their way.
    tokio::spawn(async {
        loop {
            sleep(Duration::from_millis(10)).await;
        }
    });
    address
}

#[tokio::test(start_paused = true)]
async fn a_connection_that_falls_silent_is_closed() {
    let preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    let with_settings = [preface, &b"\0\0\0\x04\0\0\0\0\0"[..]].concat();
    let address = start().await;
    for (said, seconds) in [
        (&b""[..], 75),
        (b"GET / HTTP/1.1\r\nHost: a", 75),
        (b"GET / HTTP/1.1\r\nHost: a\r\n\r\n", 75),
        (preface, 95),
        (&with_settings, 95),
    ] {
        let (mut stream, began) = (TcpStream::connect(address).await.unwrap(), Instant::now());
        stream.write_all(said).await.unwrap();
        timeout(Duration::from_secs(200), stream.read_to_end(&mut Vec::new())).await.ok();
        let took = began.elapsed().as_secs();
        assert!(took.abs_diff(seconds) < 5, "{took} s after {}", said.escape_ascii());
    }
}
