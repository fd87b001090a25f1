//! Comparing what was found with what was expected. A value of the wrong type satisfies nothing,
//! not even `!=`, except `not_matches`, which holds whenever `matches` does not.

use std::cmp::Ordering;
use std::fmt;

use belfry_domain::word_enum;
use regex::{Regex, RegexBuilder};
use serde_json::Value;

const LONGEST_EXPECTED: usize = 2048;
const LARGEST_PATTERN: usize = 1 << 20;

word_enum! {
    #[derive(Default)]
    pub(crate) enum Operator {
        #[default]
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        AtMost = "<=",
        Greater = ">",
        AtLeast = ">=",
        Contains = "contains",
        NotContains = "not_contains",
        Matches = "matches",
        NotMatches = "not_matches",
        Exists = "exists",
        Absent = "absent",
    }
}

impl Operator {
    pub(super) fn orders(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    pub fn holds_for_nothing(self) -> bool {
        matches!(self, Self::Absent | Self::NotMatches)
    }

    pub(super) fn is_about_presence(self) -> bool {
        matches!(self, Self::Exists | Self::Absent)
    }
}

pub(crate) struct Comparison {
    pub operator: Operator,
    expected: String,
    pattern: Option<Regex>,
}

impl Comparison {
    /// The error reads on from the name of the field that holds `expected`.
    pub fn new(operator: Operator, expected: Option<&str>) -> Result<Self, String> {
        let expected =
            if operator.is_about_presence() { "" } else { expected.ok_or("is required")? };
        let mut pattern = None;
        match operator {
            _ if expected.chars().count() > LONGEST_EXPECTED => {
                return Err(format!("must be at most {LONGEST_EXPECTED} characters"));
            }
            _ if operator.orders() && number(expected).is_none() => {
                return Err("must be a number".into());
            }
            Operator::Contains
            | Operator::NotContains
            | Operator::Matches
            | Operator::NotMatches
                if expected.is_empty() =>
            {
                return Err("must not be empty".into());
            }
            Operator::Matches | Operator::NotMatches => {
                let built = RegexBuilder::new(expected).size_limit(LARGEST_PATTERN).build();
                pattern = Some(built.map_err(|error| {
                    let error = error.to_string();
                    format!("must be a regular expression ({})", error.lines().last().unwrap_or(""))
                })?);
            }
            _ => {}
        }
        Ok(Self { operator, expected: expected.to_owned(), pattern })
    }

    pub fn holds_for_text(&self, found: &str) -> bool {
        let order = || compare_numbers(found, &self.expected);
        match self.operator {
            Operator::Equal => found == self.expected,
            Operator::NotEqual => found != self.expected,
            Operator::Less => order().is_some_and(Ordering::is_lt),
            Operator::AtMost => order().is_some_and(Ordering::is_le),
            Operator::Greater => order().is_some_and(Ordering::is_gt),
            Operator::AtLeast => order().is_some_and(Ordering::is_ge),
            Operator::Contains => found.contains(&self.expected),
            Operator::NotContains => !found.contains(&self.expected),
            Operator::Matches => self.pattern.as_ref().is_some_and(|it| it.is_match(found)),
            Operator::NotMatches => self.pattern.as_ref().is_some_and(|it| !it.is_match(found)),
            Operator::Exists => true,
            Operator::Absent => false,
        }
    }

    pub fn holds_for_json(&self, found: &Value) -> bool {
        let is_listed = |items: &[Value]| items.iter().any(|item| self.equals(item) == Some(true));
        match (self.operator, found) {
            (Operator::Exists, _) => true,
            (_, Value::String(text)) => self.holds_for_text(text),
            (Operator::Equal, _) => self.equals(found) == Some(true),
            (Operator::NotEqual, _) => self.equals(found) == Some(false),
            (Operator::Contains, Value::Array(items)) => is_listed(items),
            (Operator::NotContains, Value::Array(items)) => !is_listed(items),
            (operator, Value::Number(number)) if operator.orders() => {
                self.holds_for_text(&number.to_string())
            }
            (Operator::Matches | Operator::NotMatches, Value::Number(_) | Value::Bool(_)) => {
                self.holds_for_text(&found.to_string())
            }
            (operator, _) => operator == Operator::NotMatches,
        }
    }

    /// None when the two are not of a kind. Anything may be compared with `null`.
    fn equals(&self, found: &Value) -> Option<bool> {
        if let Value::String(text) = found {
            return Some(*text == self.expected);
        }
        match (found, serde_json::from_str(&self.expected).ok()?) {
            (Value::Number(found), Value::Number(_)) => {
                compare_numbers(&found.to_string(), &self.expected).map(Ordering::is_eq)
            }
            (_, Value::Null) => Some(found.is_null()),
            (_, expected) => (std::mem::discriminant(found) == std::mem::discriminant(&expected))
                .then(|| *found == expected),
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whole numbers are compared exactly, since ids outgrow a float.
fn compare_numbers(a: &str, b: &str) -> Option<Ordering> {
    match (a.trim().parse::<i128>(), b.trim().parse::<i128>()) {
        (Ok(a), Ok(b)) => Some(a.cmp(&b)),
        _ => number(a)?.partial_cmp(&number(b)?),
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.operator, &self.expected) {
            (operator, _) if operator.is_about_presence() => operator.fmt(f),
            (operator, expected) if number(expected).is_some() => {
                write!(f, "{operator} {expected}")
            }
            (operator, expected) => write!(f, "{operator} \"{expected}\""),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn holds(found: &Value, operator: &str, expected: &str) -> bool {
        Comparison::new(operator.parse().unwrap(), Some(expected)).unwrap().holds_for_json(found)
    }

    #[test]
    fn values_compare_by_their_type_and_the_wrong_type_never_passes() {
        for (found, operator, expected, verdict) in [
            (json!("ok"), "==", "ok", true),
            (json!(1.0), "==", "1", true),
            (json!("1.10"), "==", "1.1", false),
            (json!(9_007_199_254_740_993_u64), "==", "9007199254740992", false),
            (json!(true), "==", "true", true),
            (json!(false), "!=", "true", true),
            (json!([]), "==", "[]", true),
            (json!("9"), "<", "10", true),
            (json!(["a", 2]), "contains", "2", true),
            (json!(["ab"]), "contains", "a", false),
            (json!({}), "!=", "null", true),
            (json!(null), "==", "null", true),
            (json!(null), "!=", "down", false),
            (json!(null), "!=", "0", false),
            (json!({}), "!=", "down", false),
            (json!(null), "<", "5", false),
            (json!("NaN"), "<", "5", false),
            (json!(""), "<", "5", false),
            (json!(7), "not_contains", "x", false),
            (json!(204), "matches", "^2", true),
            (json!(true), "not_matches", "^true$", false),
            (json!(["a"]), "matches", "a", false),
            (json!(["a"]), "not_matches", "a", true),
        ] {
            assert_eq!(holds(&found, operator, expected), verdict, "{found} {operator} {expected}");
        }
    }

    proptest! {
        #[test]
        fn a_number_is_less_equal_or_greater_and_only_one(found: i64, expected: i64) {
            let verdicts = ["<", "==", ">"].map(|it| holds(&json!(found), it, &expected.to_string()));
            prop_assert_eq!(verdicts, [found < expected, found == expected, found > expected]);
        }
    }
}
