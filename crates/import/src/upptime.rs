//! Upptime's `.upptimerc.yml`.

use serde_json::{Value, json};

use crate::fields::Fields;
use crate::item::{Fate, Item, Section};
use crate::monitor::{self, endpoint};
use crate::variables::{self, Lookup};
use crate::{Document, Import, Tool};

const ACCEPTED: &str = "200-208,226,300-308";
const DEFAULT_INTERVAL: u64 = 300;
/// Upptime tries three times, within seconds.
const RETRIES: u64 = 2;
const RETRY_INTERVAL: u64 = 10;
const CERTIFICATE_DAYS: u64 = 7;

/// Each with the operator that a healthy body satisfies, and whether it only made a site degraded.
const BODY_RULES: [(&str, &str, bool); 4] = [
    ("__dangerous__body_down", "not_contains", false),
    ("__dangerous__body_down_if_text_missing", "contains", false),
    ("__dangerous__body_degraded", "not_contains", true),
    ("__dangerous__body_degraded_if_text_missing", "contains", true),
];

pub fn read(mut file: Fields, variables: Lookup) -> Import {
    let mut document = Document::default();
    let mut page = page(file.part("status-website"), file.is_on("skipGeneratingWebsite"));
    let schedule = file.part("workflowSchedule").text("uptime");
    let interval = schedule.as_deref().map_or(Some(DEFAULT_INTERVAL), interval_of);
    if interval.is_none() {
        let reason = "it is no plain interval, so sites are checked every five minutes";
        document.note(Fate::Changed, Section::Settings, "workflowSchedule", reason);
    }
    for mut site in file.parts("sites") {
        let mut monitor = monitor::named(site.text("name"));
        site.0.values_mut().for_each(|value| fill(value, variables));
        match site.0.values().find_map(variables::objection) {
            Some(reason) => monitor.note(Fate::LeftOut, reason),
            None => watch(&mut monitor, site, interval.unwrap_or(DEFAULT_INTERVAL)),
        }
        page.show("", json!(document.add(monitor)));
    }
    document.add(page);

    let reason = "Upptime keeps them in the repository's secrets; add channels in Belfry";
    document.note(Fate::LeftOut, Section::Settings, "notifications", reason);
    let reason = "Upptime keeps them in the repository's issues and commits";
    document.note(Fate::LeftOut, Section::Settings, "incidents and history", reason);
    file.ignore(&["owner", "repo", "notifications"]);
    document.note_rest(&file);
    Import::of(Tool::Upptime, document)
}

fn fill(value: &mut Value, lookup: Lookup) {
    match value {
        Value::String(text) => *text = variables::fill_as_upptime(text, lookup),
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, lookup)),
        _ => {}
    }
}

/// The seconds between the runs of a cron that repeats by minutes or by hours.
fn interval_of(cron: &str) -> Option<u64> {
    let step = |field: &str| match field {
        "*" => Some(1),
        _ => field.strip_prefix("*/")?.parse::<u8>().ok().map(u64::from),
    };
    match cron.split_whitespace().collect::<Vec<_>>()[..] {
        [minute, hour, "*", "*", "*"] if minute.parse::<u8>().is_ok() => Some(step(hour)? * 3600),
        [minute, "*", "*", "*", "*"] => Some(step(minute)? * 60),
        _ => None,
    }
}

fn watch(monitor: &mut Item, mut site: Fields, interval: u64) {
    let (url, port) = (site.text("url").unwrap_or_default(), site.number("port"));
    monitor.pace(interval, Some(30), RETRIES);
    monitor.set("retry_interval_seconds", RETRY_INTERVAL).set("tags", site.texts("tags"));
    monitor.set("degraded_after_ms", site.number("maxResponseTime").map(|it| it.clamp(1, 300_000)));
    monitor.set("ip_family", site.is_on("ipv6").then_some("ipv6"));
    let is_remote = site.text("type").is_some_and(|it| it == "globalping");
    if is_remote {
        site.take("location");
        monitor.note(Fate::Changed, "Belfry checks it itself, and not through Globalping");
    }
    let host = url.rsplit("://").next().and_then(|rest| rest.split('/').next()).unwrap_or_default();
    match site.text("check").as_deref().unwrap_or("http") {
        "http" => request(monitor, &mut site, &url),
        "icmp-ping" => drop(monitor.watch("ping", Some(host.into()))),
        "tcp-ping" => drop(monitor.watch("tcp", Some(endpoint(host, port)))),
        "ws" => drop(monitor.watch("websocket", Some(url))),
        "ssl" => monitor.watch("tls", Some(endpoint(host, port))).warn_of_expiry(CERTIFICATE_DAYS),
        other => monitor.note(Fate::LeftOut, format!("Belfry has no check `{other}`")),
    }
    site.ignore(&["slug", "icon", "verbose"]);
    monitor.note_rest(Fate::Changed, &site);
}

fn request(monitor: &mut Item, site: &mut Fields, url: &str) {
    // Upptime uses curl, which assumes this scheme.
    let scheme = if url.contains("://") { "" } else { "http://" };
    monitor.watch("http", Some(format!("{scheme}{}", url.trim())));
    monitor.copy(site, &[("http_method", "method"), ("http_body", "body")]);
    if !monitor.get("http_body").is_null() {
        monitor.set("http_body_encoding", "form");
    }
    for header in site.texts("headers") {
        let (name, value) = header.split_once(':').unwrap_or((&header, ""));
        monitor.header(name, value);
    }
    let codes = Some(site.texts("expectedStatusCodes").join(",")).filter(|it| !it.is_empty());
    monitor.set("accepted_status_codes", codes.as_deref().unwrap_or(ACCEPTED));
    monitor.bounded("max_redirects", site.number("maxRedirects").unwrap_or(3), 50);

    let [both, peer, host] = ["insecure", "disable_verify_peer", "disable_verify_host"]
        .map(|name| site.is_on(&format!("__dangerous__{name}")));
    monitor.set("ignore_tls", (both || peer || host).then_some(true));
    if !both && peer != host {
        monitor.note(Fate::Weaker, "Belfry ignores all of a certificate's faults, or none");
    }
    for (field, operator, only_degrades) in BODY_RULES {
        let Some(text) = site.text(field) else { continue };
        match only_degrades {
            true => monitor.note(Fate::Weaker, "Belfry cannot be degraded by a body's text"),
            false => monitor.assert("body", "", operator, &text),
        }
    }
}

fn page(mut site: Fields, is_skipped: bool) -> Item {
    let mut page = Item::new(Section::Pages, Some("services".into()));
    page.set("title", site.text("name").unwrap_or("Status".into())).set("show_response", true);
    // Without `publish`, it was public only if the repository was, which the file does not say.
    let was_public = site.is_on("publish") && !is_skipped;
    page.set("published", was_public);
    if !was_public {
        let reason = "it is not published, since the file does not show that it was public; \
                      to publish it, edit the page in Belfry";
        page.note(Fate::Changed, reason);
    }
    page.copy(
        &mut site,
        &[
            ("description", "introMessage"),
            ("custom_domain", "cname"),
            ("logo_url", "logoUrl"),
            ("favicon_url", "favicon"),
        ],
    );
    page.set(
        "theme",
        site.read("theme", |it| matches!(it, "light" | "dark").then(|| it.to_owned())),
    );
    page.drop_style(site.text("css"));
    site.ignore(&["baseUrl"]);
    page.note_rest(Fate::Changed, &site);
    page
}
