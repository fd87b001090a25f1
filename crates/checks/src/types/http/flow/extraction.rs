//! Taking a value from a reply, for the steps after it. Every such value is treated as a secret.

use belfry_domain::{Cause, Problems, word_enum};
use belfry_net::Failure;
use cookie_store::CookieStore;
use http::HeaderName;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::types::http::evidence::Evidence;
use crate::types::http::json_path::parse_path;
use crate::types::http::{Assertion, Operator, Source};

const LONGEST_NAME: usize = 40;
const LONGEST_VALUE: usize = 8192;

word_enum! {
    enum Origin {
        Json = "json",
        Header = "header",
        Cookie = "cookie",
        Body = "body",
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExtractionFields {
    /// What later steps call the value, as `{{name}}`.
    name: String,
    /// Where in the reply the value is.
    source: Origin,
    /// The JSONPath, the name of the header or cookie, or a regular expression whose first group is
    /// the value.
    property: String,
}

pub(super) struct Extraction {
    pub name: String,
    place: Place,
}

enum Place {
    Json(JsonPath),
    Header(HeaderName),
    Cookie(String),
    Body(Regex),
}

impl ExtractionFields {
    /// With an assertion that the value is there, which has the body read and explains its absence.
    pub fn prepare(&self) -> Result<(Extraction, Option<Assertion>), Problems> {
        Problems::of_text("name", &self.name, 1..=LONGEST_NAME)?;
        if !self.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(Problems::one("name", "must be letters, digits and underscores"));
        }
        let property = self.property.trim();
        let (given, none) = (("property", Some(property)), ("property", None));
        let exists = |source| Assertion::new(source, given, Operator::Exists, none);
        let taken = "the assertion took the property";
        let (presence, place) = match self.source {
            Origin::Json => {
                (Some(exists(Source::Json)?), Place::Json(parse_path(property).expect(taken).0))
            }
            Origin::Header => {
                (Some(exists(Source::Header)?), Place::Header(property.parse().expect(taken)))
            }
            Origin::Body => {
                let matches = Assertion::new(Source::Body, none, Operator::Matches, given)?;
                (Some(matches), Place::Body(Regex::new(property).expect(taken)))
            }
            Origin::Cookie => (None, Place::Cookie(property.to_owned())),
        };
        Ok((Extraction { name: self.name.clone(), place }, presence))
    }
}

impl Extraction {
    pub fn value(&self, evidence: &Evidence, jar: &CookieStore) -> Option<String> {
        let answer = evidence.answer;
        let value = match &self.place {
            Place::Json(path) => match path.query(evidence.json().as_ref().ok()?).first()? {
                Value::Null => return None,
                Value::String(text) => text.clone(),
                other => other.to_string(),
            },
            Place::Header(name) => answer.reply.head.headers.get(name)?.to_str().ok()?.to_owned(),
            Place::Cookie(name) => {
                let url = answer.uri.to_string().parse().ok()?;
                jar.get_request_values(&url).find(|cookie| cookie.0 == name)?.1.to_owned()
            }
            Place::Body(pattern) => {
                let found = pattern.captures(&evidence.text().text)?;
                found.get(1).unwrap_or(found.get_match()).as_str().to_owned()
            }
        };
        Some(value).filter(|value| value.len() <= LONGEST_VALUE)
    }

    pub fn missing(&self) -> Failure {
        let message = format!("The reply has no value of up to 8 KiB for {}", self.name);
        Failure::new(Cause::WrongContent, message)
    }
}
