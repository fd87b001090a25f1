//! Checks through HTTP and SOCKS proxies.

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Outcome};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::TcpStream;

use crate::servers::tls::Identity;
use crate::servers::{OK, Scripted, closed_port, raw, read_request, reply, replying};
use crate::{assert_failed, assert_passed, run};

#[tokio::test]
async fn plain_http_is_handed_to_the_proxy_with_its_login() {
    let proxy = Scripted::start(|_| OK).await;
    let proxy_url = format!("http://ann:pass@{}", proxy.address);
    let check = run(json!({ "target": "http://site.test/a", "proxy_url": proxy_url })).await;
    assert_passed(&check);
    assert_eq!(check.seen.address, None);
    let request = &proxy.requests()[0];
    assert!(request.starts_with("GET http://site.test/a HTTP/1.1\r\n"), "{request}");
    assert!(request.contains("Proxy-Authorization: Basic YW5uOnBhc3M=\r\n"), "{request}");

    let identity = Identity::self_signed("proxy.test");
    let proxy_url = format!("https://proxy.test:{}", identity.serve(OK).await);
    let check = run(json!({ "target": "http://site.test", "proxy_url": proxy_url, "tls_ca_cert": identity.pem })).await;
    assert_passed(&check);
    assert_eq!(check.seen.certificate, None);
}

#[tokio::test]
async fn https_goes_through_a_tunnel_and_is_verified_end_to_end() {
    let identity = Identity::self_signed("site.test");
    let port = identity.serve(OK).await;
    let proxy = raw(move |mut client| async move {
        let request = read_request(&mut client).await;
        assert!(request.starts_with("CONNECT site.test:443 ") && request.contains("YW5uOnBhc3M="));
        client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?;
        copy_bidirectional(&mut client, &mut TcpStream::connect(("127.0.0.1", port)).await?).await
    });
    let proxy_url = format!("http://ann:pass@{}", proxy.await);
    let check = run(json!({ "target": "https://site.test", "proxy_url": proxy_url, "tls_ca_cert": identity.pem })).await;
    assert_passed(&check);
    assert_eq!(check.seen.certificate.unwrap().subject, "site.test");
}

/// Speaks RFC 1928 and 1929, wanting a login and this address, and answers with `code`.
async fn socks(address: &'static [u8], code: u8) -> std::net::SocketAddr {
    raw(move |mut client| async move {
        let connect = [&[5, 1, 0], address, &[0, 80]].concat();
        let connected = [5, code, 0, 1, 0, 0, 0, 0, 0, 0];
        let script: [(&[u8], &[u8]); 3] =
            [(&[5, 2, 0, 2], &[5, 2]), (b"\x01\x03ann\x04pass", &[1, 0]), (&connect, &connected)];
        for (expected, answer) in script {
            let mut heard = vec![0; expected.len()];
            client.read_exact(&mut heard).await?;
            assert_eq!(heard, expected);
            client.write_all(answer).await?;
        }
        read_request(&mut client).await;
        client.write_all(OK.as_bytes()).await
    })
    .await
}

#[tokio::test]
async fn socks5_gets_an_address_and_socks5h_the_name() {
    let through = async |scheme, proxy| {
        run(json!({ "target": "http://site.test", "proxy_url": format!("{scheme}://ann:pass@{proxy}") })).await
    };
    assert_passed(&through("socks5", socks(&[1, 127, 0, 0, 1], 0).await).await);
    assert_passed(&through("socks5h", socks(b"\x03\x09site.test", 0).await).await);
    let refused = through("socks5h", socks(b"\x03\x09site.test", 5).await).await;
    assert_failed(&refused, Cause::ConnectionRefused, "site.test:80");
}

#[tokio::test]
async fn a_proxys_own_trouble_is_not_the_targets() {
    let (_held, closed) = closed_port();
    let wants_login = replying(reply(407, "", "")).await;
    for (target, proxy_url, outcome) in [
        ("https://site.test", format!("http://{closed}"), Outcome::Blind(Blindness::Link)),
        ("https://site.test", wants_login.clone(), Outcome::Blind(Blindness::NotPermitted)),
        ("http://site.test", wants_login, Outcome::Blind(Blindness::NotPermitted)),
        (
            "https://site.test",
            replying(reply(502, "", "")).await,
            Outcome::Failed(Cause::Unreachable),
        ),
    ] {
        let check = run(json!({ "target": target, "proxy_url": proxy_url })).await;
        assert_eq!(check.outcome, outcome, "{check:?}");
    }
}
