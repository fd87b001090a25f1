//! What is wrong with an input, field by field.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::{Deserialize, Deserializer};

use crate::text::shorten;

/// A parent may be a key that the input made up, and is repeated in every problem under it.
const LONGEST_PARENT: usize = 200;

/// Reads typed input, naming the field at fault.
pub fn parse<'de, T: Deserialize<'de>>(input: impl Deserializer<'de>) -> Result<T, Problems> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        let path = error.path().to_string();
        let path = if path == "." { "" } else { &path };
        let reason = error.inner().to_string();
        match reason.strip_prefix("missing field `").and_then(|rest| rest.split_once('`')) {
            Some((field, _)) => Problems::one(join(path, field), "is required"),
            None => Problems::one(path, plainly(&reason)),
        }
    })
}

/// Serde's wording without Rust's type names, and without the value, which may be a secret.
fn plainly(reason: &str) -> String {
    if reason.starts_with("unknown field") {
        let known = reason.split_once("`, ").map_or("", |(_, known)| known);
        return format!("is not a known field; {known}");
    }
    let Some((_, expected)) =
        reason.rsplit_once(", expected ").filter(|_| reason.starts_with("invalid "))
    else {
        return reason.to_owned();
    };
    let expected = match expected.split(" at line ").next().unwrap_or(expected) {
        "u8" | "u16" | "u32" | "u64" | "usize" => {
            "a whole number that is not negative or too large"
        }
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" => "text (put it in quotes)",
        "a sequence" => "a list",
        other if other == "a map" || other.starts_with("struct ") => "an object",
        other => other,
    };
    format!("must be {expected}")
}

fn join(parent: &str, field: &str) -> String {
    let dot =
        if parent.is_empty() || field.is_empty() || field.starts_with('[') { "" } else { "." };
    format!("{parent}{dot}{field}")
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// A path such as `monitors[2].target`; empty for the input as a whole.
    pub field: String,
    /// Reads on from the field's name: "is required".
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().format("; "))]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// Later ones are dropped, so that a long list of mistakes does not make a longer reply.
    pub const MOST: usize = 200;

    pub fn one(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self(vec![Problem { field: field.into(), reason: reason.into() }])
    }

    pub fn add(&mut self, field: impl Into<String>, reason: impl Into<String>) {
        self.extend(Self::one(field, reason));
    }

    pub fn extend(&mut self, more: Self) {
        let room = Self::MOST.saturating_sub(self.0.len());
        self.0.extend(more.0.into_iter().take(room));
    }

    /// The value of `result`, or else its problems are added to these.
    pub fn keep<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|more| self.extend(more)).ok()
    }

    /// The same problems, seen from the input that holds theirs at `parent`.
    pub fn under(mut self, parent: &str) -> Self {
        for problem in &mut self.0 {
            problem.field = join(&shorten(parent, LONGEST_PARENT), &problem.field);
        }
        self
    }

    pub fn range<T: PartialOrd + fmt::Display>(
        &mut self,
        field: &str,
        value: T,
        allowed: RangeInclusive<T>,
    ) {
        if !allowed.contains(&value) {
            self.add(field, format!("must be from {} to {}", allowed.start(), allowed.end()));
        }
    }

    /// Bounds a text's length in characters. A NUL is refused because PostgreSQL cannot store it.
    pub fn text(&mut self, field: &str, text: &str, allowed: RangeInclusive<usize>) {
        if text.trim().chars().count() < *allowed.start() {
            match allowed.start() {
                1 => self.add(field, "must not be empty"),
                least => self.add(field, format!("must be at least {least} characters")),
            }
        } else if text.chars().count() > *allowed.end() {
            self.add(field, format!("must be at most {} characters", allowed.end()));
        } else if text.contains('\0') {
            self.add(field, "must not hold a NUL character");
        }
    }

    /// [`Self::text`] for an input with only this to check.
    pub fn of_text(field: &str, text: &str, allowed: RangeInclusive<usize>) -> Result<(), Self> {
        let mut problems = Self::default();
        problems.text(field, text, allowed);
        problems.into_result()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_result(self) -> Result<(), Self> {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => f.write_str(&self.reason),
            field => write!(f, "{field}: {}", self.reason),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Item {
        count: u32,
    }

    #[test]
    fn each_mistake_names_its_field_and_never_repeats_the_value() {
        for (input, expected) in [
            (json!([{}]), "[0].count: is required"),
            (json!([{ "cont": 1 }]), "[0].cont: is not a known field; expected `count`"),
            (json!("hunter2"), "must be a list"),
            (
                json!([{ "count": 1 }, { "count": "hunter2" }]),
                "[1].count: must be a whole number that is not negative or too large",
            ),
        ] {
            assert_eq!(parse::<Vec<Item>>(input).unwrap_err().to_string(), expected);
        }
    }
}
