//! An operator's own body. Values are escaped for its encoding, so a monitored system's text can
//! never change its structure.

use belfry_domain::alert::{Alert, Event};
use belfry_domain::text::json_escaped;
use belfry_domain::{Problems, Time};
use itertools::Itertools;
use serde_json::Value;
use url::form_urlencoded;

use super::{Encoding, payload};
use crate::Message;

const LONGEST: usize = 8192;

pub fn problems(template: &str, encoding: Encoding) -> Problems {
    let mut problems = Problems::default();
    problems.text("", template, 1..=LONGEST);
    if !problems.is_empty() {
        return problems;
    }
    let sample = Alert::notice(Event::Test, "key", "title", "text", Time::EPOCH);
    match fill(template, &Message::new("id".into(), &[sample], None), encoding) {
        Err(reason) => problems.add("", reason),
        Ok(body) if encoding == Encoding::Json && serde_json::from_str::<Value>(&body).is_err() => {
            problems.add("", "must be JSON once filled in; put text placeholders inside quotes");
        }
        Ok(_) => {}
    }
    problems
}

pub fn fill(template: &str, message: &Message, encoding: Encoding) -> Result<String, String> {
    let mut values = payload::standard(message);
    values["monitor_name"] = values["monitor"].clone();
    values["headline"] = message.text.title.clone().into();
    values["downtime"] = message.alert.duration().into();

    let mut pieces = template.split("{{");
    let mut body = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once("}}").ok_or("has a `{{` without its `}}`")?;
        let name = name.trim();
        let value = values.get(name).ok_or_else(|| format!("has no placeholder `{name}`"))?;
        let is_number = matches!(name, "monitor_id" | "downtime_seconds" | "expires_in_days");
        match encoding {
            Encoding::Json if is_number => body += &value.to_string(),
            Encoding::Json => body += &json_escaped(&as_text(value)),
            Encoding::Form => {
                body.extend(form_urlencoded::byte_serialize(as_text(value).as_bytes()))
            }
            Encoding::Text => body += &as_text(value),
        }
        body += rest;
    }
    Ok(body)
}

/// A payload as a form, without its nulls.
pub fn form(payload: &Value) -> String {
    let fields = payload.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let pairs = fields.map(|(name, value)| (name, as_text(value)));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).join(", "),
        other => other.to_string(),
    }
}
