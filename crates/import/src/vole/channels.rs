//! Vigilant Vole's notification channels.

use crate::channel::{self, Provider};
use crate::fields::Fields;
use crate::item::{Fate, Item};

const HOOK: &[(&str, &str)] = &[("webhook_url", "url")];

#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    ("apprise", "apprise", &[("urls", "urls"), ("tag", "tag")]),
    ("discord", "discord", HOOK),
    ("email", "email", &[
        ("host", "host"), ("port", "port"), ("security", "security"), ("ignore_tls", "ignore_tls"),
        ("username", "username"), ("password", "password"), ("from", "from"), ("to", "to"),
        ("subject_prefix", "subject_prefix"),
    ]),
    ("googlechat", "google_chat", HOOK),
    ("gotify", "gotify", &[("server_url", "server"), ("app_token", "app_token")]),
    ("homeassistant", "home_assistant", &[
        ("server_url", "url"), ("access_token", "token"), ("service", "service"),
    ]),
    ("matrix", "matrix", &[
        ("server_url", "homeserver"), ("access_token", "access_token"), ("room_id", "room_id"),
    ]),
    ("mattermost", "mattermost", &[("webhook_url", "url"), ("channel", "channel")]),
    ("ntfy", "ntfy", &[
        ("server_url", "server"), ("topic", "topic"), ("access_token", "access_token"),
    ]),
    ("opsgenie", "opsgenie", &[("api_key", "api_key")]),
    ("pagerduty", "pagerduty", &[("routing_key", "routing_key")]),
    ("pushover", "pushover", &[
        ("app_token", "app_token"), ("user_key", "user_key"), ("device", "device"),
    ]),
    ("rocketchat", "rocket_chat", HOOK),
    ("signal", "signal", &[
        ("server_url", "url"), ("number", "number"), ("recipients", "recipients"),
    ]),
    ("slack", "slack", HOOK),
    ("teams", "teams", HOOK),
    ("telegram", "telegram", &[
        ("bot_token", "bot_token"), ("chat_id", "chat_id"), ("thread_id", "message_thread_id"),
        ("api_url", "server_url"),
    ]),
    ("twilio", "twilio", &[
        ("account_sid", "account_sid"), ("auth_token", "auth_token"), ("from", "from"), ("to", "to"),
    ]),
    ("webhook", "webhook", &[
        ("url", "url"), ("method", "method"), ("content_type", "content_type"),
        ("body_template", "body_template"),
    ]),
];

pub fn channel(mut from: Fields) -> Item {
    let (kind, mut config) = (from.text("kind").unwrap_or_default(), from.part("config"));
    let mut channel = channel::translate(from.text("name"), &kind, PROVIDERS, &mut config);
    channel.set("active", from.flag("active")).set("is_default", from.flag("default"));
    match channel.kind().as_str() {
        "apprise" => {
            let server = config.text("url").unwrap_or_default();
            let server = server.trim_end_matches('/').trim_end_matches("/notify");
            let key = config.text("config_key").map(|key| format!("/{key}")).unwrap_or_default();
            channel.configure("notify_url", format!("{server}/notify{key}"));
        }
        "discord" => channel.post_in_discord_thread(config.text("thread_id")),
        "email" => channel.copy_mail_to([config.text("cc"), config.text("bcc")]),
        "ntfy" => channel.log_in_to_ntfy(config.text("username"), config.text("password")),
        "opsgenie" | "pagerduty" => channel.use_region(config.text("region")),
        "webhook" => {
            config.unpack("headers");
            let headers = config.take("headers");
            channel.configure("headers", Some(headers).filter(|it| it != ""));
        }
        _ => {}
    }
    channel.note_rest(Fate::Changed, &config);
    channel
}
