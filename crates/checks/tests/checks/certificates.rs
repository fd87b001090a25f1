//! Certificates are verified afresh each time, and read even when they are refused.

use std::sync::Arc;

use belfry_domain::check::Phase;
use belfry_domain::{Cause, Check, Time};
use rustls::HandshakeKind;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio_rustls::TlsAcceptor;

use crate::servers::tls::{Authority, Identity};
use crate::servers::{OK, raw, read_request, redirect};
use crate::{AMPLE, assert_failed, assert_passed, checker, parse, run, run_briefly, with};

/// Checks `identity` as `site.test` with both types, which must agree.
async fn shake(identity: &Identity, fields: Value) -> Check {
    let host = format!("site.test:{}", identity.serve(OK).await);
    let tls = run(with(json!({ "monitor_type": "tls", "target": host }), fields.clone())).await;
    let http = run(with(json!({ "target": format!("https://{host}") }), fields)).await;
    assert_eq!((tls.outcome, &tls.message, &tls.seen), (http.outcome, &http.message, &http.seen));
    tls
}

fn expiry(check: &Check) -> String {
    check.seen.certificate.as_ref().unwrap().expires_at.to_string()[..4].to_owned()
}

#[tokio::test]
async fn each_fault_of_a_certificate_has_its_cause_and_the_certificate_is_still_read() {
    let (root, stranger) = (Authority::new("root"), Authority::new("stranger"));
    let chained = |authority: &Authority| {
        let leaf = authority.issue("site.test");
        Identity { pem: leaf.pem + &authority.pem(), ..leaf }
    };
    let middle = root.intermediate("middle");
    let trusting = json!({ "tls_ca_cert": root.pem() });

    let check = shake(&chained(&middle), trusting.clone()).await;
    assert_passed(&check);
    let certificate = check.seen.certificate.unwrap();
    assert_eq!((&*certificate.subject, &*certificate.issuer), ("site.test", "middle"));

    for (identity, cause, message, year) in [
        (root.issue_until("site.test", 2001), Cause::TlsExpired, "expired at 2001-01-01", "2001"),
        (
            root.issue("other.test"),
            Cause::TlsNameMismatch,
            "is for other.test, not site.test",
            "2999",
        ),
        (middle.issue("site.test"), Cause::TlsUntrusted, "chain is incomplete: the server", "2999"),
        (chained(&stranger), Cause::TlsUntrusted, "authority, stranger, is not trusted", "2999"),
        (Identity::self_signed("site.test"), Cause::TlsUntrusted, "is self-signed", "4096"),
    ] {
        let check = shake(&identity, trusting.clone()).await;
        assert_failed(&check, cause, message);
        assert_eq!(expiry(&check), year);
        assert_eq!(check.detail.unwrap().phase, Some(Phase::Tls));

        let ignoring = shake(&identity, json!({ "ignore_tls": true })).await;
        assert_passed(&ignoring);
        assert_eq!(expiry(&ignoring), year);
    }
}

#[tokio::test]
async fn a_self_signed_certificate_can_be_trusted_for_its_own_name() {
    let [own, other] = ["site.test", "other.test"].map(Identity::self_signed);
    assert_passed(&shake(&own, json!({ "tls_ca_cert": own.pem })).await);
    let check = shake(&other, json!({ "tls_ca_cert": other.pem })).await;
    assert_failed(&check, Cause::TlsNameMismatch, "is for other.test");
}

#[tokio::test]
async fn the_certificate_that_expires_first_is_kept_from_any_hop() {
    let root = Authority::new("root");
    for years in [[2500, 2900], [2900, 2500]] {
        let last = root.issue_until("b.test", years[1]).serve(OK).await;
        let onward = redirect(301, &format!("https://b.test:{last}"));
        let first = root.issue_until("a.test", years[0]).serve(onward).await;
        let check =
            run(json!({ "target": format!("https://a.test:{first}"), "tls_ca_cert": root.pem() }))
                .await;
        assert_passed(&check);
        assert_eq!(expiry(&check), "2500");
    }
}

#[tokio::test]
async fn every_check_makes_a_new_connection_and_a_full_handshake() {
    let identity = Identity::self_signed("site.test");
    let acceptor = TlsAcceptor::from(Arc::new(identity.config(None)));
    let (report, mut handshakes) = tokio::sync::mpsc::unbounded_channel();
    let server = raw(move |stream| {
        let (accepting, report) = (acceptor.accept(stream), report.clone());
        async move {
            let mut stream = accepting.await.unwrap();
            report.send(stream.get_ref().1.handshake_kind()).unwrap();
            while !read_request(&mut stream).await.is_empty() {
                stream.write_all(OK.as_bytes()).await.unwrap();
            }
        }
    });
    let target = format!("https://site.test:{}", server.await.port());
    let settings = parse(json!({ "target": target, "tls_ca_cert": identity.pem })).unwrap();
    let checker = checker().await;
    for _ in 0..3 {
        assert_passed(&checker.run(&settings, AMPLE, Time::EPOCH).await);
        assert_eq!(handshakes.try_recv(), Ok(Some(HandshakeKind::Full)));
    }
}

#[tokio::test]
async fn a_port_that_does_not_speak_tls_fails_the_handshake() {
    let tls = |address| json!({ "monitor_type": "tls", "target": address });
    let saying = |bytes: &'static str| {
        raw(move |mut stream| async move {
            stream.write_all(bytes.as_bytes()).await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
        })
    };
    assert_failed(&run(tls(saying(OK).await)).await, Cause::TlsHandshake, "is not TLS");
    assert_failed(&run(tls(raw(async |_| ()).await)).await, Cause::TlsHandshake, "hung up");
    assert_failed(&run_briefly(tls(saying("").await)).await, Cause::TlsHandshake, "in time");
}
