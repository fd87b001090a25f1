//! What one clause claims. Its state words decide what its places mean: "Europe" is where
//! something fails in one clause, and where it works in the next.

use belfry_domain::{Cause, Time};

use super::figures::{Amount, Figure};
use super::forbidden::forbidden;
use super::lexicon::{Area, Meaning, Term};
use super::reading::Token;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Claim<'a> {
    Troubled,
    WasTroubled,
    Down,
    Degraded,
    Symptom(&'a [Cause]),
    Worse,
    Returned,
    /// Requests get their answer, however slowly.
    Succeeds,
    Well,
    Resolved,
    Improving,
    Unknown,
    FailsIn(Area<'a>),
    FailsThroughout(Area<'a>),
    FailsEverywhere,
    FailsSomewhere,
    FailsInSeveral,
    FailsForSome,
    FailsInRegions(usize),
    WorksIn(Area<'a>),
    WorksElsewhere,
    /// Something about "all", which a sample cannot show.
    Complete,
    Status(f64),
    StartedAt(i64),
    StartedOn(Time),
    StartedDaysAgo(u32),
    /// The start, or the present.
    AsOf(i64),
    /// And whether it stands beside something to compare with, so that it may be the typical one.
    Span(Amount, bool),
    Ratio(Amount),
    /// No facts could support it, for this reason.
    Never(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mood {
    Bad,
    Good,
    Neither,
}

pub struct Statement<'t, 'a> {
    pub mood: Mood,
    /// Each with the words that made it.
    pub claims: Vec<(Claim<'a>, &'t str)>,
}

/// The tokens of one clause.
pub struct Tokens<'t, 'a>(pub &'t [Token<'a>]);

/// `before` is the mood of the sentence's previous clause, which "but not in Asia" reverses.
pub fn statement<'t, 'a>(tokens: &'t [Token<'a>], before: Mood) -> Statement<'t, 'a> {
    let words = Tokens(tokens);
    let mut claims = words.states(before);
    let says = |wanted: fn(&Claim) -> bool| claims.iter().any(|(claim, _)| wanted(claim));
    let slowly = says(|it| matches!(it, Claim::Symptom(_) | Claim::Degraded));
    let mood = if says(|it| matches!(it, Claim::Well | Claim::Resolved))
        || (says(|it| *it == Claim::Succeeds) && !slowly)
    {
        Mood::Good
    } else if says(|it| !matches!(it, Claim::Improving | Claim::Unknown | Claim::Never(_))) {
        Mood::Bad
    } else {
        Mood::Neither
    };
    let scope = words.scope(mood);
    if mood == Mood::Good && scope.iter().any(|(it, _)| is_local(it)) {
        claims.retain(|(claim, _)| !matches!(claim, Claim::Succeeds | Claim::Well));
    }
    let forbidden = forbidden(&words, mood, &claims);
    claims.extend(scope.into_iter().chain(words.figures()).chain(forbidden));
    Statement { mood, claims }
}

fn is_local(claim: &Claim) -> bool {
    matches!(claim, Claim::WorksIn(_) | Claim::WorksElsewhere | Claim::FailsSomewhere)
}

pub type Claims<'t, 'a> = Vec<(Claim<'a>, &'t str)>;

impl<'t, 'a> Tokens<'t, 'a> {
    pub fn find(&self, meaning: Meaning) -> Option<&'t str> {
        self.0.iter().find(|token| token.is(meaning)).map(|token| &*token.text)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.find(meaning).is_some()
    }

    /// Whether "normal" is a yardstick here, as in "slower than the normal 200 ms".
    pub fn compares(&self) -> bool {
        self.0.iter().any(|token| match token.term {
            Term::Figure(Figure::Span(amount)) => amount.unit <= 1e3,
            term => {
                matches!(term, Term::Figure(Figure::Ratio(_)) | Term::Symptom([Cause::Slow, ..]))
            }
        })
    }

    fn scope(&self, mood: Mood) -> Claims<'t, 'a> {
        use Meaning::*;
        let good = mood == Mood::Good;
        let placed =
            self.has(Somewhere) || self.0.iter().any(|it| matches!(it.term, Term::Area(_)));
        let claims = self.0.iter().flat_map(|token| {
            let claims = match token.term {
                Term::Area(area) if good && !self.has(Outside) => vec![Claim::WorksIn(area)],
                Term::Area(area) if self.has(Throughout) => vec![Claim::FailsThroughout(area)],
                Term::Area(area) => vec![Claim::FailsIn(area)],
                Term::Word(Elsewhere | Outside) if good => vec![Claim::WorksElsewhere],
                Term::Word(Elsewhere | Outside) => vec![Claim::Never("it does not say where")],
                Term::Word(Only) if !placed => {
                    vec![Claim::Never("the facts do not say what else is spared")]
                }
                Term::Word(Only) if !good => vec![Claim::WorksElsewhere],
                Term::Word(Everywhere | Total) if good => vec![Claim::Complete],
                Term::Word(Every) => vec![Claim::Complete],
                Term::Word(Everywhere) => vec![Claim::FailsEverywhere],
                Term::Word(Total) => vec![Claim::FailsEverywhere, Claim::Down],
                Term::Word(Somewhere) if mood != Mood::Neither => vec![Claim::FailsSomewhere],
                Term::Word(SomeUsers) if mood == Mood::Bad => vec![Claim::FailsForSome],
                Term::Word(Several) => vec![Claim::FailsInSeveral],
                _ => vec![],
            };
            claims.into_iter().map(|claim| (claim, &*token.text))
        });
        claims.collect()
    }

    fn figures(&self) -> Claims<'t, 'a> {
        use Meaning::*;
        let spans = self.0.iter().filter(|it| matches!(it.term, Term::Figure(Figure::Span(_))));
        let compared = spans.count() > 1 || self.has(Normal) || self.has(Yardstick);
        let claims = self.0.iter().filter_map(|token| {
            let claim = match token.term {
                Term::Figure(Figure::Number(number)) => Claim::Status(number),
                Term::Figure(Figure::Clock(_, false)) => {
                    Claim::Never("a time needs “UTC” after it")
                }
                Term::Figure(Figure::Clock(minutes, _)) if self.has(AsOf) => Claim::AsOf(minutes),
                Term::Figure(Figure::Clock(minutes, _)) => Claim::StartedAt(minutes),
                Term::Figure(Figure::Date(day)) => Claim::StartedOn(day),
                Term::Figure(Figure::Span(amount)) => Claim::Span(amount, compared),
                Term::Figure(Figure::Ratio(amount)) => Claim::Ratio(amount),
                Term::Figure(Figure::Regions(count)) => Claim::FailsInRegions(count),
                Term::Word(Today) => Claim::StartedDaysAgo(0),
                Term::Word(Yesterday) => Claim::StartedDaysAgo(1),
                Term::Word(Milliseconds | Seconds | Minutes | Hours | Days) => {
                    Claim::Never("it is a length of time without a figure")
                }
                _ => return None,
            };
            Some((claim, &*token.text))
        });
        claims.collect()
    }
}
