//! Slack takes 150 characters in a header block and 3,000 in a section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Html;
use crate::{Error, Message, Sender};

/// Posts to a channel through an incoming webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slack {
    /// The incoming webhook's URL.
    webhook_url: Hook,
}

impl Provider for Slack {
    const LABEL: &str = "Slack";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let plain = |text| json!({ "type": "plain_text", "text": text });
        let mut blocks = vec![
            json!({ "type": "header", "text": plain(message.marked_title(Html, 150)) }),
            json!({ "type": "section", "text": plain(message.body(Html, 3000)) }),
        ];
        if let Some(link) = &message.link {
            let text = format!("<{}|Open in Belfry>", Html.fit(link, 2900));
            blocks.push(
                json!({ "type": "context", "elements": [{ "type": "mrkdwn", "text": text }] }),
            );
        }
        // `text` is what a phone's notification shows.
        let body = json!({ "text": message.title(Html), "mrkdwn": false, "blocks": blocks });
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
