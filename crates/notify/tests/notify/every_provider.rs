//! What must hold for every provider, so that a new one is tested by being listed.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use belfry_domain::Time;
use belfry_domain::alert::{Alert, Event, Style};
use belfry_domain::word::Word;
use belfry_notify::{Error, Kind};
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use crate::service::{LINK, SECRET, Service, alert, config, down, request, send};

fn kinds() -> impl Iterator<Item = Kind> {
    Kind::ALL.iter().copied()
}

async fn refusal(kind: Kind, status: u16) -> Error {
    let service = Service::answering(kind, status).await;
    send(kind, &config(kind, service.port), &[down()]).await.unwrap_err()
}

#[tokio::test]
async fn an_alert_has_the_monitor_the_reason_and_the_link() {
    for kind in kinds() {
        let sent = request(kind, json!({}), down()).await;
        let text = if kind == Kind::Email { sent.body } else { sent.fields().to_string() };
        for part in ["Shop", "HTTP 503", LINK] {
            assert!(text.contains(part), "{kind} lacks {part}: {text}");
        }
    }
}

#[tokio::test]
async fn only_a_passing_failure_is_worth_retrying() {
    for kind in kinds() {
        for status in [408, 429, 500, 503] {
            let error = refusal(kind, status).await;
            assert!(error.is_worth_retrying, "{kind} {status}");
            assert!(kind == Kind::Email || error.retry_after == Some(Duration::from_secs(7)));
        }
        for status in [302, 400, 401, 404] {
            assert!(!refusal(kind, status).await.is_worth_retrying, "{kind} {status}");
        }
    }
}

#[tokio::test]
async fn a_server_that_is_away_is_worth_retrying() {
    let not_listening = TcpSocket::new_v4().unwrap();
    not_listening.bind(([127, 0, 0, 1], 0).into()).unwrap();
    for kind in kinds() {
        let config = config(kind, not_listening.local_addr().unwrap().port());
        let error = send(kind, &config, &[down()]).await.unwrap_err();
        assert!(error.is_worth_retrying && !error.message.contains(SECRET), "{kind}: {error}");
    }
}

#[tokio::test]
async fn no_secret_is_in_an_error_even_when_the_server_echoes_it() {
    for kind in kinds() {
        for status in [401, 503] {
            let error = refusal(kind, status).await.message;
            let words = error.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
            let decoded = words.filter_map(|word| BASE64_STANDARD.decode(word).ok()).flatten();
            let decoded = String::from_utf8_lossy(&decoded.collect::<Vec<_>>()).into_owned();
            assert!(!format!("{error}{decoded}").contains("s3cret"), "{kind}: {error}");
        }
    }
}

/// Each service's documented limits, by where they apply in its request.
fn limits(kind: Kind) -> &'static [(&'static str, usize)] {
    match kind {
        Kind::Slack => &[("/blocks/0/text/text", 150), ("/blocks/1/text/text", 3000)],
        Kind::Discord => &[("/embeds/0/title", 256), ("/embeds/0/description", 4096)],
        Kind::Teams => &[("", 28_000)],
        Kind::Telegram => &[("/text", 4096)],
        Kind::GoogleChat => &[("", 32_000)],
        Kind::Mattermost => &[("/text", 4000)],
        Kind::RocketChat => &[("/text", 5000)],
        Kind::Matrix => &[("", 60_000)],
        Kind::Zulip => &[("/content", 10_000), ("/topic", 60)],
        Kind::Signal => &[("/message", 2000)],
        Kind::Ntfy => &[("/message", 4095), ("/title", 1024), ("", 8192)],
        Kind::Pushover => &[("/message", 1024), ("/title", 250), ("/url", 512)],
        Kind::Twilio => &[("/Body", 1600)],
        Kind::PagerDuty => &[("/payload/summary", 1024), ("/dedup_key", 255)],
        Kind::Opsgenie => &[("/message", 130), ("/description", 15_000), ("/alias", 512)],
        Kind::HomeAssistant => &[("", 4096)],
        Kind::Webhook | Kind::Email | Kind::Gotify | Kind::GrafanaOnCall | Kind::Apprise => &[],
    }
}

