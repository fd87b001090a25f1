//! The reference, in Markdown that reads well to people and to models.

use std::collections::HashMap;

use belfry_ops::{Body, Entry};
use itertools::Itertools;
use serde_json::Value;

use super::{openapi, schema};
use crate::rest::PREFIX;

const INTRODUCTION: &str = include_str!("introduction.md");

/// An operation with more fields than this in common with an earlier one refers to it.
const LONG_TABLE: usize = 12;

pub fn reference() -> String {
    let mut generator = openapi::reply_generator();
    let mut parts = vec![INTRODUCTION.trim_end().to_owned()];
    let mut tables = HashMap::new();
    for (subject, entries) in belfry_ops::catalogue() {
        parts.push(format!("## {subject}"));
        for entry in entries {
            let mut input = schema::input(entry);
            let output = entry.has_output.then(|| (entry.output)(&mut generator).to_value());
            parts.extend([
                format!("### {}", entry.about.name),
                doors(entry),
                schema::take_description(&mut input),
                arguments(entry, &input, &mut tables),
                output.map_or("Returns nothing.".into(), |shape| {
                    format!("Returns {}.", kind(&shape))
                }),
            ]);
        }
    }
    parts.push("## Objects".into());
    let shapes = openapi::named_shapes(&mut generator).into_iter();
    for (name, mut shape) in shapes.sorted_by(|a, b| a.0.cmp(&b.0)) {
        if listed_in(&name).is_none() {
            let rows = schema::properties(&shape)
                .map(|(name, field)| row(name, false, field))
                .collect_vec();
            let fields = if rows.is_empty() { kind(&shape) } else { table(rows) };
            parts.extend([format!("### {name}"), schema::take_description(&mut shape), fields]);
        }
    }
    parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n"
}

fn doors(entry: &Entry) -> String {
    let route = entry.about.route.map(|route| {
        let body = match route.body {
            Body::Field(name) | Body::Text(name) => format!(", with `{name}` as the body"),
            Body::None | Body::Fields => String::new(),
        };
        format!("`{} {PREFIX}{}`{body}", route.method, route.path)
    });
    let tool = entry.about.tool.map(|_| "MCP tool".to_owned());
    route.into_iter().chain(tool).chain([entry.about.role.to_string()]).join(" · ")
}

/// `tables` remembers which operation first listed each long set of fields.
fn arguments(entry: &Entry, input: &Value, tables: &mut HashMap<String, &'static str>) -> String {
    let path = entry.about.route.map_or("", |route| route.path);
    let in_path =
        |name: &str| path.split('/').any(|segment| schema::parameter(segment) == Some(name));
    let fields = schema::properties(input).filter(|(name, _)| !in_path(name)).collect_vec();
    if fields.len() > LONG_TABLE {
        let first =
            *tables.entry(fields.iter().map(|it| it.0).join(" ")).or_insert(entry.about.name);
        if first != entry.about.name {
            return format!("Takes the fields of [{first}](#{first}).");
        }
    }
    table(
        fields
            .into_iter()
            .map(|(name, it)| row(name, schema::is_required(input, name), it))
            .collect(),
    )
}

fn table(rows: Vec<String>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("| Field | Type | Notes |\n|---|---|---|\n{}", rows.join("\n"))
}

fn row(name: &str, is_required: bool, field: &Value) -> String {
    let says_something =
        |it: &&Value| !it.is_null() && !["\"\"", "[]", "{}"].contains(&&*it.to_string());
    let notes = [
        is_required.then(|| "Required.".to_owned()),
        field["description"].as_str().map(str::to_owned),
        field.get("default").filter(says_something).map(|default| format!("Default `{default}`.")),
    ];
    format!(
        "| `{name}` | {} | {} |",
        kind(field),
        notes.iter().flatten().join(" ").replace('|', "\\|")
    )
}

fn kind(field: &Value) -> String {
    let link = |name: &str| format!("[{name}](#{})", name.to_lowercase());
    if let Some((_, name)) = field["$ref"].as_str().and_then(|path| path.rsplit_once('/')) {
        return listed_in(name)
            .map_or_else(|| link(name), |item| format!("a list of {}", link(item)));
    }
    if let Some(words) = field["enum"].as_array() {
        return words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).join(", ");
    }
    if let Some(choices) = field["anyOf"].as_array().or(field["oneOf"].as_array()) {
        return choices.iter().map(kind).filter(|kind| !kind.is_empty()).unique().join(" or ");
    }
    let describe = |name: &str| match (name, &field["minimum"], &field["maximum"]) {
        ("array", ..) => format!("[{}]", kind(&field["items"])),
        ("object", ..) if field["properties"].is_object() => {
            format!("`{{{}}}`", schema::properties(field).map(|(name, _)| name).join(", "))
        }
        ("string", ..) if field["format"] == "date-time" => "time".to_owned(),
        ("integer", Value::Number(least), Value::Number(most)) => format!("{least} to {most}"),
        _ => name.to_owned(),
    };
    schema::types(field).into_iter().filter(|name| *name != "null").map(describe).join(" or ")
}

/// `Monitor` for `MonitorList`, whose shape the introduction gives once for all lists.
fn listed_in(name: &str) -> Option<&str> {
    name.strip_suffix("List")
}
