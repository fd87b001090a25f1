//! The words that the fact check knows, loaded from `lexicon.yaml`, and what each stands for.

use std::collections::HashMap;
use std::sync::LazyLock;

use belfry_domain::Cause;
use belfry_domain::incident::Language;
use belfry_domain::word::Word;
use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::Component;
use super::figures::Figure;
use crate::facts::{Continent, Place};
use crate::writer::Catalogue;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Term<'a> {
    Word(Meaning),
    /// Something is wrong, in one of these ways.
    Symptom(&'a [Cause]),
    /// If something is wrong, it is in one of these ways.
    Topic(&'a [Cause]),
    Area(Area<'a>),
    Name(Component<'a>),
    Figure(Figure),
    FullStop,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Area<'a> {
    Place(Place),
    Continent(Continent),
    /// The public label of a location of the operator's own.
    Label(&'a str),
}

impl Area<'_> {
    pub fn holds(self, place: Place) -> bool {
        self == Self::Place(place) || self == Self::Continent(place.continent())
    }
}

/// The lexicon lists the words for each, and says what the less obvious ones are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub enum Meaning {
    Plain, Refused,
    And, Comma, But, Hence, Because,
    Not, Cannot, If, Will, Past, Still, Again, AsOf, We, Say, Update, Know,
    Trouble, Failure, Degraded, Function, Succeeds, Normal, Yardstick, Well, Recovered,
    Resolved, Improving, Worse, Returned, Unknown,
    Everywhere, Somewhere, Several, SomeUsers, Total, Elsewhere, Outside, Only, Throughout, Every,
    Milliseconds, Seconds, Minutes, Hours, Days, Times, Services, OtherServices, Regions, Utc,
    Today, Yesterday, Over, Under,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    meanings: HashMap<Meaning, String>,
    numbers: HashMap<String, f64>,
    spellings: HashMap<String, String>,
    symptoms: Vec<SymptomWords>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SymptomWords {
    causes: Vec<Cause>,
    #[serde(default)]
    trouble: String,
    #[serde(default)]
    topic: String,
}

static SOURCE: LazyLock<Source> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("lexicon.yaml")).expect("the lexicon is well formed")
});

/// From a phrase's lower-case [`key`] to the terms that it stands for.
pub static LEXICON: LazyLock<HashMap<String, Vec<Term<'static>>>> = LazyLock::new(|| {
    let mut lexicon: HashMap<_, _> = entries().map(|(key, term)| (key, vec![term])).collect();
    for (phrase, spelling) in &SOURCE.spellings {
        let terms = super::reading::terms_in(spelling, &lexicon);
        lexicon.insert(key(phrase), terms);
    }
    lexicon
});

fn entries() -> impl Iterator<Item = (String, Term<'static>)> {
    let listed = SOURCE.meanings.iter().map(|(&meaning, list)| (list, Term::Word(meaning)));
    let symptoms = SOURCE.symptoms.iter().flat_map(|it| {
        [(&it.trouble, Term::Symptom(&it.causes)), (&it.topic, Term::Topic(&it.causes))]
    });
    let phrases = (listed.chain(symptoms))
        .flat_map(|(list, term)| list.split(", ").flat_map(expand).map(move |it| (it, term)));

    let english = Catalogue::of(Language::English);
    let places = Place::ALL.iter().map(|&it| (english.name(it), Area::Place(it)));
    let continents = Continent::ALL.iter().map(|&it| (english.name(it), Area::Continent(it)));
    let areas = places.chain(continents).map(|(name, area)| (name, Term::Area(area)));
    let numbers =
        SOURCE.numbers.iter().map(|(it, &n)| (it.clone(), Term::Figure(Figure::Number(n))));
    let marks = [
        (",", Term::Word(Meaning::Comma)),
        (" - ", Term::Word(Meaning::But)),
        (".", Term::FullStop),
        ("!", Term::FullStop),
    ];
    (phrases.chain(areas).chain(numbers).chain(marks.map(|(mark, term)| (mark.to_owned(), term))))
        .map(|(phrase, term)| (key(&phrase).to_lowercase(), term))
        .filter(|(key, _)| !key.is_empty())
}

/// The phrases that one entry stands for.
fn expand(entry: &str) -> Vec<String> {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([^|(]+)(?:\(([^)]+)\))?").expect("the pattern is valid"));
    let forms_of = |word: &str| -> Vec<String> {
        if word.len() == 1 {
            return vec![word.to_owned()];
        }
        let forms = FORM.captures_iter(word).flat_map(|form| {
            let endings = form.get(2).into_iter().flat_map(|it| it.as_str().split('|'));
            endings.chain([""]).map(move |ending| format!("{}{ending}", &form[1]))
        });
        forms.collect()
    };
    let words = entry.split_whitespace().map(forms_of);
    words.multi_cartesian_product().map(|words| words.join(" ")).collect()
}

/// Dates, times, numbers, words and signs. A host, an address or a path stays in one piece, so
/// that it is unknown as a whole. A hyphen only joins words, and is dropped.
pub fn pieces(text: &str) -> Vec<String> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let figures = r"\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?|\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?";
        let words = r"'(?:s|t|re|ve|ll)\b|\p{L}[\p{L}\p{N}]*(?:[._/@][\p{L}\p{N}]+)*";
        Regex::new(&format!(r"{figures}|{words}|\s-\s|[^\s-]")).expect("the pattern is valid")
    });
    let text = text.replace(['’', '‘'], "'").replace('‑', "-");
    PIECE.find_iter(&text).map(|piece| piece.as_str().trim().to_owned()).collect()
}

pub fn key(phrase: &str) -> String {
    pieces(phrase).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_stands_for_each_of_its_forms() {
        assert_eq!(expand("time(s|d)|run out"), ["times out", "timed out", "time out", "run out"]);
    }

    #[test]
    fn no_phrase_has_two_meanings() {
        let meanings = entries().into_group_map();
        let twice = meanings.iter().filter(|(_, terms)| !terms.iter().all_equal());
        assert_eq!(twice.collect::<Vec<_>>(), []);
    }
}
