//! What a real server is hard to talk into: refusals, and attempts to get at a password.

use std::net::SocketAddr;

use axum::Router;
use belfry_domain::{Cause, Check};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::monitor;
use crate::{assert_failed, assert_passed, run, with};

/// Runs a check with a login against a server that says all of `script` at once. Returns also what
/// the server heard.
async fn against(script: &[u8], fields: impl Fn(SocketAddr) -> Value) -> (Check, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let login = json!({ "basic_auth_user": "ann", "basic_auth_pass": "hush-pass" });
    let serving = async {
        let (mut stream, mut heard) = (listener.accept().await.unwrap().0, Vec::new());
        stream.write_all(script).await.unwrap();
        stream.read_to_end(&mut heard).await.ok();
        String::from_utf8_lossy(&heard).into_owned()
    };
    tokio::join!(run(with(fields(listener.local_addr().unwrap()), login)), serving)
}

fn mysql_packet(sequence: u8, payload: &[u8]) -> Vec<u8> {
    [&[payload.len() as u8, 0, 0, sequence], payload].concat()
}

/// Of a server without TLS.
fn mysql_greeting() -> Vec<u8> {
    let start = b"\x0a8.0.0\0\x01\0\0\0scramble\0\x01\x82\x2d\x02\0\x28\0\x15";
    mysql_packet(0, &[&start[..], &[0; 10], b"twelve-bytes\0mysql_native_password\0"].concat())
}

#[tokio::test]
async fn a_login_that_needs_tls_is_not_sent_without_it() {
    for (name, scheme, script) in [
        ("smtp", "smtp", b"220 hi\r\n250-hi\r\n250 AUTH PLAIN\r\n".to_vec()),
        ("postgres", "postgres+tls", b"N".to_vec()),
        ("mysql", "mysql+tls", mysql_greeting()),
    ] {
        let (check, heard) = against(&script, |at| monitor(name, format!("{scheme}://{at}"))).await;
        assert_failed(&check, Cause::TlsHandshake, "does not offer TLS");
        assert!(!heard.contains("AUTH") && !heard.contains("ann\0"), "{heard}");
    }
}

#[tokio::test]
async fn mysql_does_not_get_the_password_in_the_clear_by_asking() {
    let script = [mysql_greeting(), mysql_packet(2, b"\xfemysql_clear_password\0")].concat();
    let (check, heard) = against(&script, |at| monitor("mysql", at)).await;
    assert_failed(&check, Cause::AuthRejected, "mysql_clear_password");
    assert!(heard.contains("ann") && !heard.contains("hush"), "{heard}");
}

#[tokio::test]
async fn a_server_that_is_too_busy_is_quoted() {
    for (name, script, saying) in [
        ("smtp", b"421 Too many connections\r\n".to_vec(), "SMTP 421: Too many"),
        ("mysql", mysql_packet(0, b"\xff\x10\x04Too many connections"), "1040: Too many"),
        ("redis", b"-LOADING Redis is loading\r\n".to_vec(), "LOADING: Redis is loading"),
        ("mqtt", b"\x20\x02\0\x03".to_vec(), "unavailable"),
    ] {
        let (check, _) = against(&script, |at| monitor(name, at)).await;
        assert_failed(&check, Cause::ServerError, saying);
    }
}

#[tokio::test]
async fn smtp_logs_in_either_way_and_an_echoed_login_is_scrubbed() {
    let plainly = |at| with(monitor("smtp", at), json!({ "smtp_security": "none" }));
    let script = b"220 hi\r\n250-hi\r\n250 AUTH=LOGIN\r\n334 a\r\n334 b\r\n235 ok\r\n221 bye\r\n";
    let (check, heard) = against(script, plainly).await;
    assert_passed(&check);
    assert!(heard.ends_with("AUTH LOGIN\r\nYW5u\r\naHVzaC1wYXNz\r\nQUIT\r\n"), "{heard}");

    let script = b"220 hi\r\n250-hi\r\n250 AUTH PLAIN\r\n535 AGFubgBodXNoLXBhc3M= hush-pass\r\n";
    let (check, heard) = against(script, plainly).await;
    assert!(heard.contains("AGFubgBodXNoLXBhc3M="), "{heard}");
    assert_failed(&check, Cause::AuthRejected, "SMTP 535: •••••• ••••••");
}

#[tokio::test]
async fn deeply_nested_replies_are_refused() {
    let table = (0..2000).fold(Vec::new(), |inner: Vec<u8>, _| {
        [&b"\x01aF"[..], &(inner.len() as u32).to_be_bytes(), &inner].concat()
    });
    let length = (table.len() as u32).to_be_bytes();
    let start = [&b"\0\x0a\0\x0a\0\x09"[..], &length, &table, &[0; 8]].concat();
    let frame = [&[1, 0, 0][..], &(start.len() as u32).to_be_bytes(), &start, &[0xce]].concat();
    for (name, script) in [("rabbitmq", frame), ("redis", b"*1\r\n".repeat(2000))] {
        let (check, _) = against(&script, |at| monitor(name, at)).await;
        assert_failed(&check, Cause::ProtocolError, "not valid");
    }
}

#[tokio::test]
async fn a_grpc_service_that_is_not_serving_is_down() {
    for (status, body, cause, saying) in [
        ("0", &b"\0\0\0\0\x02\x08\x02"[..], Cause::ServerError, "NOT_SERVING"),
        ("0", b"\0\0\0\0\0", Cause::ServerError, "UNKNOWN"),
        ("0", b"", Cause::ProtocolError, "not valid gRPC"),
        ("12", b"", Cause::UnexpectedStatus, "no health service (gRPC status 12 a b)"),
        ("16", b"", Cause::AuthRejected, "refused"),
    ] {
        let headers = [("grpc-status", status), ("grpc-message", "a%20b")];
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let fields = monitor("grpc", listener.local_addr().unwrap());
        let router = Router::new().fallback(async move || (headers, body));
        tokio::spawn(async move {
            let stream = hyper_util::rt::TokioIo::new(listener.accept().await.unwrap().0);
            let service = hyper_util::service::TowerToHyperService::new(router);
            let server =
                hyper::server::conn::http2::Builder::new(hyper_util::rt::TokioExecutor::new());
            server.serve_connection(stream, service).await
        });
        assert_failed(&run(fields).await, cause, saying);
    }
}
