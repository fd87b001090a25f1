//! Finding the line that a problem's field stands on. The text is read again for this, so a
//! document without mistakes does not pay for it.

use std::fmt;

use belfry_domain::{Problems, document};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

const MOST_SHOWN: usize = 20;

/// The first problems, each with its line. A field that is missing gets the line of what lacks it.
pub fn with_lines(mut problems: Problems, text: &str) -> Problems {
    let at_least = if problems.0.len() >= Problems::MOST { "at least " } else { "" };
    let more = problems.0.split_off(problems.0.len().min(MOST_SHOWN)).len();
    // A problem with the whole document may be that it is too large to read.
    if problems.0.iter().any(|problem| !problem.field.is_empty())
        && let Ok(outline) = document::read::<Outline>(text)
    {
        for problem in &mut problems.0 {
            if let Some(line) = outline.line_of(&problem.field) {
                problem.reason += &format!(" (line {line})");
            }
        }
    }
    if more > 0 {
        problems.add("", format!("and {at_least}{more} more"));
    }
    problems
}

/// Each key or index of a node, with its line and what is under it.
#[derive(Default)]
struct Outline(Vec<(String, u64, Outline)>);

impl Outline {
    fn line_of(&self, path: &str) -> Option<u64> {
        let (mut node, mut line) = (self, None);
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let Some((_, found, under)) = node.0.iter().find(|(key, ..)| key == step) else {
                break;
            };
            (node, line) = (under, Some(*found));
        }
        line
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

macro_rules! leaves {
    ($($visit:ident($($type:ty)?)),+) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )+};
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves!(visit_unit(), visit_none(), visit_bool(bool), visit_str(&str));
    leaves!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.0.push((self.0.len().to_string(), item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, under)) = entries.next_entry::<Spanned<String>, Self>()? {
            self.0.push((key.value, key.referenced.line(), under));
        }
        Ok(self)
    }
}
