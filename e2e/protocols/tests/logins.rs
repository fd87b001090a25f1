use belfry_domain::Cause;
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::Server;

#[tokio::test]
async fn smtp() {
    let mut server = Server::start("exim");
    let anonymous = Monitor::new("smtp", format!("127.0.0.1:{}", server.port));
    let plain = anonymous.logged_in().with(json!({ "smtp_security": "none" }));
    plain.comes_up(&mut server).await;
    anonymous.verifies(&server).await;
    anonymous.logged_in().verifies(&server).await;
    anonymous
        .logged_in()
        .at(format!("smtps://127.0.0.1:{}", server.tls_port))
        .verifies(&server)
        .await;
    plain.mistyped().fails(Cause::AuthRejected, "SMTP 535").await;
    plain.leaks_nothing().await;
    plain.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn ssh() {
    let mut server = Server::start("sshd");
    let greeting = Monitor::new("ssh", format!("127.0.0.1:{}", server.port));
    greeting.comes_up(&mut server).await;
    assert!(greeting.passes().await.seen.server.unwrap().contains("OpenSSH"));
    let fingerprint = std::fs::read_to_string(server.path("fingerprint")).unwrap();
    let pinned = greeting.with(json!({ "ssh_fingerprint": fingerprint }));
    pinned.passes().await;
    let monitor = pinned.logged_in();
    monitor.mistyped().fails(Cause::AuthRejected, "refused the login").await;
    let another = json!({ "ssh_fingerprint": format!("SHA256:{}", "A".repeat(43)) });
    monitor.with(another).fails(Cause::WrongContent, fingerprint.trim()).await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}
