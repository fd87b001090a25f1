//! A condition on the one value that a service answers with. No value fails every condition but
//! `absent` and `not_matches`.

use belfry_domain::check::Verdict;
use belfry_domain::{Cause, Problems};
use belfry_net::Failure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::Group;
use crate::probe::Probe;
use crate::types::http::{Comparison, Expected, Operator};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ValueFields {
    /// How the value that the service answers with must compare with `value_expected`.
    value_operator: Operator,
    /// What to compare that value with. When null, any answer passes.
    value_expected: Option<Expected>,
}

impl Group for ValueFields {}

pub(crate) struct Expectation(Option<Comparison>);

impl ValueFields {
    pub fn prepare(&self) -> Result<Expectation, Problems> {
        let expected = self.value_expected.as_ref().map(Expected::as_str);
        if self.value_operator == Operator::Equal && expected.is_none_or(str::is_empty) {
            return Ok(Expectation(None));
        }
        let comparison = Comparison::new(self.value_operator, expected);
        Ok(Expectation(Some(comparison.map_err(|it| Problems::one("value_expected", it))?)))
    }
}

impl Expectation {
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub fn judge(&self, probe: &mut Probe<'_>, found: Option<&str>) -> Result<(), Failure> {
        probe.enter(None);
        let Some(comparison) = &self.0 else { return Ok(()) };
        let is_absence = comparison.operator.holds_for_nothing();
        if found.map_or(is_absence, |found| comparison.holds_for_text(found)) {
            return Ok(());
        }
        Err(unmet(probe, format!("value {comparison}"), found.unwrap_or("nothing")))
    }
}

/// Records that `assertion` does not hold.
pub(crate) fn unmet(probe: &mut Probe<'_>, assertion: String, found: &str) -> Failure {
    let message = format!("Expected {assertion}, but found {found}");
    probe.detail.verdicts.push(Verdict { assertion, passed: false, found: Some(found.into()) });
    Failure::new(Cause::WrongContent, message)
}
