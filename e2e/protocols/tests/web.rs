//! The types that start as HTTP. Where a server has no login of its own, nginx stands before it.

use belfry_domain::Cause;
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::{PASSWORD, Server};

fn gate(behind: &Server) -> Server {
    Server::start_with("nginx", &[("BEHIND", &behind.port.to_string())])
}

#[tokio::test]
async fn grpc() {
    let mut server = Server::start("etcd");
    let at = format!("grpc://127.0.0.1:{}", server.port);
    let monitor = Monitor::new("grpc", &at);
    monitor.comes_up(&mut server).await;
    monitor.at(format!("{at}/shop.Orders")).fails(Cause::UnexpectedStatus, "no such service").await;
    let mut gate = gate(&server);
    let gated = monitor.at(format!("grpcs://127.0.0.1:{}", gate.tls_port)).logged_in();
    gated.trusting(&gate).comes_up(&mut gate).await;
    gated.verifies(&gate).await;
    gated.trusting(&gate).mistyped().fails(Cause::AuthRejected, "401").await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn websocket() {
    let mut server = Server::start("websocketd");
    let opening = Monitor::new("websocket", format!("ws://127.0.0.1:{}", server.port));
    opening.comes_up(&mut server).await;
    let monitor = opening.with(json!({ "payload": "hi", "value_expected": "hi" }));
    monitor.with(json!({ "value_expected": "ho" })).fails(Cause::WrongContent, "found hi").await;
    let mut gate = gate(&server);
    let gated = monitor.at(format!("wss://127.0.0.1:{}/socket", gate.tls_port)).logged_in();
    gated.trusting(&gate).comes_up(&mut gate).await;
    gated.verifies(&gate).await;
    gated.trusting(&gate).mistyped().fails(Cause::AuthRejected, "401").await;
    let page = monitor.at(format!("ws://127.0.0.1:{}", gate.port));
    page.fails(Cause::UnexpectedStatus, "did not upgrade").await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn http_flow() {
    let mut server = Server::start("nginx");
    let steps = json!([
        {
            "name": "Log in", "url": "/login", "http_method": "POST",
            "http_headers": { "X-Password": "{{basic_auth_pass}}" },
            "extract": [{ "name": "token", "source": "json", "property": "token" }],
        },
        {
            "url": "/orders", "http_headers": { "Authorization": "Bearer {{token}}" },
            "assertions": [{ "source": "json", "property": "open", "expected": 7 }],
        },
    ]);
    let monitor = Monitor::new("http_flow", format!("http://127.0.0.1:{}", server.port));
    let monitor = monitor.logged_in().with(json!({ "steps": steps }));
    monitor.comes_up(&mut server).await;
    monitor.mistyped().fails(Cause::AuthRejected, "Step 1 (Log in): HTTP 401").await;
    monitor.at(format!("https://127.0.0.1:{}", server.tls_port)).verifies(&server).await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn domain_expiry() {
    let mut server = Server::start("nginx");
    let port = server.port;
    let asking = |password: &str| {
        let url = format!("http://ann:{password}@127.0.0.1:{port}/private/");
        Monitor::new("domain_expiry", "shop.test").with(json!({ "rdap_url": url }))
    };
    let monitor = asking(PASSWORD);
    monitor.comes_up(&mut server).await;
    asking("hush-wrong").cannot_look("Asking the registry: HTTP 401").await;
    monitor.at("none.test").fails(Cause::Reported, "No registry knows").await;
    monitor.leaks_nothing().await;
    drop(server);
    monitor.cannot_look("Asking the registry").await;
}

#[tokio::test]
async fn docker() {
    let mut server = Server::start("nginx");
    let asking = |host: String| Monitor::new("docker", "shop").with(json!({ "docker_host": host }));
    let local = asking(format!("unix://{}", server.path("daemon.sock").display()));
    let remote = asking(format!("tcp://127.0.0.1:{}", server.port));
    local.comes_up(&mut server).await;
    remote.passes().await;
    local.at("none").fails(Cause::Reported, "no container none").await;
    asking(format!("https://127.0.0.1:{}", server.tls_port)).verifies(&server).await;
    local.leaks_nothing().await;
    remote.goes_down_with(&mut server).await;
    local.fails(Cause::ConnectionRefused, "Nothing listens").await;
}
