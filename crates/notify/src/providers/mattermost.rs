//! Every Mattermost server takes 4,000 characters in a post.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Hook, Line};
use crate::markup::Markup::Markdown;
use crate::{Error, Message, Sender};

/// Posts through an incoming webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mattermost {
    /// The incoming webhook's URL.
    webhook_url: Hook,
    /// A channel other than the webhook's own.
    channel: Option<Line>,
}

impl Provider for Mattermost {
    const LABEL: &str = "Mattermost";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let mut body = json!({ "text": message.whole(Markdown, ["**", "**"], 4000) });
        if let Some(channel) = &self.channel {
            body["channel"] = json!(channel);
        }
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
