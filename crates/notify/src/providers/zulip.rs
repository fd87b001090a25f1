//! Zulip takes 10,000 bytes in a message and 60 characters in a topic.

use belfry_domain::text::shorten;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Inescapable;
use crate::{Error, Message, Sender};

/// Posts to a channel as a bot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Zulip {
    /// The organisation's URL.
    server_url: Server,
    /// The bot's address.
    bot_email: Line,
    /// The bot's key.
    api_key: Token,
    /// The channel's name.
    channel: Line,
    /// `Belfry` when left out.
    topic: Option<Line>,
}

impl Provider for Zulip {
    const LABEL: &str = "Zulip";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let form = [
            ("type", "stream"),
            ("to", &self.channel),
            ("topic", &shorten(self.topic.as_deref().unwrap_or("Belfry"), 60)),
            ("content", &message.whole(Inescapable, ["**", "**"], 10_000)),
        ];
        let request = sender.http().post(&self.server_url.at(["api", "v1", "messages"]));
        sender.send(request.basic_auth(&*self.bot_email, Some(&*self.api_key)).form(&form)).await
    }
}
