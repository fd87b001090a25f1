//! Opsgenie takes 130 characters in an alert's message and 15,000 in its description, which it
//! shows as HTML.

use belfry_domain::alert::Style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Server, Token};
use crate::markup::Markup::{Html, Plain};
use crate::{Error, Message, Sender};

/// Creates and closes alerts through the Alert API.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Opsgenie {
    /// An API integration's key.
    api_key: Token,
    /// `https://api.eu.opsgenie.com` for an account in the EU.
    #[serde(default = "hosted")]
    api_url: Server,
}

impl Provider for Opsgenie {
    const LABEL: &str = "Opsgenie";
    const STYLE: Style = Style::Paging;

    fn destination(&self) -> String {
        self.api_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let request = if message.alert.event.closes() {
            let url = self.api_url.at(["v2", "alerts", &message.key(), "close"]);
            let body = json!({ "source": "Belfry", "note": message.title(Html) });
            sender.post_json(&url, &body).query(&[("identifierType", "alias")])
        } else {
            let body = json!({
                "alias": message.key(),
                "message": Plain.fit(&message.text.title, 130),
                "description": message.linked_body(Html, 15_000),
                "priority": message.by_tone("P1", "P3", "P5", "P5"),
                "source": "Belfry",
            });
            sender.post_json(&self.api_url.at(["v2", "alerts"]), &body)
        };
        sender.send(request.header("Authorization", format!("GenieKey {}", &*self.api_key))).await
    }
}

fn hosted() -> Server {
    Server::new("https://api.opsgenie.com")
}
