//! Sample services, each of which breaks in its own way at its own time.

use std::net::SocketAddr;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep, sleep_until};

/// The script starts again after this, which leaves a reopened incident time to be resolved.
const ROUND: Duration = Duration::from_secs(15 * 60);

/// Each service's name, how it breaks, and in which seconds of the round.
const SCRIPT: [(&str, Fault, Range<u64>); 7] = [
    ("WEBSITE", Fault::Errors, 0..0),
    ("PAYMENTS", Fault::Refuses, 3..50),
    ("CHECKOUT", Fault::Errors, 3..50),
    ("SEARCH", Fault::Slow, 20..50),
    ("API", Fault::Refuses, 80..110),
    ("SIGN_IN", Fault::WrongPage, 140..170),
    ("DOWNLOADS", Fault::Hangs, 200..230),
];

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Errors,
    Slow,
    Refuses,
    WrongPage,
    Hangs,
}

pub async fn start() -> Result<Vec<(&'static str, SocketAddr)>> {
    let mut addresses = Vec::new();
    for (name, fault, seconds) in SCRIPT {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        addresses.push((name, listener.local_addr()?));
        tokio::spawn(play(listener, fault, seconds));
    }
    Ok(addresses)
}

async fn play(mut listener: TcpListener, fault: Fault, seconds: Range<u64>) -> Result<()> {
    let (started, address) = (Instant::now(), listener.local_addr()?);
    let [breaks, heals] = [seconds.start, seconds.end].map(Duration::from_secs);
    let is_broken = move || {
        (breaks.as_secs()..heals.as_secs())
            .contains(&(started.elapsed().as_secs() % ROUND.as_secs()))
    };
    let service = Router::new().fallback(move || answer(is_broken().then_some(fault)));
    if fault != Fault::Refuses {
        return Ok(axum::serve(listener, service).await?);
    }
    let mut round = started;
    loop {
        let serving = axum::serve(listener, service.clone());
        serving.with_graceful_shutdown(sleep_until(round + breaks)).await?;
        sleep_until(round + heals).await;
        listener = TcpListener::bind(address).await?;
        round += ROUND;
    }
}

async fn answer(fault: Option<Fault>) -> (StatusCode, &'static str) {
    let millis = match fault {
        Some(Fault::Slow) => 1400,
        Some(Fault::Hangs) => 60_000,
        _ => 70,
    };
    sleep(Duration::from_millis(millis + fastrand::u64(..40))).await;
    match fault {
        Some(Fault::Errors) => (StatusCode::SERVICE_UNAVAILABLE, "no healthy upstream"),
        Some(Fault::WrongPage) => (StatusCode::OK, "It works!"),
        _ => (StatusCode::OK, "Welcome to Example Shop"),
    }
}
