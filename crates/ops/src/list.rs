//! Lists come a page at a time.

use std::borrow::Cow;

use belfry_store::Slice;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}List")]
pub struct List<T> {
    pub data: Vec<T>,
    /// Send it as `cursor` to get the rest. Null at the end.
    pub next_cursor: Option<Cursor>,
}

impl<T> List<T> {
    /// `rows` were read with the `slice` that [`Limit::after`] gave.
    pub fn new<Id: Into<i64>>(mut rows: Vec<T>, slice: Slice, id: impl Fn(&T) -> Id) -> Self {
        let has_more = rows.len() >= slice.limit as usize;
        rows.truncate(slice.limit as usize - 1);
        let next_cursor = rows.last().filter(|_| has_more).map(|last| Cursor(id(last).into()));
        Self { data: rows, next_cursor }
    }

    pub fn whole(data: Vec<T>) -> Self {
        Self { data, next_cursor: None }
    }

    pub fn map<U>(self, each: impl FnMut(T) -> U) -> List<U> {
        List { data: self.data.into_iter().map(each).collect(), next_cursor: self.next_cursor }
    }
}

/// How many items a page holds; `DEFAULT` when it is left out or null.
#[derive(Debug, Clone, Copy)]
pub struct Limit<const DEFAULT: u32 = 50>(pub u32);

const MOST: u32 = 500;

impl<const DEFAULT: u32> Limit<DEFAULT> {
    /// Asks for one row more than the page holds, to learn whether the list goes on.
    pub fn after(self, cursor: Option<Cursor>) -> Slice {
        Slice { after: cursor.map(|cursor| cursor.0), limit: self.0 + 1 }
    }
}

impl<const DEFAULT: u32> Default for Limit<DEFAULT> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<'de, const DEFAULT: u32> Deserialize<'de> for Limit<DEFAULT> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match Option::deserialize(from)?.unwrap_or(DEFAULT) {
            limit @ 1..=MOST => Ok(Self(limit)),
            _ => Err(D::Error::custom(format!("must be from 1 to {MOST}"))),
        }
    }
}

impl<const DEFAULT: u32> JsonSchema for Limit<DEFAULT> {
    fn schema_name() -> Cow<'static, str> {
        format!("Limit{DEFAULT}").into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "The most items to return.",
            "type": "integer", "minimum": 1, "maximum": MOST, "default": DEFAULT,
        })
    }
}

/// Where a list left off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor(pub i64);

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let refuse = |_| D::Error::custom("must be the next_cursor of an earlier reply");
        String::deserialize(from)?.parse().map(Self).map_err(refuse)
    }
}

impl JsonSchema for Cursor {
    fn schema_name() -> Cow<'static, str> {
        "Cursor".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "The next_cursor of an earlier reply.", "type": "string" })
    }
}
