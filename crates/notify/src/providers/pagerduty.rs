//! PagerDuty's Events API v2 takes 1,024 characters in a summary.

use belfry_domain::alert::Style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Triggers and resolves alerts through the Events API v2.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PagerDuty {
    /// The service's integration key.
    routing_key: Token,
    /// `https://events.eu.pagerduty.com` for an account in the EU.
    #[serde(default = "hosted")]
    api_url: Server,
}

impl Provider for PagerDuty {
    const LABEL: &str = "PagerDuty";
    const STYLE: Style = Style::Paging;

    fn destination(&self) -> String {
        self.api_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let alert = &message.alert;
        let mut event = json!({
            "routing_key": &*self.routing_key,
            "dedup_key": message.key(),
            "event_action": if alert.event.closes() { "resolve" } else { "trigger" },
        });
        if !alert.event.closes() {
            event["payload"] = json!({
                "summary": Plain.fit(&alert.summary(), 1024),
                "source": Plain.fit(&alert.name(), 255),
                "severity": message.by_tone("critical", "warning", "info", "info"),
                "timestamp": alert.at,
                "custom_details": { "details": message.body(Plain, 15_000) },
            });
            let link = |href| json!({ "href": href, "text": "Open in Belfry" });
            event["links"] = message.link.iter().map(link).collect();
        }
        sender.send(sender.post_json(&self.api_url.at(["v2", "enqueue"]), &event)).await
    }
}

fn hosted() -> Server {
    Server::new("https://events.pagerduty.com")
}
