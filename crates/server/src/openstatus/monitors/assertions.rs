//! Assertions, both ways. One that Belfry could only check more weakly is refused.

use belfry_ops::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Each list of an HTTP monitor, and the source that its assertions have in Belfry.
pub const LISTS: [(&str, &str); 3] = [
    ("statusCodeAssertions", "status"),
    ("bodyAssertions", "body"),
    ("headerAssertions", "header"),
];

const OPERATORS: [(&str, &str); 8] = [
    ("equal", "=="),
    ("not_equal", "!="),
    ("greater_than", ">"),
    ("greater_than_or_equal", ">="),
    ("less_than", "<"),
    ("less_than_or_equal", "<="),
    ("contains", "contains"),
    ("not_contains", "not_contains"),
];

#[derive(Serialize, Deserialize)]
pub struct Assertion {
    comparator: String,
    /// A number for a status code, and otherwise text.
    #[serde(default)]
    target: Value,
    key: Option<String>,
}

impl Assertion {
    /// None unless Belfry's assertion looks at `source`, in a way that OpenStatus has a word for.
    pub fn of(own: &Value, source: &str) -> Option<Self> {
        let (comparator, _) =
            OPERATORS.iter().find(|(_, operator)| own["operator"] == *operator)?;
        let expected = own["expected"].as_str().filter(|_| own["source"] == source)?;
        let target = match source {
            "status" if comparator.ends_with("contains") => return None,
            "status" => expected.parse::<i64>().ok()?.into(),
            _ => expected.into(),
        };
        let key = own["property"].as_str().map(str::to_owned);
        Some(Self { comparator: (*comparator).to_owned(), target, key })
    }

    pub fn own(&self, source: &str) -> Value {
        let (comparator, target) = match self.comparator.as_str() {
            "empty" => ("equal", &Value::Null),
            "not_empty" => ("not_equal", &Value::Null),
            other => (other, &self.target),
        };
        let operator = OPERATORS.iter().find(|it| it.0 == comparator).map(|it| it.1);
        let expected = if target.is_null() { json!("") } else { target.clone() };
        json!({ "source": source, "property": self.key, "operator": operator, "expected": expected })
    }
}

#[derive(Serialize, Deserialize)]
pub struct RecordAssertion {
    record: String,
    comparator: String,
    target: String,
}

impl RecordAssertion {
    /// Belfry finds any part of a TXT record, and only whole words of the others.
    pub fn of(record: &str, expected: &str) -> Self {
        let comparator = if record == "TXT" { "contains" } else { "equal" };
        Self { record: record.into(), comparator: comparator.into(), target: expected.into() }
    }

    /// The type of record to ask for, and what must be among the answers.
    pub fn own(all: &[Self]) -> Result<Option<(&str, &str)>> {
        let reason = match all {
            [] => return Ok(None),
            [it] => match (it.record.trim().eq_ignore_ascii_case("TXT"), it.comparator.as_str()) {
                (true, "contains") | (false, "equal") => return Ok(Some((&it.record, &it.target))),
                _ => "must compare a TXT record with CONTAINS, and any other with EQUAL",
            },
            _ => "must be at most one; add a monitor for each of the others",
        };
        Err(Error::invalid("recordAssertions", reason))
    }
}
