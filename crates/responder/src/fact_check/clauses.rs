//! Divides a sentence into clauses that each say one thing. "And" and a comma may join two
//! statements or two items of a list, so a stretch that states nothing joins a neighbour.

use super::figures::Figure;
use super::lexicon::{Meaning, Term};
use super::reading::Token;

pub struct Clause<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    /// It shares its subjects with a neighbour, as in "A and B: errors and slow responses", so
    /// each claim need hold for only one of them.
    pub shared: bool,
}

pub fn clauses<'t, 'a>(sentence: &'t [Token<'a>]) -> Vec<Clause<'t, 'a>> {
    // Each stretch begins with its joints.
    let stretches: Vec<_> =
        sentence.chunk_by(|left, right| is_joint(left) || !is_joint(right)).collect();
    let last_statement = stretches.iter().rposition(|stretch| states_something(stretch));
    let mut starts = vec![0];
    let (mut at, mut stated) = (0, false);
    for (index, stretch) in stretches.iter().enumerate() {
        let leads_on =
            Some(index) < last_statement && at > 0 && opens_clause(stretch, &sentence[at - 1]);
        if stated && (states_something(stretch) || leads_on) {
            starts.push(at);
            stated = false;
        }
        stated |= states_something(stretch);
        at += stretch.len();
    }
    starts.push(sentence.len());

    let parts: Vec<_> = starts.windows(2).map(|span| &sentence[span[0]..span[1]]).collect();
    let shares = |index: usize| {
        parts.get(index).is_some_and(|part| {
            index > 0 && part[0].is(Meaning::And) && !part.iter().any(is_subject)
        })
    };
    let clauses = parts.iter().enumerate();
    clauses.map(|(at, tokens)| Clause { tokens, shared: shares(at) || shares(at + 1) }).collect()
}

fn is_joint(token: &Token) -> bool {
    use Meaning::{And, Because, But, Comma, Hence};
    matches!(token.term, Term::Word(And | Comma | But | Hence | Because))
}

pub fn is_subject(token: &Token) -> bool {
    matches!(
        token.term,
        Term::Name(_) | Term::Figure(Figure::Services(_) | Figure::OtherServices(_))
    )
}

/// Whether a stretch that states nothing belongs to the statement after it.
fn opens_clause(stretch: &[Token], before: &Token) -> bool {
    let joints = stretch.iter().take_while(|token| is_joint(token)).count();
    joints > 1
        || stretch[0].is(Meaning::But)
        || (stretch.iter().any(is_subject) && !is_subject(before))
}

fn states_something(stretch: &[Token]) -> bool {
    use Meaning::*;
    let measures = stretch.iter().any(|it| matches!(it.term, Term::Figure(Figure::Span(_))));
    stretch.iter().any(|token| match token.term {
        Term::Word(Normal) => !measures,
        Term::Word(meaning) => matches!(
            meaning,
            Not | Cannot
                | Will
                | Update
                | Because
                | We
                | Trouble
                | Failure
                | Degraded
                | Succeeds
                | Well
                | Recovered
                | Resolved
                | Improving
                | Worse
                | Returned
                | Unknown
        ),
        term => matches!(term, Term::Symptom(_)),
    })
}
