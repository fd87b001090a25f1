//! Changing some fields of something and keeping the rest.

use std::borrow::Cow;
use std::marker::PhantomData;

use belfry_domain::{Problems, problem, secret};
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Some of `T`'s fields, not yet checked. Flatten it into an operation's input.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Patch<T> {
    pub fields: Map<String, Value>,
    #[serde(skip)]
    of: PhantomData<fn() -> T>,
}

impl<T> From<Map<String, Value>> for Patch<T> {
    fn from(fields: Map<String, Value>) -> Self {
        Self { fields, of: PhantomData }
    }
}

impl<T> Patch<T> {
    /// Drops the fields that a reply has and a write cannot set, so that a reply can be sent back.
    pub fn ignoring(mut self, read_only: &[&str]) -> Self {
        self.fields.retain(|name, _| !read_only.contains(&name.as_str()));
        self
    }
}

impl<T: Serialize + DeserializeOwned> Patch<T> {
    /// `current` with these fields replaced. A returned mask keeps the secret that it stands for.
    pub fn apply(self, current: &T) -> Result<T, Problems> {
        let mut merged = secret::reveal(current);
        for (name, mut value) in self.fields {
            secret::restore(&mut value, &merged[&name]);
            merged[name] = value;
        }
        problem::parse(merged)
    }
}

/// The names of the fields in which two objects differ.
pub(crate) fn differences(old: &Value, new: &Value) -> Vec<String> {
    let names = [new, old].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    names.filter(|name| old.get(name) != new.get(name)).unique().cloned().collect()
}

impl<T: JsonSchema> JsonSchema for Patch<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}Patch", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    /// `T`'s, but with nothing required and no defaults, since what is left out is kept.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        for keyword in ["required", "description", "additionalProperties"] {
            schema.remove(keyword);
        }
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
        for property in properties.into_iter().flat_map(Map::values_mut) {
            property.as_object_mut().map(|property| property.shift_remove("default"));
        }
        schema
    }
}
