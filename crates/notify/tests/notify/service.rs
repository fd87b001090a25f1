//! A loopback stand-in for every service, and a channel of each kind that points at it.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use belfry_domain::alert::{About, Alert, Event, Finding, Subject};
use belfry_domain::id::MonitorId;
use belfry_domain::{Cause, Time};
use belfry_net::{Network, Policy};
use belfry_notify::{Error, Kind, Message, Sender, Settings};
use belfry_testkit::{TestClock, serve};
use serde_json::{Map, Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

pub const SECRET: &str = "planted-s3cret-0123";
pub const LINK: &str = "https://belfry.test/monitors/7";

#[derive(Debug, Clone, Default)]
pub struct Received {
    pub method: Method,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    /// A JSON body, or a form as JSON.
    pub fn fields(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| {
            let pairs = url::form_urlencoded::parse(self.body.as_bytes());
            pairs.map(|(name, value)| (name.into(), value.into())).collect::<Map<_, _>>().into()
        })
    }
}

pub struct Service {
    pub port: u16,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Service {
    /// Answers with `status` in the protocol that `kind` speaks, echoing all that it was sent.
    pub async fn answering(kind: Kind, status: u16) -> Self {
        let received = Arc::<Mutex<Vec<_>>>::default();
        let log = received.clone();
        if kind == Kind::Email {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let port = listener.local_addr().unwrap().port();
            tokio::spawn(take_mail(listener, status, log));
            return Self { port, received };
        }
        let answer = async move |method, uri: Uri, headers, body| {
            let request = Received { method, uri: uri.to_string(), headers, body };
            let credentials =
                ["authorization", "x-gotify-key", "x-key"].map(|it| request.headers.get(it));
            let echo = format!("{uri} {credentials:?} {}", request.body);
            log.lock().unwrap().push(request);
            (StatusCode::from_u16(status).unwrap(), [("retry-after", "7"), ("location", "/")], echo)
        };
        Self { port: serve(Router::new().fallback(answer)).await.port(), received }
    }

    pub fn only_request(&self) -> Received {
        let [request] = &self.received.lock().unwrap()[..] else { panic!("expected one request") };
        request.clone()
    }
}

/// SMTP's 4xx and 5xx mean the reverse of HTTP's.
async fn take_mail(listener: TcpListener, status: u16, log: Arc<Mutex<Vec<Received>>>) {
    let (reader, mut writer) = listener.accept().await.unwrap().0.into_split();
    let mut lines = BufReader::new(reader).lines();
    writer.write_all(b"220 ready\r\n").await.unwrap();
    while let Ok(Some(line)) = lines.next_line().await {
        let reply = match (&line[..4], status) {
            ("EHLO", _) => "250-test\r\n250-8BITMIME\r\n250 AUTH PLAIN".into(),
            ("AUTH", 200) => "235 welcome".into(),
            ("AUTH", 408 | 429 | 500..) => format!("454 later, {SECRET}"),
            ("AUTH", _) => format!("535 wrong: {line}"),
            ("RCPT", _) if line.contains("gone@") => "550 no such mailbox".into(),
            ("RCPT", _) if line.contains("busy@") => "450 not now".into(),
            ("DATA", _) => {
                writer.write_all(b"354 go on\r\n").await.unwrap();
                let mut body = String::new();
                while let Some(line) = lines.next_line().await.unwrap().filter(|line| line != ".") {
                    body += &(line + "\n");
                }
                log.lock().unwrap().push(Received { body, ..Received::default() });
                "250 taken".into()
            }
            _ => "250 ok".into(),
        };
        writer.write_all(format!("{reply}\r\n").as_bytes()).await.unwrap();
    }
}

/// Settings that hold [`SECRET`] and lead only to this loopback port.
pub fn config(kind: Kind, port: u16) -> Value {
    let server = format!("http://127.0.0.1:{port}");
    let hook = format!("{server}/hooks/{SECRET}");
    match kind {
        Kind::Webhook => json!({ "url": hook, "headers": { "X-Key": SECRET } }),
        Kind::Email => json!({
            "host": "127.0.0.1", "port": port, "security": "none", "username": "belfry",
            "password": SECRET, "from": "Belfry <belfry@example.com>", "to": "a@example.com, b@example.com",
        }),
        Kind::Slack
        | Kind::Discord
        | Kind::Teams
        | Kind::GoogleChat
        | Kind::Mattermost
        | Kind::RocketChat
        | Kind::GrafanaOnCall => json!({ "webhook_url": hook }),
        Kind::Telegram => json!({ "api_url": server, "bot_token": SECRET, "chat_id": "-100" }),
        Kind::Matrix => {
            json!({ "server_url": server, "access_token": SECRET, "room_id": "!a/b:test" })
        }
        Kind::Zulip => {
            json!({ "server_url": server, "bot_email": "bot@test", "api_key": SECRET, "channel": "ops" })
        }
        Kind::Signal => {
            let server = format!("http://belfry:{SECRET}@127.0.0.1:{port}");
            json!({ "server_url": server, "number": "+1", "recipients": "+2, +3" })
        }
        Kind::Ntfy => json!({ "server_url": server, "topic": "outages", "access_token": SECRET }),
        Kind::Gotify => json!({ "server_url": format!("{server}/sub/"), "app_token": SECRET }),
        Kind::Pushover => json!({ "api_url": server, "app_token": SECRET, "user_key": "user-key" }),
        Kind::Twilio => json!({
            "api_url": server, "account_sid": "AC1", "auth_token": SECRET, "from": "+1", "to": "+2",
        }),
        Kind::PagerDuty => json!({ "api_url": server, "routing_key": SECRET }),
        Kind::Opsgenie => json!({ "api_url": server, "api_key": SECRET }),
        Kind::HomeAssistant => json!({ "server_url": server, "access_token": SECRET }),
        Kind::Apprise => json!({ "notify_url": hook }),
    }
}

pub fn alert(event: Event, name: &str, message: &str) -> Alert {
    let (monitor_type, target) = ("http".into(), "https://shop.test/".into());
    let subject = Subject { id: MonitorId(7), name: name.into(), monitor_type, target };
    let at: Time = "2030-01-01T12:00:00Z".parse().unwrap();
    let (cause, status_code) = (Some(Cause::ServerError), Some(503));
    let finding = Finding { message: message.into(), cause, status_code, ..Finding::default() };
    Alert { finding, ..Alert::new(event, "monitor-7-1".into(), About::Monitor(subject), at) }
}

pub fn down() -> Alert {
    alert(Event::Down, "Shop", "HTTP 503")
}

pub fn sender() -> Sender {
    Sender::new(Network::new(Policy::default()), TestClock::default().clock())
}

pub async fn send(kind: Kind, config: &Value, alerts: &[Alert]) -> Result<(), Error> {
    let message = Message::new("msg_1".into(), alerts, Some("https://belfry.test/"));
    sender().alert(&Settings::parse(kind, config, None).unwrap(), &message).await
}

/// What the service gets when a channel, with `more` settings, sends `alert`.
pub async fn request(kind: Kind, more: Value, alert: Alert) -> Received {
    let service = Service::answering(kind, 200).await;
    let mut config = config(kind, service.port);
    config.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    send(kind, &config, &[alert]).await.unwrap();
    service.only_request()
}
