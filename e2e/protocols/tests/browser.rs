use std::time::Duration;

use belfry_domain::{Cause, Check};
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::Server;

/// For checks that wait until the end for what never comes.
const PATIENCE: Duration = Duration::from_secs(10);
const JPEG_IN_BASE64: &str = "/9j/";

fn assert_pictured(check: Check) {
    assert!(check.detail.unwrap().screenshot.unwrap().starts_with(JPEG_IN_BASE64));
}

#[tokio::test]
async fn real_browser() {
    let (mut site, mut browser) = (Server::start("nginx"), Server::start("chromium"));
    let home = format!("http://127.0.0.1:{}", site.port);
    let browser_url = format!("http://127.0.0.1:{}", browser.port);
    let monitor = Monitor::new("real_browser", &home).with(json!({ "browser_url": browser_url }));
    monitor.comes_up(&mut browser).await;
    let page = |path| monitor.at(format!("{home}{path}"));

    monitor.with(json!({ "browser_selector": "p[id='cart']", "keyword": "Shop" })).passes().await;
    monitor.with(json!({ "browser_viewport": "mobile", "keyword": "Cart 390" })).passes().await;
    monitor.with(json!({ "keyword": "Sale\"", "keyword_invert": true })).passes().await;
    page("/moves")
        .with(json!({ "browser_wait": "network_idle", "keyword": "Cart" }))
        .passes()
        .await;
    let hidden = monitor.with(json!({ "browser_selector": "#secret" })).within(PATIENCE);
    assert_pictured(hidden.fails(Cause::WrongContent, "a visible #secret").await);

    page("/throws").passes().await;
    let strict = page("/throws").with(json!({ "browser_js_errors": true }));
    assert_pictured(strict.fails(Cause::WrongContent, "missing is not defined").await);
    assert_pictured(page("/broken").fails(Cause::ServerError, "HTTP 503").await);

    page("/private").logged_in().passes().await;
    page("/private").logged_in().mistyped().fails(Cause::AuthRejected, "").await;
    let secure = monitor.at(format!("https://127.0.0.1:{}", site.tls_port));
    secure.fails(Cause::TlsUntrusted, "CERT_AUTHORITY_INVALID").await;
    assert!(secure.with(json!({ "ignore_tls": true })).passes().await.seen.certificate.is_some());

    monitor.leaks_nothing_in(20).await;
    monitor.within(PATIENCE).goes_down_with(&mut site).await;

    // The browser lists its tabs, and closes each a moment after its check.
    let tabs = Monitor::new("keyword", format!("{browser_url}/json/list"));
    tabs.with(json!({ "keyword": home, "keyword_invert": true })).comes_up(&mut browser).await;
}
