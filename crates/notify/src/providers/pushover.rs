//! Pushover takes 1,024 characters in a message, 250 in its title and 512 in its URL.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Pushes a message. An outage has high priority, which passes quiet hours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pushover {
    /// The application's token.
    app_token: Token,
    /// A user's or a group's key.
    user_key: Token,
    /// One device, instead of all.
    device: Option<Line>,
    /// The API server.
    #[serde(default = "hosted")]
    api_url: Server,
}

impl Provider for Pushover {
    const LABEL: &str = "Pushover";

    fn destination(&self) -> String {
        self.api_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let (title, body) = (message.title(Plain), message.body(Plain, 1024));
        let form = [
            ("token", Some(&*self.app_token)),
            ("user", Some(&self.user_key)),
            ("device", self.device.as_deref()),
            ("title", Some(&title)),
            ("message", Some(&body)),
            ("url", message.link.as_deref()),
            ("priority", Some(message.by_tone("1", "0", "0", "0"))),
        ];
        sender.send(sender.http().post(&self.api_url.at(["1", "messages.json"])).form(&form)).await
    }
}

fn hosted() -> Server {
    Server::new("https://api.pushover.net")
}
