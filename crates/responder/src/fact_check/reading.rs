//! Turns text into terms, always taking the longest name or phrase that fits.

use std::collections::HashMap;

use super::figures::{self, Figure};
use super::lexicon::{Area, LEXICON, Meaning, Term, key, pieces};
use super::{Component, OtherNames};
use crate::facts::PublicFacts;

/// In pieces. No phrase of the lexicon is longer.
const LONGEST_PHRASE: usize = 6;
/// A longer name is not looked for, which bounds the work for each word.
const LONGEST_NAME: usize = 64;

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub term: Term<'a>,
    /// As it was written, to quote in an objection.
    pub text: String,
}

impl Token<'_> {
    pub fn is(&self, meaning: Meaning) -> bool {
        self.term == Term::Word(meaning)
    }
}

pub struct Reader<'a> {
    /// Names in their own spelling, which outrank the lexicon.
    exact: HashMap<String, Term<'a>>,
    /// Names in lower case, which do not: "search" may be a component, but "requests" is a word.
    loose: HashMap<String, Term<'a>>,
    longest: usize,
}

impl<'a> Reader<'a> {
    pub fn new(facts: &'a PublicFacts, names: OtherNames) -> Self {
        let spelled = |names: &[String], meaning| -> Vec<_> {
            names.iter().map(|name| (key(name), Term::Word(meaning))).collect()
        };
        let labels = facts.failing.iter().flat_map(|trouble| &trouble.scope.labels);
        let labels = labels.map(|label| (key(label), Term::Area(Area::Label(label))));
        let components = Component::all(facts).map(|it| (key(it.name()), Term::Name(it)));
        let public: Vec<_> = labels.chain(components).collect();
        // Later entries win: a name that is both private and public is public.
        let others =
            [spelled(names.private, Meaning::Refused), spelled(names.allowed, Meaning::Plain)];
        let all = others.iter().flatten().chain(&public);
        let loose: HashMap<_, _> = all.map(|(key, term)| (key.to_lowercase(), *term)).collect();
        let longest = loose
            .keys()
            .map(|key| key.split(' ').count())
            .max()
            .unwrap_or(0)
            .clamp(LONGEST_PHRASE, LONGEST_NAME);
        Self { exact: public.into_iter().collect(), loose, longest }
    }

    /// The tokens of `text`, or else the words in it that are not allowed.
    pub fn read(&self, text: &str) -> Result<Vec<Token<'a>>, Vec<String>> {
        let tokens = tokens(text, self.longest, |phrase| {
            let lower = phrase.to_lowercase();
            let named = |term: Option<&Term<'a>>| term.map(|&term| vec![term]);
            named(self.exact.get(phrase))
                .or_else(|| LEXICON.get(&lower).cloned())
                .or_else(|| named(self.loose.get(&lower)))
                .or_else(|| named(other_number(&lower).find_map(|form| self.loose.get(&form))))
        });
        let refused = tokens.iter().filter(|token| token.is(Meaning::Refused));
        match refused.map(|token| token.text.clone()).collect::<Vec<_>>() {
            refused if refused.is_empty() => Ok(figures::with_units(tokens)),
            refused => Err(refused),
        }
    }
}

/// "Searches" is about Search, and "an upload" about Uploads.
fn other_number(word: &str) -> impl Iterator<Item = String> {
    let singular = ["s", "es"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    singular.map(str::to_owned).chain([format!("{word}s")])
}

/// The terms of one of the lexicon's own spellings.
pub fn terms_in(text: &str, known: &HashMap<String, Vec<Term<'static>>>) -> Vec<Term<'static>> {
    let tokens = tokens(text, LONGEST_PHRASE, |phrase| known.get(phrase).cloned());
    tokens.into_iter().map(|token| token.term).collect()
}

fn tokens<'a>(
    text: &str,
    longest: usize,
    look_up: impl Fn(&str) -> Option<Vec<Term<'a>>>,
) -> Vec<Token<'a>> {
    let pieces = pieces(text);
    let mut rest = pieces.as_slice();
    let mut tokens = Vec::new();
    while let Some(first) = rest.first() {
        let mut lengths = (1..=longest.min(rest.len())).rev();
        let known = lengths.find_map(|length| Some((length, look_up(&rest[..length].join(" "))?)));
        let (length, terms) = known.unwrap_or_else(|| {
            (1, vec![Figure::parse(first).map_or(Term::Word(Meaning::Refused), Term::Figure)])
        });
        let text = rest[..length].join(" ");
        tokens.extend(terms.into_iter().map(|term| Token { term, text: text.clone() }));
        rest = &rest[length..];
    }
    tokens
}
