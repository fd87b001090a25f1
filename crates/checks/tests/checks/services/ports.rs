//! What every type over TCP makes of a port that is closed, silent, rude or talking nonsense.

use std::net::SocketAddr;
use std::sync::Arc;

use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::{Cause, Check};
use futures_util::future::join_all;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;

use super::monitor;
use crate::servers::{closed_port, raw};
use crate::{AMPLE, assert_failed, run, run_briefly, with};

fn every_type(at: SocketAddr) -> Vec<Value> {
    let url = format!("http://{at}");
    let plain = ["postgres", "mysql", "redis", "mqtt", "rabbitmq", "grpc", "smtp", "ssh"];
    let fingerprint = format!("SHA256:{}", "A".repeat(43));
    let others = [
        with(monitor("ssh", at), json!({ "ssh_fingerprint": fingerprint })),
        monitor("websocket", format!("ws://{at}")),
        with(monitor("http_flow", &url), json!({ "steps": [{}] })),
        with(monitor("docker", "shop"), json!({ "docker_host": url })),
        with(monitor("domain_expiry", "shop.test"), json!({ "rdap_url": url })),
    ];
    plain.into_iter().map(|name| monitor(name, at)).chain(others).collect()
}

async fn check_all<F: Future<Output = Check>>(
    at: SocketAddr,
    run: impl Fn(Value) -> F,
    allowed: &[Cause],
) {
    let monitors = every_type(at);
    for (check, fields) in join_all(monitors.iter().cloned().map(run)).await.iter().zip(&monitors) {
        let is_allowed = match check.outcome.cause() {
            Some(cause) => allowed.contains(&cause),
            // The port is a registry's, and says nothing about the domain.
            None => fields["monitor_type"] == "domain_expiry" && check.outcome != Outcome::Passed,
        };
        assert!(is_allowed, "{fields}: {check:#?}");
    }
}

/// Reads to the end, since closing with bytes unread would send a reset.
async fn say_and_listen(mut stream: TcpStream, bytes: Vec<u8>) -> std::io::Result<u64> {
    let (mut reader, mut writer) = stream.split();
    writer.write_all(&bytes).await?;
    writer.shutdown().await?;
    copy(&mut reader, &mut sink()).await
}

#[tokio::test]
async fn a_closed_port_is_refused() {
    let (_held, address) = closed_port();
    check_all(address, run, &[Cause::ConnectionRefused]).await;
}

#[tokio::test]
async fn a_silent_port_is_down_by_the_deadline_and_is_then_let_go() {
    let closed = Arc::new(Semaphore::new(0));
    let counter = closed.clone();
    let address = raw(move |mut stream| {
        let counter = counter.clone();
        async move {
            copy(&mut stream, &mut sink()).await.ok();
            counter.add_permits(1);
        }
    })
    .await;
    check_all(address, run_briefly, &[Cause::ResponseTimeout]).await;
    let all = closed.acquire_many(every_type(address).len() as u32);
    assert!(tokio::time::timeout(AMPLE, all).await.is_ok(), "a connection outlived its check");
}

#[tokio::test]
async fn a_port_that_hangs_up_is_reset() {
    let address = raw(|stream| say_and_listen(stream, Vec::new())).await;
    check_all(address, run, &[Cause::ConnectionReset]).await;
}

#[tokio::test]
async fn a_database_that_hangs_up_after_the_login_is_reset() {
    let welcome = b"R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I";
    let address = raw(|stream| say_and_listen(stream, welcome.into())).await;
    assert_failed(&run(monitor("postgres", address)).await, Cause::ConnectionReset, "closed");
}

#[tokio::test]
async fn a_port_that_never_stops_talking_is_cut_off() {
    let address = raw(|stream| say_and_listen(stream, vec![b'+'; 2 << 20])).await;
    for name in ["postgres", "redis", "smtp", "ssh"] {
        assert_failed(&run(monitor(name, address)).await, Cause::ProtocolError, "1 MiB");
    }
}

#[tokio::test]
async fn a_browser_that_cannot_be_used_says_nothing_about_the_page() {
    let (_held, closed) = closed_port();
    let silent = raw(async |mut stream| copy(&mut stream, &mut sink()).await).await;
    let page = monitor("real_browser", format!("http://{closed}"));
    let urls = [format!("http://{closed}"), format!("http://{silent}"), format!("ws://{silent}")];
    let checks = urls.map(|url| run_briefly(with(page.clone(), json!({ "browser_url": url }))));
    for check in join_all(checks).await {
        assert_eq!(check.outcome, Outcome::Blind(Blindness::Fault), "{check:#?}");
    }
}

/// How a valid first message starts in each protocol, so that noise reaches its parser.
const OPENINGS: [&[u8]; 9] = [
    b"",
    b"R\0\0\0\x0c",
    b"\x20\0\0\0\x0a8.0\0",
    b"\x03\0\0\0\xff",
    b"*2\r\n$",
    b"\x30\x10",
    b"\x01\0\0\0\0\0\x20\0\x0a\0\x0a",
    b"220 \r\n250",
    b"SSH-2.0-x\r\n\0\0\0\x1c\x04\x15",
];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn noise_never_passes_and_breaks_nothing(
        opening in proptest::sample::select(&OPENINGS[..]),
        noise in vec(any::<u8>(), 0..64),
    ) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let bytes = [opening, &noise].concat();
            let address = raw(move |stream| say_and_listen(stream, bytes.clone())).await;
            let causes = [Cause::ProtocolError, Cause::ConnectionReset, Cause::ServerError];
            check_all(address, run, &causes).await;
        });
    }
}
