//! Secrets go to the target and nowhere else: not after a redirect, an edit or an echo.

use belfry_domain::Cause;
use belfry_domain::secret::MASK;
use serde_json::json;

use crate::servers::tls::Authority;
use crate::servers::{OK, Scripted, redirect, reply, replying};
use crate::{assert_failed, assert_passed, parse, run, with};

#[tokio::test]
async fn a_server_that_echoes_the_request_gives_nothing_away() {
    let server = Scripted::start(|request| {
        let headers =
            "Server: hush-header\r\nSet-Cookie: id=hush-new\r\nContent-Type: application/json\r\n";
        reply(500, headers, format!("{request} hush-field hush-cookie \x1b[2J\0"))
    })
    .await;
    let check = run(json!({
        "target": format!("{}?key=hush-query", server.url),
        "http_method": "POST", "http_body": r#"{"password":"hush-field"}"#,
        "http_headers": { "X-Key": "hush-header", "Cookie": "a=hush-cookie", "Accept": "application/json" },
        "auth_method": "basic", "basic_auth_user": "ann", "basic_auth_pass": "hush-pass",
        "assertions": [{ "source": "body", "expected": "ok" }, { "source": "final_url", "expected": "/" }],
    }))
    .await;
    let text = format!("{check:?}");
    for hidden in ["hush", "YW5uOmh1c2gtcGFzcw", "\\u{1b}", "\\0"] {
        assert!(!text.contains(hidden), "{hidden} in {text}");
    }
    assert!(text.contains("Accept: application/json") && text.contains(MASK), "{text}");
}

#[tokio::test]
async fn a_secret_is_scrubbed_even_where_the_excerpt_ends() {
    let target = replying(reply(500, "", format!("{}hush-a-long-token", ".".repeat(1990)))).await;
    let check =
        run(json!({ "target": target, "auth_method": "bearer", "secret": "hush-a-long-token" }))
            .await;
    assert!(check.detail.unwrap().body.unwrap().ends_with(MASK));
}

#[tokio::test]
async fn an_access_token_is_scrubbed_too() {
    let issuer = replying(reply(200, "", r#"{"access_token":"hush-token"}"#)).await;
    let api = Scripted::start(|request| reply(403, "", request)).await;
    let check = run(json!({
        "target": api.url, "auth_method": "oauth2", "oauth_token_url": issuer,
        "oauth_client_id": "id", "oauth_client_secret": "hush-client",
    }))
    .await;
    assert!(api.requests()[0].contains("hush-token") && !format!("{check:?}").contains("hush"));
}

#[tokio::test]
async fn secrets_stay_behind_when_a_redirect_leaves_the_origin() {
    let elsewhere = Scripted::start(|_| OK).await;
    let fields = json!({
        "target": replying(redirect(307, &format!("{}?ticket=hush", elsewhere.url))).await,
        "http_headers": { "X-Key": "hush-header", "User-Agent": "mine" },
        "auth_method": "bearer", "secret": "hush-token",
    });
    let check = run(fields.clone()).await;
    assert_passed(&check);
    assert_eq!(check.seen.redirect, Some(format!("{}?ticket={MASK}", elsewhere.url).into()));

    let check =
        run(with(fields, json!({ "http_method": "POST", "http_body": "\"hush-body\"" }))).await;
    assert_failed(&check, Cause::UnexpectedStatus, "which is not the target");
    let [request] = &elsewhere.requests()[..] else { panic!("the body went elsewhere") };
    assert!(!request.contains("hush-") && request.contains("User-Agent: mine"), "{request}");
}

#[test]
fn an_edit_keeps_secrets_only_for_the_same_recipients_no_less_protected() {
    let old = json!({
        "target": "https://a.test/x", "auth_method": "oauth2", "oauth_token_url": "https://id.test/token",
        "oauth_client_id": "id", "oauth_client_secret": "hush",
    });
    for (edit, may_keep) in [
        (json!({ "target": "https://A.test:443/y?z", "http_method": "POST" }), true),
        (json!({ "monitor_type": "keyword", "keyword": "ok" }), true),
        (json!({ "target": "https://b.test/x" }), false),
        (json!({ "target": "https://a.test:8443/x" }), false),
        (json!({ "target": "http://a.test:443/x" }), false),
        (json!({ "ignore_tls": true }), false),
        (json!({ "tls_ca_cert": Authority::new("mine").pem() }), false),
        (json!({ "proxy_url": "http://proxy.test" }), false),
        (json!({ "http_headers": { "Host": "b.test" } }), false),
        (json!({ "oauth_token_url": "https://b.test/token" }), false),
    ] {
        let new = parse(with(old.clone(), edit.clone())).unwrap();
        assert_eq!(new.may_keep_secrets_of(&parse(old.clone()).unwrap()), may_keep, "{edit}");
    }
    let lax = parse(with(old.clone(), json!({ "ignore_tls": true }))).unwrap();
    assert!(parse(old).unwrap().may_keep_secrets_of(&lax));
}
