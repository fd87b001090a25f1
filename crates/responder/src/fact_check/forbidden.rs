//! What allowed words can still be made to say, and no facts support: a forecast, a guessed
//! cause, or that a person has acted.

use super::claims::{Claim, Claims, Mood, Tokens};
use super::clauses::is_subject;
use super::figures::Figure;
use super::lexicon::Meaning::*;
use super::lexicon::{Meaning, Term};
use super::reading::Token;

pub fn forbidden<'t, 'a>(words: &Tokens<'t, 'a>, mood: Mood, states: &Claims) -> Claims<'t, 'a> {
    let found = [
        (forecast(words, mood), "it foretells a recovery or a time"),
        (guess(words, mood, states), "the facts give no such cause"),
        (deed(words), "it says that someone has acted"),
    ];
    found.into_iter().filter_map(|(word, reason)| Some((Claim::Never(reason), word?))).collect()
}

/// The future may hold what customers will meet, and further updates at no set time.
fn forecast<'t>(words: &Tokens<'t, '_>, mood: Mood) -> Option<&'t str> {
    let timed = words.0.iter().any(|token| match token.term {
        Term::Figure(Figure::Span(amount)) => amount.unit > 1e3,
        term => matches!(term, Term::Figure(Figure::Clock(..)) | Term::Word(Improving)),
    });
    let promises_news = mood != Mood::Good && (words.has(Say) || words.has(Update));
    let describes = mood == Mood::Bad || words.compares() || words.0.iter().any(is_number);
    words.find(Will).filter(|_| timed || !(promises_news || describes))
}

fn is_number(token: &Token) -> bool {
    matches!(token.term, Term::Figure(Figure::Number(_)))
}

/// The only cause that is known is the symptom itself. It is never another service or the reader.
fn guess<'t>(words: &Tokens<'t, '_>, mood: Mood, states: &Claims) -> Option<&'t str> {
    let observed = states.iter().any(|(it, _)| matches!(it, Claim::Symptom(_) | Claim::Unknown));
    let blames = after(words, Because).any(|it| is_subject(it) || it.text.starts_with("you"));
    let product_update = mood != Mood::Neither && !words.has(We) && !words.0.first()?.is(Update);
    words
        .find(Because)
        .filter(|_| blames || !observed)
        .or(words.find(Update).filter(|_| product_update))
}

fn deed<'t>(words: &Tokens<'t, '_>) -> Option<&'t str> {
    let auxiliary = |it: &&Token| {
        matches!(it.term, Term::Word(Plain | Will | Not | Cannot | Again | Past | Still))
    };
    let verb = after(words, We).find(|token| !auxiliary(token));
    words.find(We).filter(|_| !verb.is_some_and(|it| it.is(Say) || it.is(Update) || it.is(Know)))
}

fn after<'t, 'a>(
    words: &Tokens<'t, 'a>,
    meaning: Meaning,
) -> impl Iterator<Item = &'t Token<'a>> + use<'t, 'a> {
    words.0.iter().skip_while(move |token| !token.is(meaning)).skip(1)
}
