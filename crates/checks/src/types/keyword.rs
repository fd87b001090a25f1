//! An HTTP check with one assertion on the body's text.

use belfry_domain::{Address, Problems};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::http::{self, Assertion, HttpFields, Operator, Source};
use crate::fields::{Group, Optional};
use crate::protocol::Prepared;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct KeywordFields {
    /// Text that the body must contain, in this letter case.
    pub keyword: Option<String>,
    /// The body must not contain the keyword.
    pub keyword_invert: bool,
}

impl Group for KeywordFields {}

pub(super) fn prepare(
    target: &Address,
    (fields, http): &(KeywordFields, HttpFields),
) -> Result<Prepared, Problems> {
    let operator = if fields.keyword_invert { Operator::NotContains } else { Operator::Contains };
    let keyword = fields.keyword.required("keyword")?;
    let assertion = Assertion::new(Source::Body, ("", None), operator, ("keyword", Some(keyword)))?;
    http::prepare_asserting(target, http, Some(assertion))
}
