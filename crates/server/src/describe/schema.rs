//! Operations' JSON Schemas in the form that every client accepts: no references, and no formats
//! that only Rust knows.

use belfry_ops::Entry;
use itertools::Itertools;
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value};

/// Its `description` is the operation's.
pub fn input(entry: &Entry) -> Value {
    let mut schema = flat(SchemaSettings::draft2020_12(), entry.input);
    schema["type"] = "object".into();
    if schema["properties"].is_null() {
        schema["properties"] = Map::new().into();
    }
    schema
}

pub fn output(entry: &Entry) -> Value {
    flat(SchemaSettings::draft2020_12().for_serialize(), entry.output)
}

fn flat(settings: SchemaSettings, of: fn(&mut schemars::SchemaGenerator) -> Schema) -> Value {
    tidied(of(&mut settings.with(|it| it.inline_subschemas = true).into_generator()))
}

pub fn tidied(mut schema: Schema) -> Value {
    let mut tidy = RecursiveTransform(|schema: &mut Schema| {
        if schema.get("format").is_some_and(|format| format != "date-time") {
            schema.remove("format");
        }
        // Doc comments are wrapped to suit the source.
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.split_whitespace().join(" ");
        }
    });
    tidy.transform(&mut schema);
    schema.to_value()
}

/// Removes it from the schema.
pub fn take_description(schema: &mut Value) -> String {
    let description = schema.as_object_mut().and_then(|schema| schema.shift_remove("description"));
    description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned()
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name))
}

pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(types) => types.iter().filter_map(Value::as_str).collect(),
        one => one.as_str().into_iter().collect(),
    }
}

/// The name in a path segment such as `{id}`.
pub fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

/// "List monitors" for `list_monitors`.
pub fn title(entry: &Entry) -> String {
    let words = entry.about.name.replace('_', " ");
    words[..1].to_uppercase() + &words[1..]
}
