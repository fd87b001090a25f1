//! The types of providers' settings. Each refuses a bad value when it is read, so a provider's
//! struct is also its validation.

use std::borrow::Cow;
use std::ops::Deref;

use belfry_domain::{Address, Secret};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

const LONGEST: usize = 4096;

/// Declares text that is stored as `$inner` and must pass `$check`.
macro_rules! checked_text {
    ($(#[$meta:meta])* $name:ident($inner:ty), $read:path, $check:path, $schema:tt) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Serialize)]
        #[serde(transparent)]
        pub struct $name($inner);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                $read(&self.0).trim()
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let text = Self(<$inner>::deserialize(from)?);
                $check(&text).map(|()| text).map_err(serde::de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

checked_text! {
    /// A URL that is itself the credential.
    Hook(Secret), Secret::expose, is_web_url, { "type": "string", "writeOnly": true }
}

checked_text! {
    /// The URL under which a service's API lies.
    Server(Address), Address::expose, is_web_url, { "type": "string" }
}

checked_text! {
    /// A key, token or password.
    Token(Secret), Secret::expose, is_line, { "type": "string", "writeOnly": true }
}

checked_text! {
    /// One line that is no secret.
    Line(String), String::as_str, is_line, { "type": "string" }
}

impl Server {
    pub(crate) fn new(url: &str) -> Self {
        Self(Address::new(url))
    }

    /// The URL with `segments` added to its path. Each stays one segment, whatever it holds.
    pub(crate) fn at<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> String {
        let mut url = Url::parse(self).expect("it was checked when it was read");
        url.path_segments_mut().expect("a web URL has a path").pop_if_empty().extend(segments);
        url.into()
    }
}

fn is_line(text: &str) -> Result<(), String> {
    if text.is_empty() {
        Err("must not be empty".into())
    } else if text.len() > LONGEST || text.contains(char::is_control) {
        Err(format!("must be one line of at most {LONGEST} bytes"))
    } else {
        Ok(())
    }
}

fn is_web_url(text: &str) -> Result<(), String> {
    is_line(text)?;
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(()),
        _ => Err("must be a URL that starts with https:// or http://".into()),
    }
}
