//! Uptime Kuma's notifications.

use crate::channel::{self, Provider};
use crate::fields::Fields;
use crate::item::{Fate, Item};

#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    ("apprise", "apprise", &[]),
    ("discord", "discord", &[("webhook_url", "discordWebhookUrl")]),
    ("GoogleChat", "google_chat", &[("webhook_url", "googleChatWebhookURL")]),
    ("gotify", "gotify", &[
        ("server_url", "gotifyserverurl"), ("app_token", "gotifyapplicationToken"),
    ]),
    ("GrafanaOncall", "grafana_oncall", &[("webhook_url", "GrafanaOncallURL")]),
    ("HomeAssistant", "home_assistant", &[
        ("server_url", "homeAssistantUrl"), ("access_token", "longLivedAccessToken"),
        ("service", "notificationService"),
    ]),
    ("matrix", "matrix", &[
        ("server_url", "homeserverUrl"), ("access_token", "accessToken"),
        ("room_id", "internalRoomId"),
    ]),
    ("mattermost", "mattermost", &[
        ("webhook_url", "mattermostWebhookUrl"), ("channel", "mattermostchannel"),
    ]),
    ("ntfy", "ntfy", &[("server_url", "ntfyserverurl"), ("topic", "ntfytopic")]),
    ("Opsgenie", "opsgenie", &[("api_key", "opsgenieApiKey")]),
    ("PagerDuty", "pagerduty", &[
        ("routing_key", "pagerdutyIntegrationKey"), ("api_url", "pagerdutyIntegrationUrl"),
    ]),
    ("pushover", "pushover", &[
        ("app_token", "pushoverapptoken"), ("user_key", "pushoveruserkey"),
        ("device", "pushoverdevice"),
    ]),
    ("rocket.chat", "rocket_chat", &[("webhook_url", "rocketwebhookURL")]),
    ("signal", "signal", &[
        ("server_url", "signalURL"), ("number", "signalNumber"), ("recipients", "signalRecipients"),
    ]),
    ("slack", "slack", &[("webhook_url", "slackwebhookURL")]),
    ("smtp", "email", &[
        ("host", "smtpHost"), ("port", "smtpPort"), ("ignore_tls", "smtpIgnoreTLSError"),
        ("username", "smtpUsername"), ("password", "smtpPassword"), ("from", "smtpFrom"),
        ("to", "smtpTo"),
    ]),
    ("teams", "teams", &[("webhook_url", "webhookUrl")]),
    ("telegram", "telegram", &[
        ("bot_token", "telegramBotToken"), ("chat_id", "telegramChatID"),
        ("thread_id", "telegramMessageThreadID"), ("api_url", "telegramServerUrl"),
    ]),
    ("twilio", "twilio", &[
        ("account_sid", "twilioAccountSID"), ("auth_token", "twilioAuthToken"),
        ("from", "twilioFromNumber"), ("to", "twilioToNumber"),
    ]),
    ("webhook", "webhook", &[("url", "webhookURL"), ("method", "httpMethod")]),
];

pub fn channel(mut row: Fields) -> Item {
    let mut from = row.unpack("config").part("config");
    let kind = from.text("type").unwrap_or_default();
    let mut channel = channel::translate(row.text("name"), &kind, PROVIDERS, &mut from);
    channel.set("active", row.flag("active")).set("is_default", row.flag("is_default"));
    match channel.kind().as_str() {
        "apprise" => channel.note(Fate::LeftOut, "Belfry needs an Apprise API server for its URL"),
        "discord" => discord(&mut channel, &mut from),
        "email" => mail(&mut channel, &mut from),
        "ntfy" => {
            let (user, password) = (from.text("ntfyusername"), from.text("ntfypassword"));
            match (from.text("ntfyAuthenticationMethod").as_deref(), from.text("ntfyaccesstoken")) {
                (Some("accessToken"), token) => channel.configure("access_token", token),
                (Some("usernamePassword") | None, _) => channel.log_in_to_ntfy(user, password),
                _ => {}
            }
        }
        "opsgenie" => channel.use_region(from.text("opsgenieRegion")),
        "pagerduty" => cut_path(&mut channel, "api_url", "/v2/enqueue"),
        "signal" => cut_path(&mut channel, "server_url", "/v2/send"),
        "twilio" if from.text("twilioApiKey").is_some() => {
            channel.note(Fate::LeftOut, "Belfry takes the account's token, and no API key");
        }
        "webhook" => webhook(&mut channel, &mut from),
        _ => {}
    }
    from.ignore(&["id", "userId", "name", "active", "isDefault", "applyExisting"]);
    channel.note_rest(Fate::Changed, &from);
    channel
}

fn cut_path(channel: &mut Item, key: &str, end: &str) {
    let url =
        channel.get("config")[key].as_str().map(|it| it.trim().trim_end_matches(end).to_owned());
    channel.configure(key, url);
}

fn discord(channel: &mut Item, from: &mut Fields) {
    match (from.text("discordChannelType").as_deref(), from.text("threadId")) {
        (Some("createNewForumPost"), _) => {
            let reason =
                "Belfry cannot start a post in a forum, so Discord would refuse every alert";
            channel.note(Fate::LeftOut, reason);
        }
        (Some("postToThread"), None) => {
            channel.note(Fate::LeftOut, "it names no thread to post in")
        }
        (Some("postToThread"), thread) => channel.post_in_discord_thread(thread),
        _ => {}
    }
}

fn mail(channel: &mut Item, from: &mut Fields) {
    channel.copy_mail_to([from.text("smtpCC"), from.text("smtpBCC")]);
    let security = match (from.is_on("smtpSecure"), from.is_on("smtpIgnoreSTARTTLS")) {
        (true, _) => "tls",
        (false, true) => "none",
        (false, false) => "starttls",
    };
    channel.configure("security", security);
    if security == "starttls" && channel.get("config")["port"] != 587 {
        channel.note(Fate::Changed, "it insists on STARTTLS, which Kuma only tried; send a test");
    }
}

fn webhook(channel: &mut Item, from: &mut Fields) {
    let headers = from.unpack("webhookAdditionalHeaders").part("webhookAdditionalHeaders");
    channel.configure("headers", Some(headers.0).filter(|it| !it.is_empty()));
    from.take("webhookCustomBody");
    match from.text("webhookContentType").as_deref() {
        Some("custom") => {
            channel.note(Fate::LeftOut, "its body is a Liquid template; write it anew")
        }
        _ => channel.note(Fate::Changed, "it sends Belfry's JSON, whose fields are not Kuma's"),
    }
}
