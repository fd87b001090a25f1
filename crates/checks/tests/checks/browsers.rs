//! What works in a browser is up.

use std::io::Write;

use belfry_domain::Cause;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use serde_json::json;

use crate::servers::tls::Identity;
use crate::servers::{OK, Scripted, redirect, reply, replying};
use crate::{assert_failed, assert_passed, keyword, run, with};

pub fn compressed(coding: &str, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let level = Compression::fast();
    let mut encoder: Box<dyn Write> = match coding {
        "gzip" => Box::new(GzEncoder::new(&mut out, level)),
        "zlib" => Box::new(ZlibEncoder::new(&mut out, level)),
        "raw" => Box::new(DeflateEncoder::new(&mut out, level)),
        "br" => Box::new(brotli::CompressorWriter::new(&mut out, 4096, 1, 20)),
        _ => Box::new(zstd::Encoder::new(&mut out, 1).unwrap().auto_finish()),
    };
    encoder.write_all(bytes).unwrap();
    drop(encoder);
    out
}

#[tokio::test]
async fn sloppy_and_large_headers_are_accepted() {
    let many: String = (0..500).map(|n| format!("X-{n}: {n}\r\n")).collect();
    let large = format!("Content-Security-Policy: {}\r\n", "a".repeat(200_000));
    let sloppy = [
        "Name : spaced\r\n",
        "Folded: a\r\n b\r\n",
        "no colon\r\n",
        "Bad(Name): é\r\n",
        "A: \x01\r\n",
    ];
    let replies =
        sloppy.into_iter().chain([&*many, &*large]).map(|headers| reply(200, headers, "ok"));
    let odd = [
        "HTTP/1.1 200\nContent-Length: 2\n\nok",
        "HTTP/1.0 200 OK\r\n\r\nok",
        "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nok",
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok, and more",
    ];
    for reply in replies.chain(odd.map(Vec::from)) {
        assert_passed(&run(keyword(&replying(reply).await, "ok")).await);
    }
}

#[tokio::test]
async fn headers_past_the_limit_are_named_as_the_cause() {
    let huge = reply(200, &format!("A: {}\r\n", "a".repeat(600_000)), "");
    let check = run(json!({ "target": replying(huge).await })).await;
    assert_failed(&check, Cause::ProtocolError, "headers exceed 256 KiB");
}

#[tokio::test]
async fn replies_without_a_body_pass_whatever_their_headers_claim() {
    for (method, status) in [("HEAD", 200), ("GET", 204), ("GET", 304)] {
        let head =
            format!("HTTP/1.1 {status} X\r\nContent-Encoding: gzip\r\nContent-Length: 9\r\n\r\n");
        let check = run(json!({ "target": replying(head).await, "http_method": method })).await;
        assert_passed(&check);
        assert_eq!(check.message, "");
    }
}

#[tokio::test]
async fn every_content_encoding_is_decoded() {
    let page = b"all systems go";
    for (header, body) in [
        ("GZIP", compressed("gzip", page)),
        ("deflate", compressed("zlib", page)),
        ("deflate", compressed("raw", page)),
        ("br", compressed("br", page)),
        ("zstd", compressed("zstd", page)),
        ("gzip, br", compressed("br", &compressed("gzip", page))),
        ("utf-8", page.to_vec()),
    ] {
        let target = replying(reply(200, &format!("Content-Encoding: {header}\r\n"), body)).await;
        let exact = json!([{ "source": "body", "expected": "all systems go" }]);
        assert_passed(&run(json!({ "target": target, "assertions": exact })).await);
    }
    let lying = replying(reply(200, "Content-Encoding: gzip\r\n", page)).await;
    assert_failed(&run(keyword(&lying, "go")).await, Cause::ProtocolError, "not the gzip");
}

#[tokio::test]
async fn the_charset_comes_from_the_mark_the_header_or_the_page() {
    let cyrillic = |page: &str| encoding_rs::WINDOWS_1251.encode(page).0.into_owned();
    let utf16 = "\u{feff}да".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content_type, body, word) in [
        ("text/html; Charset=\"windows-1251\"", cyrillic("<meta charset=utf-8>да"), "да"),
        ("text/html", cyrillic("<META charset='cp1251'>да"), "да"),
        ("text/html", cyrillic("<meta content=\"text/html; charset=windows-1251\">да"), "да"),
        ("text/xml", cyrillic("<?xml version=\"1.0\" encoding=\"windows-1251\"?>да"), "да"),
        ("text/plain; charset=latin1", utf16, "да"),
        ("text/plain; charset=nonsense", "größe".into(), "größe"),
        ("text/plain", b"gr\xf6\xdfe".to_vec(), "größe"),
    ] {
        let target = replying(reply(200, &format!("Content-Type: {content_type}\r\n"), body)).await;
        assert_passed(&run(keyword(&target, word)).await);
    }
}

#[tokio::test]
async fn cookies_set_during_redirects_are_sent_back_within_one_check_only() {
    let server = Scripted::start(|request| match request.contains("Cookie: visit=1\r\n") {
        true => OK.into(),
        false => reply(302, "Set-Cookie: visit=1; Path=/\r\nLocation: /größer page\r\n", ""),
    })
    .await;
    for _ in 0..2 {
        let check = run(json!({ "target": server.url })).await;
        assert_passed(&check);
        assert_eq!(
            check.seen.redirect,
            Some(format!("{}gr%C3%B6%C3%9Fer%20page", server.url).into())
        );
    }
    assert_eq!(server.requests().len(), 4);
    assert!(server.requests()[0].contains("Accept: text/html,"));
}

#[tokio::test]
async fn redirects_are_followed_up_to_the_limit_or_not_at_all() {
    let server = Scripted::start(|_| redirect(301, "/")).await;
    let check = run(json!({ "target": server.url, "max_redirects": 3 })).await;
    assert_failed(&check, Cause::RedirectLoop, "after 3 redirects");
    assert_eq!(server.requests().len(), 4);

    let check = run(json!({ "target": server.url, "max_redirects": 0 })).await;
    assert_passed(&check);
    assert_eq!(check.status_code, Some(301));

    let check = run(json!({ "target": replying(redirect(302, "app://open")).await })).await;
    assert_failed(&check, Cause::ProtocolError, "no valid http or https URL");
}

#[tokio::test]
async fn a_body_may_end_by_closing_without_the_goodbye_of_tls() {
    let port = Identity::self_signed("site.test").serve("HTTP/1.0 200 OK\r\n\r\nok").await;
    let fields = keyword(&format!("https://site.test:{port}"), "ok");
    assert_passed(&run(with(fields, json!({ "ignore_tls": true }))).await);
}
