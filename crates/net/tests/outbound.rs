//! The outbound client, against loopback servers.

use std::net::SocketAddr;
use std::time::Duration;

use belfry_domain::{Cause, Time};
use belfry_net::{Chooser, Failure, Family, Host, Network, Policy, Reply};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::time::Instant;

/// Answers one request, and then holds the connection open.
async fn answering(reply: String) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let (mut stream, _) = listener.accept().await?;
        stream.read_u8().await?;
        stream.write_all(reply.as_bytes()).await?;
        stream.read_to_end(&mut Vec::new()).await
    });
    address
}

/// Its resolver is the server's own port, so no question can leave the machine.
fn network(server: SocketAddr) -> Network {
    Network::resolving_at(Policy::default(), server)
}

async fn get(server: SocketAddr, chooser: Chooser, host: &str) -> Result<Reply, Failure> {
    let network = network(server);
    let http = network.http(chooser);
    http.send(http.get(&format!("http://{host}:{}/", server.port()))).await
}

#[tokio::test]
async fn a_visitor_cannot_reach_loopback_by_any_spelling_but_an_operator_can() {
    let server = answering("HTTP/1.1 204 X\r\n\r\n".into()).await;
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        assert!(get(server, Chooser::Visitor, host).await.unwrap_err().is_refusal(), "{host}");
        let (name, deadline) =
            (Host::parse(host).unwrap(), Instant::now() + Duration::from_secs(20));
        let resolved =
            network(server).resolve(&name, Chooser::Visitor, Family::Auto, deadline).await;
        assert!(resolved.unwrap_err().is_refusal(), "{host}");
    }
    assert_eq!(get(server, Chooser::Operator, "localhost").await.unwrap().status, 204);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_a_long_reply_is_cut() {
    let head = "HTTP/1.1 307 X\r\nLocation: /next\r\n\r\n";
    let server = answering(head.to_owned() + &"a".repeat(3 << 20)).await;
    let reply = get(server, Chooser::Operator, "127.0.0.1").await.unwrap();
    assert_eq!((reply.status.as_u16(), reply.body.len(), reply.is_whole), (307, 1 << 20, false));
}

#[tokio::test]
async fn an_error_has_a_cause_and_no_url() {
    for (reply, limit, cause) in
        [("", 1, Cause::ResponseTimeout), ("hello\r\n", 20, Cause::ProtocolError)]
    {
        let server = answering(reply.into()).await;
        let network = network(server);
        let http = network.http(Chooser::Operator);
        let request =
            http.post(&format!("http://{server}/hush")).timeout(Duration::from_secs(limit));
        let failure = http.send(request).await.unwrap_err();
        assert_eq!(failure.outcome.cause(), Some(cause));
        assert!(!failure.message.contains("hush"), "{failure}");
    }
}

#[tokio::test]
async fn retry_after_is_seconds_or_a_date() {
    for (value, seconds) in
        [("120", Some(120)), ("Thu, 01 Jan 1970 00:01:00 GMT", Some(60)), ("-1", None)]
    {
        let head = format!("HTTP/1.1 429 X\r\nRetry-After: {value}\r\nContent-Length: 0\r\n\r\n");
        let reply = get(answering(head).await, Chooser::Operator, "127.0.0.1").await.unwrap();
        assert_eq!(reply.retry_after(Time::EPOCH), seconds.map(Duration::from_secs));
    }
}
