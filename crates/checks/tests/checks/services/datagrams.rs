//! The types over UDP, against peers that lose packets, lie or say nothing.

use std::net::SocketAddr;
use std::time::Duration;

use belfry_domain::Cause;
use belfry_net::Clock;
use futures_util::future::join_all;
use serde_json::json;
use tokio::net::UdpSocket;

use super::monitor;
use crate::servers::dns::{Answer, Resolver};
use crate::{
    AMPLE, assert_failed, assert_passed, checker, checker_at, run, run_briefly, run_on, with,
};

async fn peer(mut answer: impl FnMut(&[u8]) -> Option<Vec<u8>> + Send + 'static) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    tokio::spawn(async move {
        let mut datagram = [0; 2048];
        while let Ok((length, from)) = socket.recv_from(&mut datagram).await {
            if let Some(answer) = answer(&datagram[..length]) {
                socket.send_to(&answer, from).await.unwrap();
            }
        }
    });
    address
}

async fn time_server(start: [u8; 2], id: &'static [u8; 4], ahead_seconds: i64) -> SocketAddr {
    peer(move |question| {
        let seconds = Clock::system().now().millis() / 1000 + 2_208_988_800 + ahead_seconds;
        let stamp = ((seconds as u64) << 32).to_be_bytes();
        Some([&start[..], &[0; 10], id, &stamp, &question[40..48], &stamp, &stamp].concat())
    })
    .await
}

#[tokio::test]
async fn silence_is_down_by_the_deadline_and_so_is_an_answer_to_something_else() {
    let (silent, noisy) = (peer(|_| None).await, peer(|_| Some(vec![0x24; 48])).await);
    let cases = [
        ("udp", silent, "did not answer"),
        ("ntp", silent, "did not answer"),
        ("snmp", silent, "wrong community"),
        ("ntp", noisy, "not the answer"),
        ("snmp", noisy, "not the answer"),
    ];
    let checks = join_all(cases.map(|(name, at, _)| run_briefly(monitor(name, at)))).await;
    for (check, (_, _, saying)) in checks.iter().zip(cases) {
        assert_failed(check, Cause::ResponseTimeout, saying);
    }
}

#[tokio::test]
async fn a_port_that_takes_nothing_from_belfry_is_refused() {
    // A connected socket keeps its port, and the system refuses everyone else for it.
    let held = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    held.connect(held.local_addr().unwrap()).await.unwrap();
    for name in ["udp", "ntp", "snmp"] {
        let check = run(monitor(name, held.local_addr().unwrap())).await;
        assert_failed(&check, Cause::ConnectionRefused, "Nothing listens");
    }
}

#[tokio::test]
async fn a_lost_packet_is_sent_again() {
    let mut is_lost = true;
    let lossy = peer(move |it| (!std::mem::take(&mut is_lost)).then(|| it.to_vec())).await;
    assert_passed(&run_on(&checker().await, monitor("udp", lossy), Duration::from_secs(6)).await);
}

#[tokio::test]
async fn a_dead_address_does_not_hide_a_live_one() {
    let echo = peer(|question| Some(question.to_vec())).await;
    let resolver = Resolver::start(|_, _| Answer::records(&["A 127.0.0.2", "A 127.0.0.1"])).await;
    let _deaf = UdpSocket::bind(("127.0.0.2", echo.port())).await;
    let fields = monitor("udp", format!("both.test:{}", echo.port()));
    let check = run_on(&checker_at(&resolver), fields, AMPLE).await;
    assert_passed(&check);
    assert_eq!(check.seen.address, Some(echo.ip()));
}

#[tokio::test]
async fn a_reply_is_compared_as_text_or_as_hex() {
    let echo = monitor("udp", peer(|question| Some(question.to_vec())).await);
    let hex = json!({ "payload": "00 FF", "payload_encoding": "hex", "value_expected": "00ff" });
    assert_passed(&run(with(echo.clone(), hex)).await);
    let check = run(with(echo, json!({ "payload": "hi", "value_expected": "ho" }))).await;
    assert_failed(&check, Cause::WrongContent, "Expected value == \"ho\", but found hi");
}

#[tokio::test]
async fn a_time_server_must_be_willing_synchronised_and_right() {
    let within_a_minute = |at| with(monitor("ntp", at), json!({ "ntp_max_offset_ms": 60_000 }));
    assert_passed(&run(within_a_minute(time_server([0x24, 2], b"GPS ", 0).await)).await);
    assert_passed(&run(monitor("ntp", time_server([0x24, 2], b"GPS ", 3600).await)).await);
    for (start, id, ahead, cause, saying) in [
        ([0x24, 2], b"GPS ", 3600, Cause::WrongContent, "an offset of +3"),
        ([0x24, 2], b"GPS ", -3650, Cause::WrongContent, "an offset of -3"),
        ([0xe4, 2], b"GPS ", 0, Cause::ServerError, "not synchronised"),
        ([0x24, 16], b"INIT", 0, Cause::ServerError, "not synchronised"),
        ([0xe4, 0], b"RATE", 0, Cause::RateLimited, "less often"),
        ([0xe4, 0], b"DENY", 0, Cause::AuthRejected, "denies"),
    ] {
        assert_failed(
            &run(within_a_minute(time_server(start, id, ahead).await)).await,
            cause,
            saying,
        );
    }
}
