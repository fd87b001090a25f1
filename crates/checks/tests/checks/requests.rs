//! What is sent, by which version of HTTP, and what a redirect does to it.

use belfry_domain::Cause;
use serde_json::json;

use crate::servers::tls::{Identity, echo_version, serve_both_versions};
use crate::servers::{OK, Scripted, raw, redirect};
use crate::{assert_failed, assert_passed, keyword, run, with};

#[tokio::test]
async fn the_method_headers_and_body_go_out_as_they_were_set() {
    let server = Scripted::start(|_| OK).await;
    for (fields, expected) in [
        (
            json!({ "http_method": "post" }),
            &["POST /a?b=c HTTP/1.1\r\n", "Content-Length: 0\r\n"][..],
        ),
        (
            json!({ "http_method": "PUT", "http_body": "{\"a\": 1}" }),
            &["PUT ", "Content-Type: application/json\r\n", "\r\n\r\n{\"a\": 1}"],
        ),
        (
            json!({ "http_method": "POST", "http_body": "a=1", "http_body_encoding": "form" }),
            &["Content-Type: application/x-www-form-urlencoded\r\n", "\r\n\r\na=1"],
        ),
        (
            json!({ "http_body": "<a/>", "http_headers": { "content-type": "text/xml", "Host": "shop.test", "Accept": "*/*" } }),
            &["Content-Type: text/xml\r\n", "Host: shop.test\r\n", "Accept: */*\r\n", "<a/>"],
        ),
    ] {
        assert_passed(
            &run(with(fields, json!({ "target": format!("{}a?b=c#d", server.url) }))).await,
        );
        let request = server.requests().pop().unwrap();
        assert!(expected.iter().all(|part| request.contains(part)), "{request}");
    }
}

#[tokio::test]
async fn only_307_and_308_repeat_a_post() {
    for (status, start, end) in
        [(302, "GET", "\r\n\r\n"), (303, "GET", "\r\n\r\n"), (307, "POST", "[1]")]
    {
        let server = Scripted::start(move |request| match request.contains(" /next ") {
            true => OK.into(),
            false => redirect(status, "next"),
        })
        .await;
        assert_passed(
            &run(json!({ "target": server.url, "http_method": "POST", "http_body": "[1]" })).await,
        );
        let second = &server.requests()[1];
        assert!(second.starts_with(start) && second.ends_with(end), "{second}");
    }
}

#[tokio::test]
async fn http2_is_chosen_by_tls_or_by_the_setting() {
    let identity = Identity::self_signed("site.test");
    let secure = format!("https://site.test:{}", serve_both_versions(identity.config(None)).await);
    let plain = format!("http://{}", raw(echo_version).await);
    for (target, fields, expected) in [
        (&secure, json!({}), "HTTP/2.0 site.test"),
        (&secure, json!({ "http_headers": { "Host": "shop.test" } }), "HTTP/2.0 shop.test"),
        (&secure, json!({ "http_version": "1.1" }), "HTTP/1.1"),
        (&plain, json!({}), "HTTP/1.1"),
        (&plain, json!({ "http_version": "2" }), "HTTP/2.0"),
    ] {
        let fields = with(fields, json!({ "tls_ca_cert": identity.pem }));
        assert_passed(&run(with(keyword(target, expected), fields)).await);
    }

    let old = format!("https://site.test:{}", identity.serve(OK).await);
    let check = run(json!({ "target": old, "ignore_tls": true, "http_version": "2" })).await;
    assert_failed(&check, Cause::ProtocolError, "does not offer HTTP/2");
}
