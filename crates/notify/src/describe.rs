//! Providers as people and forms see them, read from their settings' types.

use std::fmt::Write;

use belfry_domain::alert::Style;
use belfry_domain::word::Word;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::Kind;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Description {
    pub kind: Kind,
    pub label: &'static str,
    pub description: String,
    pub style: Style,
    pub fields: Vec<Field>,
}

/// One key of a channel's `config`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Field {
    pub key: String,
    pub description: String,
    /// `text`, `secret`, `number`, `bool`, `key_value` or `select`.
    #[serde(rename = "type")]
    pub type_name: &'static str,
    /// The choices of a `select`.
    pub options: Vec<String>,
    pub required: bool,
    /// Whether it is masked when read.
    pub secret: bool,
    pub default: Option<Value>,
}

impl Kind {
    pub fn describe(self) -> Description {
        let schema = self.schema().to_value();
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let properties = schema["properties"].as_object().into_iter().flatten();
        let field =
            |(key, it): (&String, _)| Field::of(key, it, required.contains(&key[..].into()));
        Description {
            kind: self,
            label: self.label(),
            description: description_in(&schema),
            style: self.style(),
            fields: properties.map(field).collect(),
        }
    }
}

impl Field {
    fn of(key: &str, schema: &Value, required: bool) -> Self {
        let options = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let options = options.map(str::to_owned).collect_vec();
        let json_type = schema["type"].get(0).unwrap_or(&schema["type"]).as_str();
        let secret = schema["writeOnly"] == true;
        let type_name = match json_type {
            _ if !options.is_empty() => "select",
            Some("integer") => "number",
            Some("boolean") => "bool",
            Some("object") => "key_value",
            _ if secret => "secret",
            _ => "text",
        };
        let default = schema.get("default").filter(|it| !it.is_null() && !it.is_object()).cloned();
        let description = description_in(schema);
        Self { key: key.into(), description, type_name, options, required, secret, default }
    }

    fn table_row(&self) -> String {
        let Self { key, description, .. } = self;
        let values = match &self.options[..] {
            [] if self.type_name == "key_value" => "map, secret".into(),
            [] => self.type_name.into(),
            options => options.iter().map(|option| format!("`{option}`")).join(", "),
        };
        let default = match &self.default {
            _ if self.required => "required".into(),
            Some(Value::String(text)) => format!("`{text}`"),
            Some(other) => format!("`{other}`"),
            None => String::new(),
        };
        format!("| `{key}` | {values} | {default} | {description} |")
    }
}

fn description_in(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// The providers' reference, in Markdown.
pub fn reference() -> String {
    let mut text = String::from(
        "# Alert providers\n\n\
         Generated from the providers' settings. Each heading gives a channel's `kind`, and its \
         table the keys of that channel's `config`.\n[Alerts](../alerts.md) explains channels.\n",
    );
    for Description { kind, label, description, style, fields } in
        Kind::ALL.iter().map(|kind| kind.describe())
    {
        let style = match style {
            Style::Digest => "A storm arrives as a digest.",
            Style::Single => "Each alert is one request.",
            Style::Paging => "Each outage opens one page, which its recovery closes.",
        };
        let rows = fields.iter().map(Field::table_row).join("\n");
        let head = "| Key | Type | Default | Meaning |\n|---|---|---|---|";
        let _ = write!(text, "\n## {label}: `{kind}`\n\n{description} {style}\n\n{head}\n{rows}\n");
    }
    text
}
