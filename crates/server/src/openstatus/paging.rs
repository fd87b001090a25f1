//! Tools cut a list by page number, and Connect methods by offset. Both tell its whole length.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

pub type PageNumber = Count<1, 1, 1_000_000>;
pub type PerPage<const DEFAULT: usize, const MOST: usize> = Count<DEFAULT, 1, MOST>;
pub type Limit<const DEFAULT: usize> = Count<DEFAULT, 1, 100>;
pub type Offset<const MOST: usize = 1_000_000> = Count<0, 0, MOST>;

/// A list that comes whole.
#[derive(Serialize, JsonSchema)]
pub struct Items<T> {
    pub items: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub pagination: Pagination,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pagination {
    page: usize,
    per_page: usize,
    total_size: usize,
    total_pages: usize,
}

pub fn page_of<T, const DEFAULT: usize, const MOST: usize>(
    all: &[T],
    page: PageNumber,
    per_page: PerPage<DEFAULT, MOST>,
) -> (&[T], Pagination) {
    let (page, per_page, total_size) = (page.0, per_page.0, all.len());
    let total_pages = total_size.div_ceil(per_page).max(1);
    (
        cut(all, (page - 1) * per_page, per_page),
        Pagination { page, per_page, total_size, total_pages },
    )
}

/// The part of a list that a Connect method is asked for.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Part {
    pub limit: Limit<50>,
    pub offset: Offset,
}

impl Part {
    pub fn of<T>(self, all: &[T]) -> &[T] {
        cut(all, self.offset.0, self.limit.0)
    }
}

fn cut<T>(all: &[T], offset: usize, limit: usize) -> &[T] {
    let rest = all.get(offset..).unwrap_or_default();
    &rest[..limit.min(rest.len())]
}

/// `DEFAULT` when it is left out or null.
#[derive(Clone, Copy)]
pub struct Count<const DEFAULT: usize, const LEAST: usize, const MOST: usize>(pub usize);

impl<const DEFAULT: usize, const LEAST: usize, const MOST: usize> Default
    for Count<DEFAULT, LEAST, MOST>
{
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<'de, const DEFAULT: usize, const LEAST: usize, const MOST: usize> Deserialize<'de>
    for Count<DEFAULT, LEAST, MOST>
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match Option::deserialize(from)?.unwrap_or(DEFAULT) {
            count if (LEAST..=MOST).contains(&count) => Ok(Self(count)),
            _ => Err(D::Error::custom(format!("must be from {LEAST} to {MOST}"))),
        }
    }
}

impl<const DEFAULT: usize, const LEAST: usize, const MOST: usize> JsonSchema
    for Count<DEFAULT, LEAST, MOST>
{
    fn schema_name() -> Cow<'static, str> {
        format!("Count{DEFAULT}From{LEAST}To{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": LEAST, "maximum": MOST, "default": DEFAULT })
    }
}
