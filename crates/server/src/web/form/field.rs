//! What a schema says of a field, and the little that a screen may add to it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::web::show::label;

/// From this length on, text gets room for several lines.
const LONG: u64 = 1000;
const UNITS: [&str; 4] = ["seconds", "minutes", "days", "ms"];

#[derive(Debug, Clone, Default)]
pub struct Fields(pub Vec<Field>);

#[derive(Debug, Clone, Default)]
pub struct Field {
    pub name: String,
    pub label: String,
    pub help: String,
    pub kind: Kind,
    pub unit: &'static str,
    pub placeholder: &'static str,
    pub is_required: bool,
    /// What an empty control stands for.
    pub blank: Value,
    pub default: Value,
    /// The heading that it is folded away under.
    pub fold: Option<&'static str>,
    /// Its value decides which other fields there are.
    pub redraws: bool,
}

#[derive(Debug, Clone, Default)]
pub enum Kind {
    #[default]
    Text,
    LongText,
    /// With its `autocomplete` purpose. It is never sent back to the browser.
    Password(&'static str),
    Hidden,
    /// A hidden number.
    Id,
    Number,
    Time,
    Flag,
    /// One of these values, each with its label.
    One(Vec<(Value, String)>),
    Several(Vec<(Value, String)>),
    /// A list of texts, one on each line.
    Lines,
    /// An object of texts, with `name: value` on each line.
    Pairs,
    Object(Fields),
    /// A list of objects, and the word for one.
    Rows(Fields, String),
}

impl Fields {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        Self::of_schema(settings.into_generator().into_root_schema_for::<T>().as_value())
    }

    /// `schema` has no references.
    pub fn of_schema(schema: &Value) -> Self {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let properties = schema["properties"].as_object().into_iter().flat_map(Map::iter);
        let field =
            |(name, it): (&String, _)| Field::of(name, it, required.iter().any(|it| it == name));
        Self(properties.map(field).collect())
    }

    /// Just these, in this order.
    pub fn only(mut self, names: &[&str]) -> Self {
        self.0.retain(|field| names.contains(&field.name.as_str()));
        self.0.sort_by_key(|field| names.iter().position(|name| *name == field.name));
        self
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|field| !names.contains(&field.name.as_str()));
        self
    }

    pub fn and(mut self, more: impl IntoIterator<Item = Field>) -> Self {
        self.0.extend(more);
        self
    }

    /// Changes the field of this name, if there is one.
    pub fn with(mut self, name: &str, change: impl FnOnce(Field) -> Field) -> Self {
        if let Some(field) = self.0.iter_mut().find(|field| field.name == name) {
            *field = change(std::mem::take(field));
        }
        self
    }

    /// Folds away those that are not yet folded and that `is_folded` picks.
    pub fn folding(mut self, heading: &'static str, is_folded: impl Fn(&Field) -> bool) -> Self {
        for field in self.0.iter_mut().filter(|field| is_folded(field)) {
            field.fold.get_or_insert(heading);
        }
        self
    }
}

impl Field {
    pub fn new(name: &str, label: &str, kind: Kind) -> Self {
        Self { name: name.into(), label: label.into(), kind, ..Self::default() }
    }

    fn of(name: &str, outer: &Value, is_required: bool) -> Self {
        let inner = outer["anyOf"].get(0).unwrap_or(outer);
        let types = || [outer, inner].into_iter().flat_map(|it| listed(&it["type"]));
        let is_nullable = types().any(|it| it == "null") || outer["anyOf"][1]["type"] == "null";
        let help = outer["description"].as_str().unwrap_or_default().replace('\n', " ");
        let default = outer["default"].clone();
        let (stem, unit) = match name.rsplit_once('_') {
            Some((stem, last))
                if inner["type"] != "string" && !types().any(|it| it == "string") =>
            {
                UNITS.into_iter().find(|unit| *unit == last).map_or((name, ""), |unit| (stem, unit))
            }
            _ => (name, ""),
        };
        let kind = match types().filter_map(Value::as_str).find(|it| *it != "null") {
            _ if inner["enum"].is_array() => {
                let words = listed(&inner["enum"]).iter().filter_map(Value::as_str);
                let none = is_nullable.then(|| (Value::Null, "Default".to_owned()));
                Kind::One(none.into_iter().chain(words.map(|it| (it.into(), label(it)))).collect())
            }
            Some("boolean") => Kind::Flag,
            Some("integer" | "number") => Kind::Number,
            Some("array") if inner["items"]["properties"].is_object() => {
                let one = label(name.trim_end_matches('s')).to_lowercase();
                Kind::Rows(Fields::of_schema(&inner["items"]), one)
            }
            Some("array") => Kind::Lines,
            Some("object") if inner["properties"].is_object() => {
                Kind::Object(Fields::of_schema(inner))
            }
            Some("object") => Kind::Pairs,
            _ if inner["format"] == "date-time" => Kind::Time,
            _ if inner["maxLength"].as_u64() >= Some(LONG)
                || ["PEM", "Markdown", "KiB", "template"].iter().any(|it| help.contains(it)) =>
            {
                Kind::LongText
            }
            _ => Kind::Text,
        };
        let blank = match kind {
            _ if is_nullable => Value::Null,
            Kind::Text | Kind::LongText if default.is_null() => "".into(),
            _ => default.clone(),
        };
        Self {
            name: name.into(),
            label: outer["title"].as_str().map_or_else(|| label(stem), Into::into),
            help: help
                .replace("when null", "when empty")
                .replace("When null", "When empty")
                .replace("when left out", "when empty")
                .replace("When left out", "When empty")
                .replace("Null ", "Empty "),
            kind,
            unit,
            is_required,
            blank,
            default,
            ..Self::default()
        }
    }

    pub fn labelled(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn helped(self, help: &str) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn shown_as(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn like(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn redrawing(self) -> Self {
        Self { redraws: true, ..self }
    }

    pub fn is_among(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }
}

/// A list's items, or anything else as the only one.
pub fn listed(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}
