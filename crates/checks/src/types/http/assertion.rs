//! Conditions on a reply. What is missing or unreadable fails every condition but `absent` and
//! `not_matches`, and even those need a reply in which it could have been found.

use std::fmt;

use belfry_domain::{Cause, Problems, word_enum};
use http::HeaderName;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json_path::JsonPath;

use super::body::{Ending, Text};
use super::comparison::{Comparison, Operator};
use super::evidence::{Evidence, describe};
use super::json_path::parse_path;
use crate::fields::Optional;

word_enum! {
    pub(crate) enum Source {
        Status = "status",
        Header = "header",
        Body = "body",
        Json = "json",
        Length = "length",
        FinalUrl = "final_url",
        Time = "time",
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AssertionFields {
    /// What to look at. `time` is the whole check's, in milliseconds. `length` counts the items of
    /// a JSON array and the bytes of anything else.
    source: Source,
    /// The header's name, or the JSONPath.
    #[serde(default)]
    property: Option<String>,
    /// How it must compare with `expected`.
    #[serde(default)]
    operator: Operator,
    /// Not needed by `exists` and `absent`.
    #[serde(default)]
    expected: Option<Expected>,
}

/// Kept as text, but a number or a boolean may be written bare.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(!try_from, description = "", extend("type" = ["string", "number", "boolean"]))]
pub(crate) struct Expected(String);

impl Expected {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<Value> for Expected {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            _ => Err("must be text, a number, true or false"),
        }
    }
}

impl AssertionFields {
    pub fn prepare(&self) -> Result<Assertion, Problems> {
        let property = ("property", self.property.given());
        let expected = ("expected", self.expected.as_ref().map(Expected::as_str));
        Assertion::new(self.source, property, self.operator, expected)
    }
}

pub(crate) struct Assertion {
    subject: Subject,
    comparison: Comparison,
}

enum Subject {
    Status,
    Header(HeaderName),
    Body,
    Json {
        path: JsonPath,
        written: String,
    },
    /// Of the whole body, when it has no path.
    Length(Option<(JsonPath, String)>),
    FinalUrl,
    Time,
}

/// A field's name, for its problems, and its value.
type Named<'a> = (&'a str, Option<&'a str>);

impl Assertion {
    pub fn new(
        source: Source,
        (property_field, property): Named,
        operator: Operator,
        (expected_field, expected): Named,
    ) -> Result<Self, Problems> {
        let subject =
            Subject::new(source, property).map_err(|it| Problems::one(property_field, it))?;
        let is_fitting = match source {
            Source::Header | Source::Json => true,
            Source::Time => operator.orders(),
            _ => !operator.is_about_presence(),
        };
        if !is_fitting {
            return Err(Problems::one("operator", format!("cannot be {operator} for {source}")));
        }
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let is_code = |text: &str| text.parse::<http::StatusCode>().is_ok();
        if source == Source::Status && is_equality && !expected.is_some_and(is_code) {
            return Err(Problems::one(expected_field, "must be a status code"));
        }
        let comparison = Comparison::new(operator, expected);
        Ok(Self {
            subject,
            comparison: comparison.map_err(|it| Problems::one(expected_field, it))?,
        })
    }

    pub(super) fn reads_body(&self) -> bool {
        matches!(self.subject, Subject::Body | Subject::Json { .. } | Subject::Length(_))
    }

    pub(super) fn reads_status(&self) -> bool {
        matches!(self.subject, Subject::Status)
    }

    pub(super) fn cause(&self, status: u16) -> Cause {
        match self.subject {
            Subject::Status => Cause::of_http_status(status),
            Subject::Time => Cause::Slow,
            _ => Cause::WrongContent,
        }
    }

    /// What was found instead, if the assertion does not hold.
    pub(super) fn objection(&self, evidence: &Evidence) -> Option<String> {
        let head = &evidence.answer.reply.head;
        let unless_holding =
            |found: &str| (!self.comparison.holds_for_text(found)).then(|| found.to_owned());
        match &self.subject {
            Subject::Status => unless_holding(head.status.as_str()),
            Subject::FinalUrl => unless_holding(&evidence.answer.uri.to_string()),
            Subject::Time => {
                unless_holding(&evidence.milliseconds.to_string()).map(|it| it + " ms")
            }
            Subject::Header(name) if !head.headers.contains_key(name) => self.missing(),
            Subject::Header(name) => {
                let values = head.headers.get_all(name).iter();
                let joined = values.map(|it| String::from_utf8_lossy(it.as_bytes())).join(", ");
                unless_holding(&joined).map(|found| super::judgement::shown(name, found))
            }
            Subject::Body => self.objection_to_text(evidence.text()),
            Subject::Json { path, .. } => self.objection_at(path, evidence, |found| {
                (!self.comparison.holds_for_json(found)).then(|| found.to_string())
            }),
            Subject::Length(Some((path, _))) => self
                .objection_at(path, evidence, |found| unless_holding(&length(found).to_string())),
            Subject::Length(None) => match (evidence.text(), evidence.json()) {
                (_, Ok(Value::Array(items))) => unless_holding(&items.len().to_string()),
                (Text { length, ending: Ending::Whole, .. }, _) => {
                    unless_holding(&length.to_string())
                }
                (Text { length, ending: Ending::Capped, .. }, _)
                    if matches!(
                        self.comparison.operator,
                        Operator::Greater | Operator::AtLeast
                    ) =>
                {
                    unless_holding(&length.to_string())
                }
                (Text { ending, .. }, _) => Some(describe(ending)),
            },
        }
    }

    /// The first objection to a value that `path` selects.
    fn objection_at(
        &self,
        path: &JsonPath,
        evidence: &Evidence,
        objection: impl Fn(&Value) -> Option<String>,
    ) -> Option<String> {
        match evidence.json().as_ref().map(|json| path.query(json).all()) {
            Err(reason) => Some(reason.clone()),
            Ok(all) if all.is_empty() => self.missing(),
            Ok(all) => all.into_iter().find_map(objection),
        }
    }

    fn missing(&self) -> Option<String> {
        (!self.comparison.operator.holds_for_nothing()).then(|| "nothing".into())
    }

    /// The start of a long body can prove that it contains something, and nothing else.
    fn objection_to_text(&self, body: &Text) -> Option<String> {
        let operator = self.comparison.operator;
        let holds = self.comparison.holds_for_text(&body.text);
        match (&body.ending, operator) {
            (Ending::Whole, _) | (Ending::Capped, Operator::Contains) if holds => None,
            (Ending::Whole, Operator::NotContains | Operator::NotMatches) => {
                Some("it there".into())
            }
            (Ending::Whole, _) if body.text.is_empty() => Some("an empty body".into()),
            (Ending::Whole, Operator::Contains | Operator::Matches) => Some("no such text".into()),
            (Ending::Whole, _) => Some(body.text.clone()),
            (unfinished, _) => Some(describe(unfinished)),
        }
    }
}

fn length(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::String(text) => text.len(),
        other => other.to_string().len(),
    }
}

