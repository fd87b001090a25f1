//! `belfry check` against loopback servers.

use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use belfry_testkit::serve;
use serde_json::{Value, json};
use tokio::net::UdpSocket;

use crate::process::{Finished, Installation};

async fn site() -> String {
    let slow = async || {
        tokio::time::sleep(Duration::from_millis(100)).await;
        "Welcome"
    };
    let broken = async || (StatusCode::SERVICE_UNAVAILABLE, "pool\n  exhausted");
    let echo = async |headers: HeaderMap| format!("{:?}", headers["authorization"]);
    let routes = Router::new().route("/", get(slow)).route("/broken", get(broken));
    serve(routes.route("/echo", get(echo))).await.to_string()
}

async fn check(args: &[&str]) -> Finished {
    Installation::new().await.run(&[&["check"], args].concat(), &[]).await
}

#[tokio::test]
async fn a_passing_check_prints_a_waterfall_and_exits_with_0() {
    let url = format!("http://{}/", site().await);
    let finished = check(&[&url, "--keyword", "Welcome"]).await;
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    let lines: Vec<_> = finished.stdout.lines().collect();
    assert_eq!(lines[0], format!("{url} is up"));
    let labels: Vec<_> = lines[1..].iter().filter_map(|it| it.split_whitespace().next()).collect();
    assert_eq!(labels, ["dns", "connect", "tls", "ttfb", "transfer", "total", "status", "address"]);
    assert!(lines[5].contains('█') && !lines[4].contains('█'), "{}", finished.stdout);
}

#[tokio::test]
async fn a_failing_check_is_explained_in_text_or_json_and_exits_with_1() {
    let url = format!("http://{}/broken", site().await);
    let text = check(&[&url]).await;
    assert_eq!(text.code, Some(1));
    for part in ["is down (server_error)", "pool exhausted", "200-399: found 503", "\nHTTP 503"] {
        assert!(text.stdout.contains(part), "{}", text.stdout);
    }

    let finished = check(&[&url, "--json"]).await;
    let found: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(finished.code, Some(1));
    assert_eq!(
        json!([found["status"], found["cause"], found["status_code"], found["diagnosis"]["cause"]]),
        json!(["down", "server_error", 503, "server_error"])
    );
    assert_eq!(check(&[&url, "--set", "accepted_status_codes=503"]).await.code, Some(0));
}

#[tokio::test]
async fn a_host_and_port_is_a_tcp_check() {
    let finished = check(&[&site().await, "--json"]).await;
    let found: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(json!([found["monitor_type"], found["status"]]), json!(["tcp", "up"]));
}

#[tokio::test]
async fn a_secret_comes_from_a_file_and_is_not_printed() {
    let installation = Installation::new().await;
    installation.write("token", "hush-token\n");
    let url = format!("http://{}/echo?key=hush-key", site().await);
    let auth = ["--set", "auth_method=bearer", "--set", "secret=@token"];
    let args = [&["check", &url, "--keyword", "Bearer", "--set", "keyword_invert=true"], &auth[..]];
    let finished = installation.run(&args.concat(), &[]).await;
    assert_eq!(finished.code, Some(1), "{}", finished.stderr);
    assert!(finished.stdout.contains("found it there") && !finished.stdout.contains("hush"));
}

#[tokio::test]
async fn a_mistake_names_its_field_and_exits_with_2() {
    let finished = check(&[&format!("http://{}", site().await), "--set", "max_redirects=x"]).await;
    assert_eq!((finished.code, &*finished.stdout), (Some(2), ""));
    assert!(
        finished.stderr.contains("max_redirects: must be a whole number"),
        "{}",
        finished.stderr
    );
}

#[tokio::test]
async fn a_silent_resolver_is_not_the_targets_failure_and_exits_with_3() {
    let silent = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let resolver = silent.local_addr().unwrap().to_string();
    let finished = check(&["site.test", "--resolver", &resolver, "--timeout", "1"]).await;
    assert_eq!(finished.code, Some(3));
    assert!(finished.stdout.starts_with("https://site.test is unknown (resolver)"));
}

/// Raises the limit until the check passes. Just below that, the program starts but has no socket.
#[tokio::test]
async fn a_shortage_of_sockets_is_not_the_targets_failure() {
    let (target, folder) = (site().await, tempfile::tempdir().unwrap());
    let mut last = String::new();
    for limit in 4..64 {
        let script = format!("ulimit -n {limit} && exec \"$0\" check {target}");
        let mut shell = tokio::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_belfry")]).current_dir(&folder);
        let output = shell.output().await.unwrap();
        if output.status.success() {
            break;
        }
        last = String::from_utf8(output.stdout).unwrap();
    }
    assert!(last.contains("is unknown (sockets)") && last.contains("open file limit"), "{last}");
}
