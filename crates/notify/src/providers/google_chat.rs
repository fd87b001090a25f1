//! Google Chat takes 32,000 bytes in a message, far more than anyone would read there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Inescapable;
use crate::{Error, Message, Sender};

/// Posts to a space through a webhook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GoogleChat {
    /// The webhook's URL, with its key and token.
    webhook_url: Hook,
}

impl Provider for GoogleChat {
    const LABEL: &str = "Google Chat";

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = json!({ "text": message.whole(Inescapable, ["*", "*"], 4000) });
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
