//! `belfry mcp`.

use std::process::Stdio;

use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::process::Installation;

const PING: &str = r#"{"jsonrpc": "2.0", "id": "a", "method": "ping"}"#;

async fn bridge(url: &str, token: &str, lines: &[&str]) -> Vec<Value> {
    let it = Installation::new().await;
    let mut command = it.command(&["mcp", "--url", url], &[("BELFRY_TOKEN", token)]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(lines.join("\r\n").as_bytes()).await.unwrap();
    let output = String::from_utf8(child.wait_with_output().await.unwrap().stdout).unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn requests_are_answered_in_order_until_the_token_is_revoked() {
    let it = Installation::new().await;
    let (server, token) = (it.start(&["serve"], &[]).await, it.token("read").await);
    let notification = r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#;
    let replies = bridge(&server.url, &token, &[notification, "", "{", PING]).await;
    assert_eq!(replies[0]["error"]["code"], -32700);
    assert_eq!(replies[1..], [json!({ "jsonrpc": "2.0", "id": "a", "result": {} })]);

    it.run(&["token", "revoke", "1"], &[]).await;
    let refused = &bridge(&server.url, &token, &[PING]).await[0];
    assert_eq!((&refused["id"], &refused["error"]["code"]), (&json!("a"), &json!(-32001)));
}

#[tokio::test]
async fn a_redirect_an_endless_reply_and_a_stopped_server_are_errors() {
    let huge = async || format!(r#"{{"jsonrpc": "2.0", "result": "{}"}}"#, "x".repeat(9 << 20));
    let routes = Router::new()
        .route("/moved/mcp", post(async || Redirect::temporary("/fine/mcp")))
        .route("/fine/mcp", post(async || r#"{"jsonrpc": "2.0", "result": {}}"#))
        .route("/huge/mcp", post(huge));
    let address = belfry_testkit::serve(routes).await;
    let stopped = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, code) in [
        (format!("http://{address}/fine/mcp?ignored"), json!(null)),
        (format!("http://{address}/moved"), json!(-32003)),
        (format!("http://{address}/huge/"), json!(-32003)),
        (format!("http://{stopped}"), json!(-32004)),
    ] {
        assert_eq!(bridge(&url, "bf_any", &[PING]).await[0]["error"]["code"], code, "{url}");
    }
}

/// Standard input is empty, so nothing is ever sent.
#[tokio::test]
async fn it_needs_a_token_and_warns_of_plain_http_to_another_machine() {
    let it = Installation::new().await;
    let elsewhere = ["mcp", "--url", "http://belfry.invalid"];
    assert_eq!(it.run(&elsewhere, &[]).await.code, Some(2));
    let warned = it.run(&elsewhere, &[("VV_TOKEN", "bf_any")]).await;
    assert!(warned.code == Some(0) && warned.stderr.contains("unencrypted"), "{}", warned.stderr);
}
