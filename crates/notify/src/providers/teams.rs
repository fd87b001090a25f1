//! Teams takes 28 KB in a message. An Adaptive Card's text runs, unlike its text blocks, are never
//! read as Markdown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Each line costs about 70 bytes of markup.
const MOST_LINES: usize = 100;

/// Posts an Adaptive Card through a Workflows webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Teams {
    /// The URL of a workflow that starts when a Teams webhook request is received.
    webhook_url: Hook,
}

impl Provider for Teams {
    const LABEL: &str = "Microsoft Teams";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let paragraph = |run| json!({ "type": "RichTextBlock", "inlines": [run] });
        let title = json!({
            "type": "TextRun",
            "text": message.title(Plain),
            "weight": "Bolder",
            "color": message.by_tone("Attention", "Warning", "Good", "Default"),
        });
        let body = message.body(Plain, 8000);
        let lines = body.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES);
        let runs =
            [title].into_iter().chain(lines.map(|line| json!({ "type": "TextRun", "text": line })));
        let open = |url| json!({ "type": "Action.OpenUrl", "title": "Open in Belfry", "url": url });
        let card = json!({
            "type": "AdaptiveCard",
            "version": "1.4",
            "body": Vec::from_iter(runs.map(paragraph)),
            "actions": Vec::from_iter(message.link.iter().map(open)),
        });
        let attachment =
            json!({ "contentType": "application/vnd.microsoft.card.adaptive", "content": card });
        let body = json!({ "type": "message", "attachments": [attachment] });
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