/// What would act as markup or as a mention there.
fn active_marks(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Slack | Kind::Telegram => &["<!channel>", "<i>", "& "],
        Kind::Discord
        | Kind::Mattermost
        | Kind::RocketChat
        | Kind::Zulip
        | Kind::GoogleChat
        | Kind::GrafanaOnCall
        | Kind::HomeAssistant => &["@all", "<!channel>", "[a](b)", "**x", " `"],
        Kind::Email => &["\nBcc: "],
        _ => &[],
    }
}

#[tokio::test]
async fn long_text_with_markup_and_emoji_fits_and_stays_text() {
    let awkward = "🔥 <!channel> <i> & @all [a](b) **x** `c` \"é\" \0\r\nBcc: ";
    for kind in kinds() {
        let long = alert(Event::Down, &awkward.repeat(10), &awkward.repeat(2000));
        let sent = request(kind, json!({}), long).await;
        let fields = sent.fields();
        let text = match sent.body.split_once("\n\n") {
            Some((mail_headers, _)) if kind == Kind::Email => mail_headers.to_owned(),
            _ => fields.to_string(),
        };
        assert!(kind == Kind::Email || text.contains(LINK), "{kind} cut its link");
        for mark in active_marks(kind) {
            assert!(!text.contains(mark), "{kind} lets {mark} through");
        }
        for (place, limit) in limits(kind) {
            let length = match fields.pointer(place) {
                Some(Value::String(text)) => text.len(),
                other => other.unwrap_or_else(|| panic!("{kind} has no {place}")).to_string().len(),
            };
            assert!(length <= *limit, "{kind}'s {place} has {length} bytes");
        }
    }
}

#[tokio::test]
async fn a_page_is_opened_and_closed_by_one_key() {
    for kind in kinds().filter(|kind| kind.style() == Style::Paging) {
        let opened = request(kind, json!({}), down()).await;
        let closed = request(kind, json!({}), alert(Event::Up, "Renamed", "")).await;
        let [opened, closed] = [opened, closed].map(|it| format!("{} {}", it.uri, it.body));
        assert!(opened.contains("belfry-monitor-7-1") && closed.contains("belfry-monitor-7-1"));
        let closes =
            |text: &str| ["\"resolve\"", "/close?", "\"ok\""].iter().any(|it| text.contains(it));
        assert!(!closes(&opened) && closes(&closed), "{kind}: {closed}");
    }
}

#[tokio::test]
async fn a_closed_mailbox_keeps_the_mail_from_nobody_else() {
    for (to, is_sent) in [("gone@example.com, a@example.com", true), ("gone@example.com", false)] {
        let service = Service::answering(Kind::Email, 200).await;
        let mut config = config(Kind::Email, service.port);
        config["to"] = to.into();
        match send(Kind::Email, &config, &[down()]).await {
            Ok(()) => assert!(is_sent && service.only_request().body.contains("HTTP 503")),
            Err(error) => assert!(!is_sent && !error.is_worth_retrying, "{error}"),
        }
    }
}

#[tokio::test]
async fn a_mailbox_that_is_refused_for_now_is_waited_for_but_not_for_long() {
    for (at, is_waited_for) in [(Time::MAX, true), (Time::EPOCH, false)] {
        let service = Service::answering(Kind::Email, 200).await;
        let mut config = config(Kind::Email, service.port);
        config["to"] = "a@example.com, busy@example.com".into();
        let outcome = send(Kind::Email, &config, &[Alert { at, ..down() }]).await;
        assert_eq!(outcome.err().map(|it| it.is_worth_retrying), is_waited_for.then_some(true));
    }
}
