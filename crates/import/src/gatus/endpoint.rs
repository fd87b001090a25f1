//! An endpoint as a monitor. The scheme of its URL gives the type.

use serde_json::json;
use url::{Host, Url};

use super::seconds;
use super::verdict::Verdict;
use crate::fields::{Fields, text_of};
use crate::item::{Fate, Item};
use crate::monitor::{self, LONGEST_INTERVAL};

/// `names` are its own and its group's. Returns a second monitor if it also watches its domain.
pub fn polled(
    monitor: &mut Item,
    mut from: Fields,
    names: [&str; 2],
    retries: u64,
) -> Option<Item> {
    let url = from.text("url").unwrap_or_default().trim().to_owned();
    let (mut client, conditions) = (from.part("client"), from.texts("conditions"));
    let interval = seconds(&mut from, "interval").unwrap_or(60);
    monitor.pace(interval, seconds(&mut client, "timeout"), retries);
    for (name, value) in from.part("extra-labels").0 {
        monitor.push("tags", json!({ "name": name, "value": text_of(&value) }));
    }
    let bare = monitor.clone();

    let body = from.text("body").map(|body| {
        let body = body.replace("[ENDPOINT_NAME]", names[0]).replace("[ENDPOINT_GROUP]", names[1]);
        body.replace("[ENDPOINT_URL]", &url)
    });
    if body.as_ref().is_some_and(|body| body.contains("[RANDOM_STRING_")) {
        monitor.note(Fate::Paused, "Belfry does not fill in `[RANDOM_STRING_N]`");
    }
    aim(monitor, &mut from, &url, body);
    connect(monitor, client);
    let domain_days = Verdict::apply(monitor, &conditions);
    if monitor.get("monitor_type") == "udp" && monitor.get("value_expected").is_null() {
        monitor.note(Fate::Paused, "Belfry needs an answer over UDP, and Gatus did not");
    }
    from.ignore(&["ui"]);
    monitor.note_rest(Fate::Changed, &from);

    let days = domain_days?;
    if conditions.len() == 1 {
        *monitor = bare;
        watch_domain(monitor, &url, days);
        return None;
    }
    let mut second = monitor::named(Some(format!("{} (domain)", bare.name)));
    for field in ["parent", "active", "notifications"] {
        second.set(field, bare.get(field));
    }
    watch_domain(second.set("interval_seconds", 3600), &url, days);
    Some(second)
}

fn aim(monitor: &mut Item, from: &mut Fields, url: &str, body: Option<String>) {
    if from.has_any(&["dns"]) {
        let mut question = from.part("dns");
        let kind = question.text("query-type").map(|kind| kind.trim().to_uppercase());
        monitor.watch("dns", question.text("query-name")).set("dns_record_type", kind);
        monitor.set("dns_resolver", url);
        return;
    }
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (whole, rest) = (Some(url.to_owned()), Some(rest.trim_end_matches('/').to_owned()));
    if matches!(scheme, "http" | "https" | "ws" | "wss") {
        for (name, value) in from.part("headers").0 {
            monitor.header(&name, &text_of(&value).unwrap_or_default());
        }
    }
    if matches!(scheme, "tcp" | "tls") && body.is_some() {
        monitor.note(Fate::Weaker, "Belfry connects, and does not send its body");
    }
    if from.part("ssh").rest().is_some() {
        monitor.note(Fate::Weaker, "Belfry starts the SSH handshake, and runs no command");
    }
    let (monitor_type, target) = match scheme {
        "http" | "https" => ("http", whole),
        "ws" | "wss" => ("websocket", whole),
        "grpc" | "grpcs" => ("grpc", whole),
        "tcp" | "tls" | "udp" | "ssh" => (scheme, rest),
        "icmp" => ("ping", rest),
        "starttls" => ("smtp", rest),
        _ => return monitor.note(Fate::LeftOut, "Belfry has no monitor for its URL's scheme"),
    };
    monitor.watch(monitor_type, target);
    match monitor_type {
        "http" => request(monitor, from, body),
        "websocket" | "udp" => drop(monitor.set("payload", body)),
        "smtp" => drop(monitor.set("smtp_security", "starttls")),
        _ => {}
    }
}

