//! Home Assistant hands the text to any notifier. Its phone apps' pushes hold 4 KB in all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Inescapable;
use crate::{Error, Message, Sender};

/// Calls a `notify` action.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HomeAssistant {
    /// Your Home Assistant.
    server_url: Server,
    /// A long-lived access token.
    access_token: Token,
    /// What follows `notify.` in the action's name, such as `mobile_app_pixel`.
    /// `persistent_notification` when left out.
    service: Option<Line>,
}

impl Provider for HomeAssistant {
    const LABEL: &str = "Home Assistant";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let service = self.service.as_deref().unwrap_or("persistent_notification");
        let url = self.server_url.at([
            "api",
            "services",
            "notify",
            service.trim_start_matches("notify."),
        ]);
        let body = json!({ "title": message.title(Inescapable), "message": message.linked_body(Inescapable, 2000) });
        sender.send(sender.post_json(&url, &body).bearer_auth(&*self.access_token)).await
    }
}
