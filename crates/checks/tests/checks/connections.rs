//! Each way for a connection to fail has its own cause, and the time goes to the right phase.

use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::check::{Outcome, Phase};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::time::sleep;

use crate::servers::{OK, closed_port, deaf_port, raw, read_request, reply, replying};
use crate::{assert_failed, assert_passed, run, run_briefly};

#[tokio::test]
async fn a_good_reply_passes_with_what_was_seen_and_no_detail() {
    let check =
        run(json!({ "target": replying(reply(200, "Server: tiny/1\r\n", "ok")).await })).await;
    assert_passed(&check);
    assert_eq!((check.status_code, &*check.message, check.detail), (Some(200), "", None));
    assert_eq!(check.seen.address, Some([127, 0, 0, 1].into()));
    assert_eq!(check.seen.server.as_deref(), Some("tiny/1"));
}

#[tokio::test]
async fn a_status_that_is_not_accepted_is_named_with_its_cause() {
    for (status, cause, message) in [
        (503, Cause::ServerError, "HTTP 503 Service Unavailable"),
        (429, Cause::RateLimited, "HTTP 429"),
        (403, Cause::AuthRejected, "HTTP 403"),
        (404, Cause::UnexpectedStatus, "HTTP 404"),
    ] {
        let target = replying(reply(status, "Retry-After: 5\r\n", "sorry")).await;
        let check = run(json!({ "target": target })).await;
        assert_failed(&check, cause, message);
        let detail = check.detail.unwrap();
        assert_eq!((detail.phase, detail.body.as_deref()), (None, Some("sorry")));
        assert_eq!((&*detail.headers[0].name, &*detail.headers[0].value), ("retry-after", "5"));
        assert_passed(&run(json!({ "target": target, "accepted_status_codes": "400-599" })).await);
    }
}

#[tokio::test]
async fn a_port_is_open_refusing_or_deaf() {
    let tcp = |address| json!({ "monitor_type": "tcp", "target": address });
    assert_passed(&run(tcp(raw(async |_| ()).await)).await);

    let (_held, closed) = closed_port();
    let check = run(tcp(closed)).await;
    assert_failed(&check, Cause::ConnectionRefused, &format!("{closed} refused"));
    assert_eq!(check.detail.unwrap().phase, Some(Phase::Connect));

    let (_held, deaf) = deaf_port("127.0.0.1:0".parse().unwrap()).await;
    let check = run_briefly(tcp(deaf)).await;
    assert_failed(&check, Cause::ConnectTimeout, "No connection");
    assert_eq!(check.seen.address, Some(deaf.ip()));
    assert!(check.timing.connect >= 1000, "{:?}", check.timing);
}

#[tokio::test]
async fn a_server_that_hangs_up_resets_or_babbles_is_told_apart() {
    let check = run(json!({ "target": replying("").await })).await;
    assert_failed(&check, Cause::ConnectionReset, "closed the connection");

    let resetting = raw(async |mut stream| {
        read_request(&mut stream).await;
        stream.set_zero_linger()
    });
    let check = run(json!({ "target": format!("http://{}", resetting.await) })).await;
    assert_failed(&check, Cause::ConnectionReset, "reset the connection");

    let check = run(json!({ "target": replying("SSH-2.0-OpenSSH\r\n").await })).await;
    assert_failed(&check, Cause::ProtocolError, "not valid HTTP");
}

#[tokio::test]
async fn one_deadline_covers_silence_dripping_headers_and_slow_redirects() {
    let slow_hop = "HTTP/1.1 302 X\r\nLocation: /\r\n\r\n";
    let cases = [("", ""), ("HTTP/1.1 200 OK\r\n", "A: b\r\n"), ("", slow_hop)].map(
        async |(first, drip)| {
            let server = raw(move |mut stream| async move {
                read_request(&mut stream).await;
                stream.write_all(first.as_bytes()).await.ok();
                loop {
                    sleep(Duration::from_millis(450)).await;
                    stream.write_all(drip.as_bytes()).await.ok();
                }
            });
            run_briefly(json!({ "target": format!("http://{}", server.await) })).await
        },
    );
    let [silent, dripping, redirecting] =
        futures_util::future::join_all(cases).await.try_into().unwrap();
    for check in [silent, dripping] {
        assert_failed(&check, Cause::ResponseTimeout, "did not answer in time");
        assert_eq!(check.detail.unwrap().phase, Some(Phase::Ttfb));
    }
    let timed_out = [Cause::ResponseTimeout, Cause::ConnectTimeout].map(Outcome::Failed);
    assert!(timed_out.contains(&redirecting.outcome), "{redirecting:?}");
}

#[tokio::test]
async fn waiting_for_the_server_counts_as_time_to_first_byte() {
    let server = raw(async |mut stream| {
        read_request(&mut stream).await;
        sleep(Duration::from_millis(200)).await;
        stream.write_all(OK.as_bytes()).await
    });
    let check = run(json!({ "target": format!("http://{}", server.await) })).await;
    assert!(check.timing.ttfb >= 199 && check.timing.tls == 0, "{:?}", check.timing);
}