fn request(monitor: &mut Item, from: &mut Fields, mut body: Option<String>) {
    if from.is_on("graphql") {
        monitor.header("Content-Type", "application/json");
        body = Some(json!({ "query": body.unwrap_or_default() }).to_string());
    }
    monitor.set("http_body_encoding", body.as_ref().map(|_| "raw")).set("http_body", body);
    monitor.copy(from, &[("http_method", "method")]);
}

/// An option that the monitor's type lacks did nothing in Gatus either.
fn connect(monitor: &mut Item, mut client: Fields) {
    let mut options = monitor::named(None);
    options.set("ignore_tls", client.flag("insecure")).set("proxy_url", client.text("proxy-url"));
    options.set("max_redirects", client.is_on("ignore-redirect").then_some(0));
    options.set(
        "ip_family",
        match client.text("network").as_deref() {
            Some("ip4") => Some("ipv4"),
            Some("ip6") => Some("ipv6"),
            _ => None,
        },
    );
    if client.has_any(&["oauth2"]) {
        let mut oauth = client.part("oauth2");
        options.set("auth_method", "oauth2").set("oauth_scope", oauth.texts("scopes").join(" "));
        options.copy(
            &mut oauth,
            &[
                ("oauth_token_url", "token-url"),
                ("oauth_client_id", "client-id"),
                ("oauth_client_secret", "client-secret"),
            ],
        );
        monitor.note_rest(Fate::Changed, &oauth);
    }
    let kind = monitor.get("monitor_type").as_str().and_then(|it| it.parse().ok());
    for field in kind.map(belfry_checks::MonitorType::fields).unwrap_or_default() {
        monitor.set(field, options.get(field));
    }
    if client.text("dns-resolver").is_some() {
        monitor.note(Fate::Paused, "Belfry would resolve its name with the system's resolver");
    }
    for way in ["tls", "identity-aware-proxy", "tunnel"] {
        if !client.take(way).is_null() {
            monitor.note(Fate::Paused, format!("its `client.{way}` does not come over"));
        }
    }
    monitor.note_rest(Fate::Changed, &client);
}

fn watch_domain(monitor: &mut Item, url: &str, days: u64) {
    let host = Url::parse(url).ok().and_then(|url| url.host().map(|host| host.to_owned()));
    let Some(Host::Domain(host)) = host else {
        return monitor.note(Fate::LeftOut, "its URL names no domain");
    };
    let labels: Vec<_> = host.trim_end_matches('.').split('.').collect();
    monitor.watch("domain_expiry", Some(labels[labels.len().saturating_sub(2)..].join(".")));
    monitor.warn_of_expiry(days);
    if labels.last().is_some_and(|ending| ending.len() == 2) {
        monitor.set("target", host.trim_start_matches("www."));
        let reason = "Belfry asks by RDAP, which many countries' registries lack; make its target \
                      the registered domain, and test it";
        monitor.note(Fate::Paused, reason);
    }
}

pub fn external(monitor: &mut Item, mut from: Fields) {
    let interval = seconds(&mut from.part("heartbeat"), "interval");
    monitor.expect_pushes(interval.unwrap_or(LONGEST_INTERVAL), 0);
    let fits_a_url = |token: &String| {
        (8..=128).contains(&token.len())
            && token.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    monitor.set("push_token", from.text("token").filter(fits_a_url));
    monitor.note(Fate::Paused, "its job must call Belfry's push URL, which is not Gatus's");
    if interval.is_none() {
        monitor.note(Fate::Changed, "it had no heartbeat, and now expects a push every day");
    }
    monitor.note_rest(Fate::Changed, &from);
}
