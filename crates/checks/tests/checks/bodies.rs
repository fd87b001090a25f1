//! Bodies that never end, drip, explode or are cut short.

use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::check::Phase;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::browsers::compressed;
use crate::servers::{raw, read_request, reply, replying};
use crate::{assert_failed, assert_passed, keyword, run, run_briefly, with};

/// Sends `piece` again and again, until the check hangs up.
async fn endless(piece: String, pause: Duration) -> String {
    let server = raw(move |mut stream| {
        let piece = piece.clone();
        async move {
            read_request(&mut stream).await;
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok();
            while stream.write_all(piece.as_bytes()).await.is_ok() {
                tokio::time::sleep(pause).await;
            }
        }
    });
    format!("http://{}", server.await)
}

#[tokio::test]
async fn without_a_body_assertion_the_status_decides_and_the_read_stops() {
    let flood = endless("a".repeat(65_536), Duration::ZERO).await;
    let drip = endless("a".into(), Duration::from_millis(100)).await;
    for target in [flood, drip] {
        let check = run(json!({ "target": target })).await;
        assert_passed(&check);
        assert!(check.timing.total() < 15_000, "it read until the deadline");
    }
}

#[tokio::test]
async fn with_one_a_dripping_body_runs_into_the_deadline() {
    let drip = endless("a".into(), Duration::from_millis(100)).await;
    let check = run_briefly(keyword(&drip, "b")).await;
    assert_failed(&check, Cause::ResponseTimeout, "The body was not finished in time");
    assert_eq!(check.status_code, Some(200));
    assert_eq!(check.detail.unwrap().phase, Some(Phase::Transfer));
}

#[tokio::test]
async fn a_body_past_the_cap_can_prove_a_keyword_but_not_its_absence() {
    let flood = endless("a".repeat(65_536), Duration::ZERO).await;
    let bomb = compressed("zstd", &vec![b'a'; 32 << 20]);
    let bomb = replying(reply(200, "Content-Encoding: zstd\r\n", bomb)).await;
    let just_over = replying(reply(200, "", "a".repeat((4 << 20) + 20) + "b")).await;
    for target in [flood, bomb, just_over] {
        assert_passed(&run(keyword(&target, "aaa")).await);
        let check = run(with(keyword(&target, "b"), json!({ "keyword_invert": true }))).await;
        assert_failed(&check, Cause::WrongContent, "larger than the 4 MiB");
        assert_eq!(check.detail.unwrap().body.unwrap().chars().count(), 2000);
    }
}

#[tokio::test]
async fn a_body_that_is_cut_short_says_so_with_the_counts() {
    for (rest, message) in [
        ("Content-Length: 100\r\n\r\nhello", "The body was cut short after 5 of 100 bytes"),
        (
            "Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n",
            "The body was cut short after 5 bytes",
        ),
    ] {
        let target = replying(format!("HTTP/1.1 200 OK\r\n{rest}")).await;
        assert_failed(&run(keyword(&target, "hello")).await, Cause::ConnectionReset, message);

        let by_status = run(json!({ "target": target })).await;
        assert_passed(&by_status);
        assert_eq!(by_status.message, message);
    }
}
