//! ntfy takes a message of less than 4,096 bytes, in a JSON request of at most twice that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Publishes to a topic. An outage has the highest priority.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ntfy {
    /// The server. A user and password may be part of the URL.
    #[serde(default = "hosted")]
    server_url: Server,
    /// Masked, since on a public server whoever knows it can read it.
    topic: Token,
    /// For a protected topic.
    access_token: Option<Token>,
}

impl Provider for Ntfy {
    const LABEL: &str = "ntfy";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = json!({
            "topic": &*self.topic,
            "title": message.title(Plain),
            "message": message.body(Plain, 3400),
            "priority": message.by_tone(5, 4, 3, 3),
            "click": message.link.as_deref().unwrap_or_default(),
        });
        let mut request = sender.post_json(&self.server_url, &body);
        if let Some(token) = self.access_token.as_deref() {
            request = request.bearer_auth(token);
        }
        sender.send(request).await
    }
}

fn hosted() -> Server {
    Server::new("https://ntfy.sh")
}
