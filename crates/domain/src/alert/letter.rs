//! Messages to a status page's subscribers, which share the alerts' outbox.

use serde::{Deserialize, Serialize};

use crate::Secret;
use crate::id::ChannelId;

/// Complete as it stands: delivering it needs nothing from the page or the subscriber.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Letter {
    Mail {
        /// The email channel whose server and sender are used.
        via: ChannelId,
        mail: Mail,
    },
    /// Signed as Standard Webhooks, and sent to public addresses only.
    Webhook { url: Secret, secret: Secret, body: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub text: String,
    pub html: Option<String>,
    /// Offered to mail programs for unsubscribing with one click, which is a POST to it.
    pub unsubscribe_url: Option<Secret>,
}
