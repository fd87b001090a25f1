//! An HTTP check with one assertion on a value in the body's JSON.

use belfry_domain::{Address, Problems};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::http::{self, Assertion, Expected, HttpFields, Operator, Source};
use crate::fields::{Group, Optional};
use crate::protocol::Prepared;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct JsonFields {
    /// A JSONPath such as `$.checks[0].status`; the `$.` may be left out.
    json_path: Option<String>,
    /// How the value there must compare with `json_expected`.
    json_operator: Operator,
    /// What to compare it with.
    json_expected: Option<Expected>,
}

impl Group for JsonFields {}

pub(super) fn prepare(
    target: &Address,
    (fields, http): &(JsonFields, HttpFields),
) -> Result<Prepared, Problems> {
    let path = ("json_path", fields.json_path.given());
    let expected = ("json_expected", fields.json_expected.as_ref().map(Expected::as_str));
    let assertion = Assertion::new(Source::Json, path, fields.json_operator, expected)?;
    http::prepare_asserting(target, http, Some(assertion))
}
