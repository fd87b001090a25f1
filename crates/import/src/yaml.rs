//! YAML, with its anchors and merge keys resolved.

use std::fmt;

use belfry_domain::document::{MOST_VALUES, has_too_many_values};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::{Error, Result};

pub fn typed(text: &str) -> Result<Value> {
    if has_too_many_values(text) {
        return Err(Error::Content(format!("has more than {MOST_VALUES} values")));
    }
    serde_json::from_str(text)
        .or_else(|_| serde_saphyr::from_str_with_options(text, options()))
        .map_err(explain)
}

/// With each number as the text that it was written in, so that `+1555` and `1.10` stay whole.
pub fn as_written(text: &str) -> Result<Value> {
    let shape = typed(text)?;
    if !shape.is_object() {
        return Ok(shape);
    }
    serde_saphyr::with_deserializer_from_str_with_options(text, options(), |from| {
        Written(&shape).deserialize(from)
    })
    .map_err(explain)
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // A snippet could quote a secret.
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: 32,
            max_nodes: MOST_VALUES,
            max_events: 2 * MOST_VALUES,
            max_aliases: MOST_VALUES,
            max_merge_keys: MOST_VALUES,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn explain(error: serde_saphyr::Error) -> Error {
    let reason = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    Error::Content(format!("is not valid YAML or JSON: {reason}"))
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
