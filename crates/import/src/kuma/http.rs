//! Kuma's monitors that speak HTTP.

use url::Url;

use super::monitors::Surroundings;
use crate::channel::log_in;
use crate::fields::{Fields, text_of};
use crate::item::{Fate, Item};
use crate::monitor::endpoint;

pub fn request(monitor: &mut Item, row: &mut Fields, around: &Surroundings) {
    monitor.watch("http", row.text("url"));
    monitor.copy(row, &[("http_method", "method"), ("ip_family", "ip_family")]);
    let codes = row.unpack("accepted_statuscodes_json").texts("accepted_statuscodes_json");
    let codes = if codes.is_empty() { "200-299".into() } else { codes.join(",") };
    monitor.set("accepted_status_codes", codes).set("ignore_tls", row.flag("ignore_tls"));
    monitor.bounded("max_redirects", row.number("maxredirects").unwrap_or(10), 50);
    headers(monitor, row);
    if let Some(body) = row.text("body") {
        monitor.set("http_body", body);
        match row.text("http_body_encoding").as_deref() {
            Some("xml") => monitor
                .set("http_body_encoding", "raw")
                .header("Content-Type", "text/xml; charset=utf-8"),
            encoding => drop(monitor.set("http_body_encoding", encoding)),
        }
    }
    if row.is_on("cache_bust") {
        monitor.header("Cache-Control", "no-cache");
        monitor.note(Fate::Changed, "it sends `Cache-Control: no-cache`, and no random parameter");
    }
    authenticate(monitor, row);
    monitor.set("proxy_url", around.row("proxy", row.number("proxy_id")).and_then(proxy_url));
}

fn headers(monitor: &mut Item, row: &mut Fields) {
    for (name, value) in row.unpack("headers").part("headers").0 {
        monitor.header(&name, &text_of(&value).unwrap_or_default());
    }
    if row.text("headers").is_some() {
        monitor.note(Fate::Paused, "its headers are no JSON object, and do not come over");
    }
}

fn authenticate(monitor: &mut Item, row: &mut Fields) {
    let (method, pairs): (_, &[_]) = match row.text("auth_method").as_deref() {
        None | Some("null") => return,
        Some("basic") if !row.has_any(&["basic_auth_user"]) => return,
        Some("basic") => (
            "basic",
            &[("basic_auth_user", "basic_auth_user"), ("basic_auth_pass", "basic_auth_pass")],
        ),
        Some("bearer") => ("bearer", &[("secret", "bearer_token")]),
        Some("oauth2-cc") => (
            "oauth2",
            &[
                ("oauth_token_url", "oauth_token_url"),
                ("oauth_client_id", "oauth_client_id"),
                ("oauth_client_secret", "oauth_client_secret"),
                ("oauth_scope", "oauth_scopes"),
                ("oauth_audience", "oauth_audience"),
                ("oauth_client_auth", "oauth_auth_method"),
            ],
        ),
        // The certificates say enough, and Kuma allows an authority without the other two.
        Some("mtls") => (
            "none",
            &[
                ("tls_client_cert", "tls_cert"),
                ("tls_client_key", "tls_key"),
                ("tls_ca_cert", "tls_ca"),
            ],
        ),
        Some(other) => {
            return monitor.note(Fate::Paused, format!("Belfry cannot log in by `{other}`"));
        }
    };
    monitor.set("auth_method", method).copy(row, pairs);
}

fn proxy_url(mut proxy: Fields) -> Option<String> {
    let scheme = proxy.text("protocol").filter(|_| proxy.is_on("active"))?;
    let scheme = if scheme == "socks" { "socks5h" } else { &scheme };
    let address = format!("{scheme}://{}", endpoint(&proxy.text("host")?, proxy.number("port")));
    let (Ok(mut url), true) = (Url::parse(&address), proxy.is_on("auth")) else {
        return Some(address);
    };
    log_in(
        &mut url,
        &proxy.text("username").unwrap_or_default(),
        proxy.text("password").as_deref(),
    );
    Some(url.into())
}

pub fn browser(monitor: &mut Item, row: &mut Fields, around: &Surroundings) {
    match around.row("remote_browser", row.number("remote_browser")) {
        Some(mut browser) => {
            monitor.watch("real_browser", row.text("url")).set("browser_url", browser.text("url"));
            monitor.set("browser_wait", "network_idle");
            monitor.note(Fate::Paused, "Belfry needs the browser's DevTools address; test it");
        }
        None => {
            monitor.watch("http", row.text("url"));
            monitor.note(Fate::Weaker, "it is fetched without a browser, until you give it one");
        }
    }
}

pub fn websocket(monitor: &mut Item, row: &mut Fields) {
    monitor.watch("websocket", row.text("url")).set("ignore_tls", row.flag("ignore_tls"));
    headers(monitor, row);
    if let Some(protocols) = row.text("ws_subprotocol") {
        monitor.header("Sec-WebSocket-Protocol", &protocols);
    }
    if row.is_on("ws_ignore_sec_websocket_accept_header") {
        monitor.note(Fate::Paused, "Belfry insists on the header `Sec-WebSocket-Accept`");
    }
    if row.text("auth_method").is_some_and(|it| it != "null") {
        monitor.note(Fate::Paused, "its login does not come over");
    }
}

/// Kuma asks the management API for alarms.
pub fn rabbitmq(monitor: &mut Item, row: &mut Fields) {
    let nodes = row.unpack("rabbitmq_nodes").texts("rabbitmq_nodes");
    let url = |node: &String| format!("{}/api/health/checks/alarms", node.trim_end_matches('/'));
    monitor.watch("http", nodes.first().map(url)).set("accepted_status_codes", "200");
    monitor.set("auth_method", "basic").copy(
        row,
        &[("basic_auth_user", "rabbitmq_username"), ("basic_auth_pass", "rabbitmq_password")],
    );
    if nodes.len() > 1 {
        monitor.note(Fate::Changed, "it watches the first node, where Kuma was content with any");
    }
}
