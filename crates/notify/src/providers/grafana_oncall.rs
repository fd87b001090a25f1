//! OnCall groups by `alert_uid`, and hands the text on to chats that read it as Markdown.

use belfry_domain::alert::Style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::Hook;
use crate::markup::Markup::Inescapable;
use crate::{Error, Message, Sender};

/// Opens and resolves alert groups in Grafana OnCall or Grafana Cloud IRM.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrafanaOnCall {
    /// The URL of an integration of the type Formatted Webhook.
    webhook_url: Hook,
}

impl Provider for GrafanaOnCall {
    const LABEL: &str = "Grafana OnCall";
    const STYLE: Style = Style::Paging;

    fn destination(&self) -> String {
        self.webhook_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = json!({
            "alert_uid": message.key(),
            "state": if message.alert.event.closes() { "ok" } else { "alerting" },
            "title": message.title(Inescapable),
            "message": message.body(Inescapable, 3000),
            "link_to_upstream_details": message.link.as_deref().unwrap_or_default(),
        });
        sender.send(sender.post_json(&self.webhook_url, &body)).await
    }
}
