//! Apprise escapes and cuts plain text for each of its own services.

use http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Hook, Line, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Reaches any other service through your own Apprise API server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apprise {
    /// The server's `/notify/KEY` for a stored configuration, or `/notify` together with `urls`.
    notify_url: Hook,
    /// Apprise URLs, separated by commas.
    urls: Option<Token>,
    /// Chooses among the services of a stored configuration.
    tag: Option<Line>,
}

impl Provider for Apprise {
    const LABEL: &str = "Apprise";

    fn destination(&self) -> String {
        self.notify_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let mut body = json!({
            "title": message.title(Plain),
            "body": message.linked_body(Plain, 8000),
            "type": message.by_tone("failure", "warning", "success", "info"),
            "format": "text",
        });
        for (key, value) in [("urls", self.urls.as_deref()), ("tag", self.tag.as_deref())] {
            if let Some(value) = value {
                body[key] = value.into();
            }
        }
        match sender.exchange(sender.http(), sender.post_json(&self.notify_url, &body)).await? {
            StatusCode::NO_CONTENT => {
                Err(Error::permanent("Apprise has no service to send this to"))
            }
            _ => Ok(()),
        }
    }
}
