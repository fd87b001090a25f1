use belfry_domain::secret::{self, MASK};
use belfry_domain::word::Word;
use belfry_notify::{Kind, Settings};
use serde_json::json;

use crate::service::{SECRET, config};

#[test]
fn settings_are_shown_masked_and_survive_being_sent_back_or_stored() {
    for &kind in Kind::ALL {
        let stored = Settings::parse(kind, &config(kind, 1), None).unwrap();
        let shown = stored.config();
        assert!(!format!("{shown} {stored:?}").contains(SECRET), "{kind}");
        assert_eq!(Settings::parse(kind, &shown, Some(&stored)).unwrap(), stored);
        assert_eq!(serde_json::from_value::<Settings>(secret::reveal(&stored)).unwrap(), stored);
    }
}

#[test]
fn a_mask_does_not_follow_its_channel_to_another_destination() {
    for (kind, field, value) in [
        (Kind::Webhook, "url", json!("http://127.0.0.1:2/")),
        (Kind::Gotify, "server_url", json!("http://127.0.0.1:2/")),
        (Kind::Signal, "server_url", json!(format!("http://belfry:{MASK}@127.0.0.1:2"))),
        (Kind::Email, "port", json!(2)),
        (Kind::Email, "ignore_tls", json!(true)),
    ] {
        let stored = Settings::parse(kind, &config(kind, 1), None).unwrap();
        let mut edited = stored.config();
        edited[field] = value;
        let problems = Settings::parse(kind, &edited, Some(&stored)).unwrap_err().to_string();
        assert!(problems.contains("send the secret itself"), "{kind}: {problems}");
    }
}

#[test]
fn each_mistake_names_its_field() {
    for (kind, field, value, reason) in [
        (Kind::Slack, "webhook_url", json!("hooks.test/x"), "must be a URL that starts with"),
        (Kind::Slack, "colour", json!("red"), "is not a known field"),
        (Kind::Telegram, "bot_token", json!(" "), "must not be empty"),
        (Kind::Opsgenie, "api_key", json!("a\r\nX: y"), "must be one line"),
        (Kind::Email, "to", json!("ops"), "must be email addresses"),
        (Kind::Email, "host", json!("mail.test:25"), "with no port"),
        (Kind::Webhook, "secret", json!("hunter2"), "must be whsec_"),
        (Kind::Webhook, "headers", json!({ "a b": "c" }), "is not a valid header"),
        (Kind::Webhook, "headers", json!({ "Webhook-Id": "1" }), "is set by Belfry"),
        (Kind::Webhook, "body_template", json!("\"{{monitr}}\""), "has no placeholder `monitr`"),
        (Kind::Webhook, "body_template", json!("[{{message}}]"), "inside quotes"),
    ] {
        let mut config = config(kind, 1);
        config[field] = value;
        let problems = Settings::parse(kind, &config, None).unwrap_err().to_string();
        assert!(problems.starts_with(field) && problems.contains(reason), "{problems}");
    }
}

#[test]
fn the_reference_is_current_and_explains_every_field() {
    for description in Kind::ALL.iter().map(|kind| kind.describe()) {
        assert!(description.fields.iter().all(|field| !field.description.is_empty()));
    }
    belfry_testkit::assert_current("docs/reference/providers.md", &belfry_notify::reference());
}
