//! Logins, tokens and client certificates.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use belfry_domain::{Cause, Time};
use serde_json::{Value, json};

use crate::servers::tls::{Authority, serve_both_versions};
use crate::servers::{OK, Scripted, redirect, reply, replying};
use crate::{AMPLE, assert_failed, assert_passed, checker, parse, run, with};

#[tokio::test]
async fn basic_and_bearer_become_a_header() {
    let server = Scripted::start(|_| OK).await;
    for (fields, expected) in [
        (
            json!({ "target": format!("http://ann:p%40ss@{}", server.address) }),
            "Basic YW5uOnBAc3M=",
        ),
        (
            json!({ "auth_method": "basic", "basic_auth_user": "ann", "basic_auth_pass": "p@ss" }),
            "Basic YW5uOnBAc3M=",
        ),
        (json!({ "auth_method": "bearer", "secret": "t0ken" }), "Bearer t0ken"),
    ] {
        assert_passed(&run(with(json!({ "target": server.url }), fields)).await);
        let request = server.requests().pop().unwrap();
        assert!(request.contains(&format!("Authorization: {expected}\r\n")), "{request}");
        assert!(request.contains(&format!("Host: {}\r\n", server.address)), "{request}");
    }
}

fn oauth(target: &str, issuer: &str) -> Value {
    json!({
        "target": target, "auth_method": "oauth2", "oauth_token_url": issuer,
        "oauth_client_id": "belfry", "oauth_client_secret": "s3 cret", "oauth_scope": "read write",
    })
}

#[tokio::test]
async fn a_token_is_kept_until_it_is_refused() {
    let generation = Arc::new(AtomicU32::new(1));
    let [issued, accepted] =
        [generation.clone(), generation.clone()].map(|it| move || format!("token-{it:?}"));
    let issuer = Scripted::start(move |_| {
        reply(200, "", json!({ "access_token": issued(), "expires_in": "3600" }).to_string())
    })
    .await;
    let api = Scripted::start(move |request| {
        reply(if request.contains(&accepted()) { 200 } else { 401 }, "", "")
    })
    .await;
    let (checker, settings) = (checker().await, parse(oauth(&api.url, &issuer.url)).unwrap());

    for (current, tokens_issued) in [(1, 1), (1, 1), (2, 2)] {
        generation.store(current, Ordering::Relaxed);
        assert_passed(&checker.run(&settings, AMPLE, Time::EPOCH).await);
        assert_eq!(issuer.requests().len(), tokens_issued);
    }
    let asked = &issuer.requests()[0];
    assert!(asked.contains("Authorization: Basic YmVsZnJ5OnMzK2NyZXQ=\r\n"), "{asked}");
    assert!(asked.ends_with("grant_type=client_credentials&scope=read+write"), "{asked}");

    let in_form = json!({ "oauth_client_auth": "client_secret_post" });
    assert_passed(&run(with(oauth(&api.url, &issuer.url), in_form)).await);
    assert!(issuer.requests()[2].ends_with("&client_id=belfry&client_secret=s3+cret"));
}

#[tokio::test]
async fn an_issuers_failure_is_named_as_the_issuers() {
    let api = replying(OK).await;
    for (answer, cause, message) in [
        (
            reply(400, "", r#"{"error":"invalid_client"}"#),
            Cause::AuthRejected,
            "HTTP 400 (invalid_client)",
        ),
        (reply(200, "", "<html>"), Cause::ProtocolError, "The reply holds no access token"),
    ] {
        let check = run(oauth(&api, &replying(answer).await)).await;
        assert_failed(&check, cause, &format!("OAuth token endpoint: {message}"));
        assert_eq!((check.status_code, check.seen.address), (None, None));
    }
}

#[tokio::test]
async fn a_client_certificate_is_presented_to_the_target_alone() {
    let root = Authority::new("root");
    let port = serve_both_versions(root.issue("site.test").config(Some(&root))).await;
    let target = format!("https://site.test:{port}");
    let as_client = |authority: &Authority| {
        let client = authority.issue("belfry");
        json!({ "auth_method": "mtls", "tls_client_cert": client.pem, "tls_client_key": client.key.serialize_pem() })
    };
    for version in ["1.1", "2"] {
        let base = json!({ "target": target, "tls_ca_cert": root.pem(), "http_version": version });
        assert_passed(&run(with(base.clone(), as_client(&root))).await);
        assert_failed(
            &run(base.clone()).await,
            Cause::AuthRejected,
            "requires a client certificate",
        );
        let check = run(with(base, as_client(&Authority::new("stranger")))).await;
        assert_failed(&check, Cause::AuthRejected, "rejected the client certificate");
    }

    let elsewhere =
        json!({ "target": replying(redirect(302, &target)).await, "tls_ca_cert": root.pem() });
    let check = run(with(elsewhere, as_client(&root))).await;
    assert_failed(&check, Cause::AuthRejected, "requires a client certificate");
}
