//! YAML, with its anchors and merge keys resolved.

use std::fmt;

use belfry_domain::document::{self, Unreadable};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::{Error, Result};

pub fn typed(text: &str) -> Result<Value> {
    document::parse(text).map_err(explain)
}

/// With each number as the text that it was written in, so that `+1555` and `1.10` stay whole.
pub fn as_written(text: &str) -> Result<Value> {
    let shape = typed(text)?;
    if !shape.is_object() {
        return Ok(shape);
    }
    document::read_with(text, Written(&shape)).map_err(explain)
}

fn explain(error: Unreadable) -> Error {
    Error::Content(error.to_string())
}

/// Reads a node again, knowing from the first reading what it is.
struct Written<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for Written<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(_) => String::deserialize(from).map(Value::String),
            Value::Array(_) | Value::Object(_) => from.deserialize_any(self),
            _ => Value::deserialize(from),
        }
    }
}

impl<'de> Visitor<'de> for Written<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = from.next_element_seed(Written(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = from.next_key::<String>()? {
            let value = from.next_value_seed(Written(&self.0[&key]))?;
            fields.insert(key, value);
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_keep_their_spelling_through_anchors_and_merges() {
        let text = "a: &a { to: +1555, v: 1.10, on: true }\nb: { <<: *a, v: [0x1F, ~] }";
        assert_eq!(
            as_written(text).unwrap()["b"],
            json!({ "to": "+1555", "v": ["0x1F", null], "on": true })
        );
    }

    #[test]
    fn aliases_cannot_blow_a_small_file_up() {
        let level = |n: u32| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
        assert!(
            typed(&("a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>())).is_err()
        );
    }
}
