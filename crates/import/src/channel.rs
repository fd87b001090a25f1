//! Channels. Each tool has a table that says which of its keys is which of Belfry's.

use belfry_domain::{Problems, problem};
use belfry_notify::Settings;
use serde_json::{Value, json};
use url::Url;

use crate::fields::Fields;
use crate::item::{Fate, Item, Section};

/// The other tool's name for it, Belfry's, and pairs of a key here and the key there.
pub type Provider = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

/// Takes the keys that the table names. The caller adds the rest, and notes what remains.
pub fn translate(name: Option<String>, kind: &str, table: &[Provider], from: &mut Fields) -> Item {
    let mut channel = Item::new(Section::Channels, name);
    channel.set("config", json!({}));
    let Some((_, ours, pairs)) = table.iter().find(|it| it.0.eq_ignore_ascii_case(kind)) else {
        let reason = format!("Belfry has no provider `{kind}`; a webhook or Apprise may reach it");
        channel.note(Fate::LeftOut, reason);
        return channel;
    };
    channel.set("kind", ours);
    for (key, theirs) in *pairs {
        let value = match *key {
            "port" | "thread_id" => json!(from.number(theirs)),
            "ignore_tls" => json!(from.flag(theirs)),
            "to" | "recipients" => {
                json!(Some(from.texts(theirs).join(", ")).filter(|it| !it.is_empty()))
            }
            _ => json!(from.text(theirs)),
        };
        channel.configure(key, value);
    }
    channel
}

impl Item {
    pub fn kind(&self) -> String {
        self.get("kind").as_str().unwrap_or_default().into()
    }

    /// A null sets nothing.
    pub fn configure(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.fields["config"][key] = value;
        }
    }

    /// Changes a key that holds a URL.
    pub fn edit_url(&mut self, key: &str, edit: impl FnOnce(&mut Url)) {
        if let Some(mut url) = self.get("config")[key].as_str().and_then(|it| Url::parse(it).ok()) {
            edit(&mut url);
            self.configure(key, url.as_str());
        }
    }

    /// Belfry takes ntfy's login as part of its server's URL.
    pub fn log_in_to_ntfy(&mut self, user: Option<String>, password: Option<String>) {
        let Some(user) = user else { return };
        if self.get("config")["server_url"].is_null() {
            self.configure("server_url", "https://ntfy.sh");
        }
        self.edit_url("server_url", |url| log_in(url, &user, password.as_deref()));
    }

    pub fn post_in_discord_thread(&mut self, thread: Option<String>) {
        let Some(thread) = thread else { return };
        self.edit_url("webhook_url", |url| {
            url.query_pairs_mut().append_pair("thread_id", &thread);
        });
    }

    /// Belfry's mail has one list of recipients.
    pub fn copy_mail_to(&mut self, more: [Option<String>; 2]) {
        for addresses in more.into_iter().flatten() {
            let to = self.get("config")["to"].as_str().map(|to| format!("{to}, {addresses}"));
            self.configure("to", to.unwrap_or(addresses));
            self.note(Fate::Changed, "those in Cc and Bcc are now in To, and see each other");
        }
    }

    pub fn use_region(&mut self, region: Option<String>) {
        if region.is_some_and(|region| region.eq_ignore_ascii_case("eu")) {
            self.configure(
                "api_url",
                match self.kind().as_str() {
                    "pagerduty" => "https://events.eu.pagerduty.com",
                    _ => "https://api.eu.opsgenie.com",
                },
            );
        }
    }
}

/// A URL that can have no login is left for Belfry to refuse.
pub fn log_in(url: &mut Url, user: &str, password: Option<&str>) {
    let escaped = |text: &str| text.replace('%', "%25");
    url.set_username(&escaped(user)).and(url.set_password(password.map(escaped).as_deref())).ok();
}

pub fn check(channel: &Item) -> Result<(), Problems> {
    Settings::parse(problem::parse(channel.get("kind"))?, channel.get("config"), None).map(drop)
}
