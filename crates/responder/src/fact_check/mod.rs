//! The fact check: do a model's words follow from the public facts?
//!
//! It allows rather than forbids. Each word must be a public name or be in the lexicon, where it
//! either says nothing or makes a claim; each claim must hold for the components that its clause
//! is about. It reads English only, and whatever it cannot read, it refuses.

mod claims;
mod clauses;
mod figures;
mod forbidden;
mod judge;
mod lexicon;
mod reading;
mod states;
mod truth;

use itertools::Itertools;

use self::judge::Judge;
use self::reading::Reader;
use crate::facts::{PublicFacts, Trouble};
use crate::writer::{Report, TITLE_LIMIT};

const MESSAGE_LIMIT: usize = 2000;
/// Enough to mend the words by, and short enough for a small model's context.
const MOST_OBJECTIONS: usize = 8;

/// Names that the facts do not hold, and whether public words may.
#[derive(Clone, Copy, Default)]
pub struct OtherNames<'a> {
    pub private: &'a [String],
    /// From the operator's house style.
    pub allowed: &'a [String],
}

/// Why `report` may not be published. Empty if it may.
pub fn objections(report: &Report, facts: &PublicFacts, names: OtherNames) -> Vec<String> {
    let reader = Reader::new(facts, names);
    let parts =
        [("title", &report.title, TITLE_LIMIT), ("message", &report.message, MESSAGE_LIMIT)];
    let objections = parts.into_iter().flat_map(|(part, text, limit)| {
        if text.chars().count() > limit {
            return vec![format!("The {part} is longer than {limit} characters.")];
        }
        if part == "title" && text.contains(['\n', '\r']) {
            return vec!["The title is more than one line.".to_owned()];
        }
        match reader.read(text) {
            Ok(tokens) => Judge::new(facts, &tokens).objections(part),
            Err(unknown) => vec![format!(
                "The {part} holds words or signs that the public facts do not support: {}.",
                unknown.iter().unique().take(12).map(|word| format!("“{word}”")).join(", ")
            )],
        }
    });
    objections.unique().take(MOST_OBJECTIONS).collect()
}

/// A component of the incident, by what the facts say of it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Component<'a> {
    Failing(&'a Trouble),
    Recovered(&'a str),
    Unobserved(&'a str),
}

impl<'a> Component<'a> {
    fn all(facts: &'a PublicFacts) -> impl Iterator<Item = Self> {
        (facts.failing.iter().map(Self::Failing))
            .chain(facts.recovered.iter().map(|name| Self::Recovered(name)))
            .chain(facts.unobserved.iter().map(|name| Self::Unobserved(name)))
    }

    fn name(self) -> &'a str {
        match self {
            Self::Failing(trouble) => &trouble.name,
            Self::Recovered(name) | Self::Unobserved(name) => name,
        }
    }

    fn is_failing(&self) -> bool {
        matches!(self, Self::Failing(_))
    }
}
