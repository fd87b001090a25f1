//! Where each service is called, and how it is told who calls.

use axum::Router;
use axum::http::StatusCode;
use belfry_domain::Secret;
use belfry_domain::alert::Mail;
use belfry_notify::{Kind, Settings, signature};
use belfry_testkit::serve;
use serde_json::json;

use crate::service::{SECRET, Service, config, down, request, send, sender};

#[tokio::test]
async fn each_api_is_called_at_its_path_with_its_credential() {
    for (kind, line, credential) in [
        (Kind::Telegram, "POST /bot*/sendMessage", ""),
        (Kind::Discord, "POST /hooks/*?wait=true", ""),
        (
            Kind::Matrix,
            "PUT /_matrix/client/v3/rooms/!a%2Fb:test/send/m.room.message/msg_1",
            "Bearer *",
        ),
        (Kind::Zulip, "POST /api/v1/messages", "Basic Ym90QHRlc3Q6"),
        (Kind::Signal, "POST /v2/send", "Basic YmVsZnJ5"),
        (Kind::Ntfy, "POST /", "Bearer *"),
        (Kind::Gotify, "POST /sub/message", "\"x-gotify-key\": \"*\""),
        (Kind::Pushover, "POST /1/messages.json", "token=*&user=user-key&title="),
        (Kind::Twilio, "POST /2010-04-01/Accounts/AC1/Messages.json", "Basic QUMxO"),
        (Kind::PagerDuty, "POST /v2/enqueue", "\"routing_key\":\"*\""),
        (Kind::Opsgenie, "POST /v2/alerts", "GenieKey *"),
        (Kind::HomeAssistant, "POST /api/services/notify/persistent_notification", "Bearer *"),
    ] {
        let sent = request(kind, json!({}), down()).await;
        assert_eq!(format!("{} {}", sent.method, sent.uri), line.replace('*', SECRET));
        let rest = format!("{:?} {}", sent.headers, sent.body);
        assert!(rest.contains(&credential.replace('*', SECRET)), "{kind}: {rest}");
    }
}

#[tokio::test]
async fn a_wait_named_only_in_the_body_is_honoured() {
    let busy = async || (StatusCode::TOO_MANY_REQUESTS, r#"{"parameters":{"retry_after":31}}"#);
    let port = serve(Router::new().fallback(busy)).await.port();
    let error = send(Kind::Telegram, &config(Kind::Telegram, port), &[down()]).await.unwrap_err();
    assert_eq!(error.retry_after.map(|wait| wait.as_secs()), Some(31));
}

#[tokio::test]
async fn mail_is_not_sent_in_the_clear_when_starttls_is_missing() {
    let service = Service::answering(Kind::Email, 200).await;
    let mut config = config(Kind::Email, service.port);
    config["security"] = "starttls".into();
    let error = send(Kind::Email, &config, &[down()]).await.unwrap_err();
    assert!(error.message.contains("STARTTLS"), "{error}");
}

#[tokio::test]
async fn a_subscriber_s_mail_goes_only_to_them_and_offers_one_click_unsubscribing() {
    let service = Service::answering(Kind::Email, 200).await;
    let via = Settings::parse(Kind::Email, &config(Kind::Email, service.port), None).unwrap();
    let url = format!("https://status.test/status/acme/unsubscribe/{}", "t".repeat(64));
    let mail = Mail {
        to: "reader@example.org".into(),
        subject: "Shop\r\nBcc: c@example.org".into(),
        text: "plain".into(),
        html: Some("<p>rich</p>".into()),
        unsubscribe_url: Some(Secret::new(url.clone())),
    };
    sender().mail(&via, "msg_1", &mail).await.unwrap();

    let sent = service.only_request().body.replace("\n ", " ");
    let lines: Vec<_> =
        sent.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "To: reader@example.org",
        "Message-ID: <msg_1@example.com>",
        &format!("List-Unsubscribe: <{url}>"),
        "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
        "<p>rich</p>",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line} is not in {sent}");
    }
    assert!(!sent.contains("\nBcc") && !sent.contains("a@example.com"), "{sent}");
}

#[tokio::test]
async fn a_subscriber_s_webhook_at_a_private_address_is_refused_for_good() {
    let service = Service::answering(Kind::Webhook, 200).await;
    let url = Secret::new(format!("http://127.0.0.1:{}/", service.port));
    let sent = sender().signed_webhook(&url, &signature::new_secret(), "msg_1", "{}".into()).await;
    assert!(!sent.unwrap_err().is_worth_retrying);
}