impl Subject {
    fn new(source: Source, property: Option<&str>) -> Result<Self, String> {
        Ok(match (source, property.map(str::trim)) {
            (Source::Header | Source::Json, None) => return Err("is required".into()),
            (Source::Header, Some(name)) => {
                Self::Header(name.parse().map_err(|_| "must be a header's name")?)
            }
            (Source::Json, Some(path)) => {
                let (path, written) = parse_path(path)?;
                Self::Json { path, written }
            }
            (Source::Length, path) => Self::Length(path.map(parse_path).transpose()?),
            (_, Some(_)) => return Err(format!("does not apply to {source}")),
            (Source::Status, None) => Self::Status,
            (Source::Body, None) => Self::Body,
            (Source::FinalUrl, None) => Self::FinalUrl,
            (Source::Time, None) => Self::Time,
        })
    }
}

impl fmt::Display for Assertion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Status => f.write_str("status"),
            Subject::Header(name) => write!(f, "header {name}"),
            Subject::Body => f.write_str("body"),
            Subject::Json { written, .. } => f.write_str(written),
            Subject::Length(None) => f.write_str("length of the body"),
            Subject::Length(Some((_, written))) => write!(f, "length of {written}"),
            Subject::FinalUrl => f.write_str("final URL"),
            Subject::Time => f.write_str("time"),
        }?;
        write!(f, " {}", self.comparison)
    }
}
