//! Signal turns a message of more than 2,000 bytes into an attachment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Line, Server};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Sends a message through your own signal-cli-rest-api server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    /// That server.
    server_url: Server,
    /// The number that is registered there, with its `+`.
    number: Line,
    /// Numbers or group ids, separated by commas.
    recipients: Line,
}

impl Provider for Signal {
    const LABEL: &str = "Signal";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = json!({
            "number": self.number,
            "recipients": Vec::from_iter(self.recipients.split(',').map(str::trim)),
            "message": message.whole(Plain, ["", ""], 2000),
            "text_mode": "normal",
        });
        sender.send(sender.post_json(&self.server_url.at(["v2", "send"]), &body)).await
    }
}
