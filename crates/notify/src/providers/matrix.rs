//! Matrix takes 65,536 bytes in an event. The message's id is the transaction id, so a homeserver
//! drops a repeat.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Provider;
use crate::fields::{Line, Server, Token};
use crate::markup::Markup::Plain;
use crate::{Error, Message, Sender};

/// Sends a message to a room that is not encrypted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Matrix {
    /// The homeserver.
    server_url: Server,
    /// Of a user who has joined the room.
    access_token: Token,
    /// The id that starts with `!`, not an alias.
    room_id: Line,
}

impl Provider for Matrix {
    const LABEL: &str = "Matrix";

    fn destination(&self) -> String {
        self.server_url.to_string()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = json!({
            "msgtype": "m.text",
            "body": message.whole(Plain, ["", ""], 16_000),
            // Present and empty, it keeps `@room` in the text from notifying everyone.
            "m.mentions": {},
        });
        let path = [
            "_matrix",
            "client",
            "v3",
            "rooms",
            &self.room_id,
            "send",
            "m.room.message",
            &message.id,
        ];
        let request = sender.http().request(Method::PUT, &self.server_url.at(path));
        sender.send(request.bearer_auth(&*self.access_token).json(&body)).await
    }
}
