//! Discord takes 256 characters in an embed's title and 4,096 in its description.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Markdown;
use crate::{Error, Message, Sender};

/// Posts to a channel through a webhook, mentioning nobody.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Discord {
    /// The webhook's URL. Add `?thread_id=` to post in a thread.
    webhook_url: Hook,
}

impl Provider for Discord {
    const LABEL: &str = "Discord";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let embed = json!({
            "title": message.title(Markdown),
            "description": message.body(Markdown, 4096),
            "url": message.link,
            "color": message.by_tone(0xd92d20, 0xdc6803, 0x079455, 0x667085),
        });
        let body = json!({ "embeds": [embed], "allowed_mentions": { "parse": [] } });
        // Without `wait`, Discord reports success for a message that it then fails to save.
        sender.send(sender.post_json(&self.webhook_url, &body).query(&[("wait", true)])).await
    }
}
