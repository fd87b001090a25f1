//! Twilio takes 1,600 characters, but bills by the segment, and an emoji halves what one holds.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Sends a short text message to one number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Twilio {
    /// Starts with `AC`.
    account_sid: Line,
    /// The account's token.
    auth_token: Token,
    /// A Twilio number, with its `+`.
    from: Line,
    /// The recipient's number, with its `+`.
    to: Line,
    /// The API server.
    #[serde(default = "hosted")]
    api_url: Server,
}

impl Provider for Twilio {
    const LABEL: &str = "Twilio SMS";

    fn destination(&self) -> String {
        self.api_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let text = format!("{}\n{}", Plain.fit(&message.text.title, 160), message.body(Plain, 200));
        let text = [&text].into_iter().chain(&message.link).join("\n");
        let form = [("From", &*self.from), ("To", &self.to), ("Body", &text)];
        let url = self.api_url.at(["2010-04-01", "Accounts", &self.account_sid, "Messages.json"]);
        let request =
            sender.http().post(&url).basic_auth(&*self.account_sid, Some(&*self.auth_token));
        sender.send(request.form(&form)).await
    }
}

fn hosted() -> Server {
    Server::new("https://api.twilio.com")
}
