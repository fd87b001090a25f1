//! Gotify states no limit. Its Android app sounds from priority 4, and pops up from 8.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Pushes a message as an application.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gotify {
    /// Your Gotify server.
    server_url: Server,
    /// The application's token.
    app_token: Token,
}

impl Provider for Gotify {
    const LABEL: &str = "Gotify";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let mut body = json!({
            "title": message.title(Plain),
            "message": message.linked_body(Plain, 8000),
            "priority": message.by_tone(8, 5, 4, 4),
        });
        if let Some(link) = &message.link {
            body["extras"] = json!({ "client::notification": { "click": { "url": link } } });
        }
        let request = sender.post_json(&self.server_url.at(["message"]), &body);
        sender.send(request.header("X-Gotify-Key", &*self.app_token)).await
    }
}
