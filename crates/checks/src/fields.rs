//! A type's fields are plain structs, or pairs of them so that types can share some. On the wire they
//! are one flat object, and the structs alone give its schema, defaults and documentation.

use belfry_domain::{Problems, Secret, problem, secret};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

pub(crate) trait Fields: Send + Sync + 'static {
    /// Takes its own fields from `input` and ignores the rest.
    fn read(input: &Object) -> Result<Self, Problems>
    where
        Self: Sized;

    /// Each field's JSON Schema, which holds its default.
    fn properties() -> Object
    where
        Self: Sized;

    /// Masked, unless the caller is revealing.
    fn values(&self) -> Object;
}

/// A struct of fields, with `#[serde(default)]` and a doc comment on each.
pub(crate) trait Group:
    Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
}

impl<G: Group> Fields for G {
    fn read(input: &Object) -> Result<Self, Problems> {
        problem::parse(input)
    }

    fn properties() -> Object {
        properties_of::<G>()
    }

    fn values(&self) -> Object {
        object(secret::masked(self))
    }
}

impl<A: Fields, B: Fields> Fields for (A, B) {
    fn read(input: &Object) -> Result<Self, Problems> {
        Ok((A::read(input)?, B::read(input)?))
    }

    fn properties() -> Object {
        A::properties().into_iter().chain(B::properties()).collect()
    }

    fn values(&self) -> Object {
        self.0.values().into_iter().chain(self.1.values()).collect()
    }
}

impl Fields for () {
    fn read(_: &Object) -> Result<Self, Problems> {
        Ok(())
    }

    fn properties() -> Object {
        Object::new()
    }

    fn values(&self) -> Object {
        Object::new()
    }
}

pub(crate) fn properties_of<T: JsonSchema>() -> Object {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let mut properties = object(schema["properties"].take());
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        // Formats such as `uint32` are not standard, and some MCP clients refuse them.
        property.shift_remove("format");
        if let Some(Value::String(description)) = property.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    }
    properties
}

fn object(value: Value) -> Object {
    match value {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}

/// Optional text, which a form leaves empty where a document leaves it out.
pub(crate) trait Optional {
    fn given(&self) -> Option<&str>;

    fn required(&self, field: &str) -> Result<&str, Problems> {
        self.given().ok_or_else(|| Problems::one(field, "is required"))
    }
}

impl Optional for Option<String> {
    fn given(&self) -> Option<&str> {
        self.as_deref().filter(|text| !text.is_empty())
    }
}

impl Optional for Option<Secret> {
    fn given(&self) -> Option<&str> {
        self.as_ref().map(Secret::expose).filter(|text| !text.is_empty())
    }
}
