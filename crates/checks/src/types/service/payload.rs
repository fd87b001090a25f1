//! What to send to a service that has no question of its own, and how to read its reply.

use belfry_domain::{Problems, Secret, word_enum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::{Group, Optional};

const LONGEST_PAYLOAD: usize = 8192;

word_enum! {
    #[derive(Default)]
    enum Encoding {
        #[default]
        Text = "text",
        Hex = "hex",
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct PayloadFields {
    /// What to send, as one datagram or one message, of up to 8,192 characters. It is secret.
    payload: Option<Secret>,
    /// With `hex`, the payload is written in hex digits, and the reply is compared as lower-case
    /// ones.
    payload_encoding: Encoding,
}

impl Group for PayloadFields {}

pub(crate) struct Payload {
    pub bytes: Vec<u8>,
    pub is_binary: bool,
}

impl PayloadFields {
    pub fn prepare(&self) -> Result<Payload, Problems> {
        let text = self.payload.given().unwrap_or_default();
        Problems::of_text("payload", text, 0..=LONGEST_PAYLOAD)?;
        let bytes = match self.payload_encoding {
            Encoding::Text => text.into(),
            Encoding::Hex => hex::decode(text.replace(char::is_whitespace, ""))
                .map_err(|_| Problems::one("payload", "must be pairs of hex digits"))?,
        };
        Ok(Payload { bytes, is_binary: self.payload_encoding == Encoding::Hex })
    }
}

impl Payload {
    pub fn text_of(&self, reply: &[u8]) -> String {
        if self.is_binary {
            hex::encode(reply)
        } else {
            String::from_utf8_lossy(reply).into_owned()
        }
    }
}
