//! The list of providers. The doc comments on their settings are the user's documentation.

mod apprise;
mod discord;
mod email;
mod google_chat;
mod gotify;
mod grafana_oncall;
mod home_assistant;
mod matrix;
mod mattermost;
mod ntfy;
mod opsgenie;
mod pagerduty;
mod pushover;
mod rocket_chat;
mod signal;
mod slack;
mod teams;
mod telegram;
mod twilio;
mod webhook;
mod zulip;

use belfry_domain::alert::{Event, Style};
use belfry_domain::{Problems, problem, secret, word_enum};
use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Message, Sender};

trait Provider {
    const LABEL: &str;
    const STYLE: Style = Style::Digest;

    /// Where its secrets are sent, and how safely. A stored secret is kept only while this is.
    fn destination(&self) -> String;

    /// What the fields' types cannot see.
    fn problems(&self) -> Problems {
        Problems::default()
    }

    /// Whether it has any way to say this.
    fn takes(&self, _: Event) -> bool {
        true
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error>;
}

macro_rules! providers {
    ($($module:ident::$name:ident = $word:literal,)+) => {
        word_enum! {
            pub enum Kind { $($name = $word),+ }
        }

        /// A channel's settings. They serialize as `kind` and `config`, masked.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", content = "config")]
        pub enum Settings {
            $(#[serde(rename = $word)] $name($module::$name)),+
        }

        impl Kind {
            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $module::$name::LABEL),+ }
            }

            pub fn style(self) -> Style {
                match self { $(Self::$name => $module::$name::STYLE),+ }
            }

            /// The JSON Schema of this kind's `config`, with no `$ref`.
            pub fn schema(self) -> Schema {
                let flat = SchemaSettings::default().with(|settings| {
                    settings.inline_subschemas = true;
                    settings.meta_schema = None;
                });
                let generator = flat.into_generator();
                match self { $(Self::$name => generator.into_root_schema_for::<$module::$name>()),+ }
            }

            fn read(self, config: &Value) -> Result<Settings, Problems> {
                match self { $(Self::$name => problem::parse(config).map(Settings::$name)),+ }
            }
        }

        impl Settings {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$name(_) => Kind::$name),+ }
            }

            /// Whether the channel has any way to say this.
            pub fn takes(&self, event: Event) -> bool {
                match self { $(Self::$name(it) => it.takes(event)),+ }
            }

            fn destination(&self) -> String {
                match self { $(Self::$name(it) => it.destination()),+ }
            }

            fn problems(&self) -> Problems {
                match self { $(Self::$name(it) => it.problems()),+ }
            }

            pub(crate) async fn send(&self, message: &Message, by: &Sender) -> Result<(), Error> {
                match self { $(Self::$name(it) => it.send(message, by).await),+ }
            }
        }
    };
}

providers! {
    webhook::Webhook = "webhook",
    email::Email = "email",
    slack::Slack = "slack",
    discord::Discord = "discord",
    teams::Teams = "teams",
    telegram::Telegram = "telegram",
    google_chat::GoogleChat = "google_chat",
    mattermost::Mattermost = "mattermost",
    rocket_chat::RocketChat = "rocket_chat",
    matrix::Matrix = "matrix",
    zulip::Zulip = "zulip",
    signal::Signal = "signal",
    ntfy::Ntfy = "ntfy",
    gotify::Gotify = "gotify",
    pushover::Pushover = "pushover",
    twilio::Twilio = "twilio",
    pagerduty::PagerDuty = "pagerduty",
    opsgenie::Opsgenie = "opsgenie",
    grafana_oncall::GrafanaOnCall = "grafana_oncall",
    home_assistant::HomeAssistant = "home_assistant",
    apprise::Apprise = "apprise",
}

impl Settings {
    /// Reads a channel's `config`. Masks in it stand for the secrets in `stored`, unless those
    /// would then go somewhere else, or go less safely.
    pub fn parse(kind: Kind, config: &Value, stored: Option<&Self>) -> Result<Self, Problems> {
        let read =
            |config| kind.read(config).and_then(|it| it.problems().into_result().map(|()| it));
        let Some(stored) = stored.filter(|stored| stored.kind() == kind) else {
            return read(config);
        };
        let mut restored = config.clone();
        secret::restore(&mut restored, &secret::reveal(stored)["config"]);
        match read(&restored)? {
            settings if settings.destination() == stored.destination() => Ok(settings),
            _ => read(config),
        }
    }

    /// Its `config`, masked.
    pub fn config(&self) -> Value {
        secret::masked(self)["config"].take()
    }
}
