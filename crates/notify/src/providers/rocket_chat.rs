//! Rocket.Chat takes 5,000 characters in a message, unless its administrator has changed that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Inescapable;
use crate::{Error, Message, Sender};

/// Posts through an incoming webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RocketChat {
    /// The incoming webhook's URL.
    webhook_url: Hook,
}

impl Provider for RocketChat {
    const LABEL: &str = "Rocket.Chat";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body =
            json!({ "text": message.whole(Inescapable, ["*", "*"], 5000), "parseUrls": false });
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
