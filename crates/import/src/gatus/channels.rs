//! Gatus's alerting providers.

use crate::channel::{self, Provider};
use crate::fields::Fields;
use crate::item::{Fate, Item};
use crate::variables;

const HOOK: &[(&str, &str)] = &[("webhook_url", "webhook-url")];

#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    ("custom", "webhook", &[("url", "url")]),
    ("discord", "discord", HOOK),
    ("email", "email", &[
        ("host", "host"), ("port", "port"), ("username", "username"), ("password", "password"),
        ("from", "from"), ("to", "to"),
    ]),
    ("googlechat", "google_chat", HOOK),
    ("gotify", "gotify", &[("server_url", "server-url"), ("app_token", "token")]),
    ("matrix", "matrix", &[
        ("server_url", "server-url"), ("access_token", "access-token"),
        ("room_id", "internal-room-id"),
    ]),
    ("mattermost", "mattermost", &[("webhook_url", "webhook-url"), ("channel", "channel")]),
    ("ntfy", "ntfy", &[("server_url", "url"), ("topic", "topic"), ("access_token", "token")]),
    ("opsgenie", "opsgenie", &[("api_key", "api-key")]),
    ("pagerduty", "pagerduty", &[("routing_key", "integration-key")]),
    ("pushover", "pushover", &[
        ("app_token", "application-token"), ("user_key", "user-key"), ("device", "device"),
    ]),
    ("rocketchat", "rocket_chat", HOOK),
    ("signal", "signal", &[
        ("server_url", "api-url"), ("number", "number"), ("recipients", "recipients"),
    ]),
    ("slack", "slack", HOOK),
    ("teams-workflows", "teams", HOOK),
    ("telegram", "telegram", &[
        ("bot_token", "token"), ("chat_id", "id"), ("thread_id", "topic-id"), ("api_url", "api-url"),
    ]),
    ("twilio", "twilio", &[
        ("account_sid", "sid"), ("auth_token", "token"), ("from", "from"), ("to", "to"),
    ]),
    ("zulip", "zulip", &[
        ("bot_email", "bot-email"), ("api_key", "bot-api-key"), ("channel", "channel-id"),
    ]),
];

const PLACEHOLDERS: [(&str, &str); 7] = [
    ("[ENDPOINT_NAME]", "{{monitor_name}}"),
    ("[ENDPOINT_URL]", "{{target}}"),
    ("[ENDPOINT_GROUP]", ""),
    ("[ALERT_DESCRIPTION]", "{{headline}}"),
    ("[ALERT_TRIGGERED_OR_RESOLVED]", "{{event}}"),
    ("[RESULT_ERRORS]", "{{message}}"),
    ("[RESULT_CONDITIONS]", "{{message}}"),
];

pub fn channel(name: String, kind: &str, mut from: Fields) -> Item {
    let unset = from.0.values().find_map(variables::objection);
    let mut channel = channel::translate(Some(name), kind, PROVIDERS, &mut from);
    if let Some(reason) = unset {
        channel.note(Fate::LeftOut, reason);
    }
    let config = channel.get("config").clone();
    match channel.kind().as_str() {
        "webhook" => custom(&mut channel, &mut from),
        "email" => {
            channel.configure("security", (config["port"] == 465).then_some("tls"));
            channel.configure("ignore_tls", from.part("client").flag("insecure"));
            if config["username"].is_null() && !config["password"].is_null() {
                channel.configure("username", config["from"].clone());
            }
            if config["port"] != 465 && config["password"].is_null() {
                channel.note(Fate::Changed, "it insists on STARTTLS; send a test");
            }
        }
        "matrix" if config["server_url"].is_null() => {
            channel.configure("server_url", "https://matrix-client.matrix.org");
        }
        "signal" => channel.edit_url("server_url", |url| {
            url.set_path(url.path().to_owned().trim_end_matches("/v2/send"));
        }),
        "zulip" => {
            channel.configure("server_url", from.text("domain").map(|it| format!("https://{it}")))
        }
        _ => {}
    }
    channel.note_rest(Fate::Changed, &from);
    channel
}

fn custom(channel: &mut Item, from: &mut Fields) {
    let url = channel.get("config")["url"].to_string();
    if PLACEHOLDERS.iter().any(|(theirs, _)| url.contains(theirs)) {
        channel.note(Fate::LeftOut, "Belfry fills no placeholders in a webhook's URL");
    }
    channel.configure("method", from.text("method").unwrap_or("GET".into()));
    channel.configure("headers", from.take("headers"));
    let body = from.text("body").unwrap_or_default();
    if !body.trim_start().starts_with(['{', '['])
        || body.starts_with("[E")
        || body.starts_with("[A")
    {
        channel.configure("content_type", "text");
    }
    let template =
        PLACEHOLDERS.iter().fold(body, |body, (theirs, ours)| body.replace(theirs, ours));
    channel.configure("body_template", Some(template).filter(|it| !it.is_empty()));
    let reason = "its body says `down` and `up` for TRIGGERED and RESOLVED, and has no group; \
                  send a test";
    channel.note(Fate::Changed, reason);
}
