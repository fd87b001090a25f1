//! Telegram takes 4,096 characters in a message.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Html;
use crate::{Error, Message, Sender};

/// Sends a message as a bot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Telegram {
    /// From BotFather.
    bot_token: Token,
    /// The chat's id, in quotes, or a channel's `@name`.
    chat_id: Line,
    /// A topic of a forum.
    thread_id: Option<i64>,
    /// The Bot API server.
    #[serde(default = "hosted")]
    api_url: Server,
}

impl Provider for Telegram {
    const LABEL: &str = "Telegram";

    fn destination(&self) -> String {
        self.api_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let mut body = json!({
            "chat_id": self.chat_id,
            "text": message.whole(Html, ["<b>", "</b>"], 4096),
            "parse_mode": "HTML",
            "link_preview_options": { "is_disabled": true },
        });
        if let Some(thread) = self.thread_id {
            body["message_thread_id"] = thread.into();
        }
        let url = self.api_url.at([&format!("bot{}", &*self.bot_token), "sendMessage"]);
        sender.send(sender.post_json(&url, &body)).await
    }
}

fn hosted() -> Server {
    Server::new("https://api.telegram.org")
}
