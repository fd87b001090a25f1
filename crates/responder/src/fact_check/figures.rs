//! Numbers, and what the words around each make of it.

use super::lexicon::{Meaning, Term};
use super::reading::Token;

/// How far rounding may move a figure.
const TOLERANCE: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Figure {
    /// With no unit, a number can only be an HTTP status.
    Number(f64),
    /// Minutes into the day, and whether they are said to be UTC.
    Clock(i64, bool),
    Date(belfry_domain::Time),
    /// In milliseconds: a latency or a duration.
    Span(Amount),
    Ratio(Amount),
    Services(usize),
    /// Besides those that are named. "Several services" gives no number.
    OtherServices(Option<usize>),
    Regions(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    pub value: f64,
    /// The smallest unit that it was given in.
    pub unit: f64,
    /// `Over`, `Under`, or else `Normal` or `Yardstick` for what is said to be typical.
    pub qualifier: Option<Meaning>,
}

impl Amount {
    /// Whether this is a fair way to state `truth`. `slack` is allowed whatever their size.
    pub fn states(self, truth: f64, slack: f64) -> bool {
        match self.qualifier {
            Some(Meaning::Over) => (self.value..=self.value * 2.0).contains(&truth),
            Some(Meaning::Under) => (self.value / 2.0..=self.value).contains(&truth),
            _ => (self.value - truth).abs() <= slack.max(truth * TOLERANCE),
        }
    }
}

impl Figure {
    pub fn parse(piece: &str) -> Option<Self> {
        if !piece.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if piece.contains('-') {
            return format!("{piece}T00:00:00Z").parse().ok().map(Self::Date);
        }
        match piece.split(':').collect::<Vec<_>>()[..] {
            [hour, minute, ..] => Some(Self::Clock(
                hour.parse::<i64>().ok()? * 60 + minute.parse::<i64>().ok()?,
                false,
            )),
            _ => piece.replace(',', "").parse().ok().map(Self::Number),
        }
    }
}

/// Joins each number to its unit, and "1 hour and 5 minutes" into one span.
pub fn with_units(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    for token in tokens {
        let before = joined.split_last();
        match before.and_then(|(last, earlier)| with_unit(last, &token, earlier)) {
            Some(figure) => {
                let number = joined.pop().map(|it| it.text).unwrap_or_default();
                let text =
                    if number == token.text { number } else { format!("{number} {}", token.text) };
                joined.push(Token { term: Term::Figure(figure), text });
                add_to_larger_span(&mut joined);
            }
            None if token.is(Meaning::OtherServices) => {
                joined.push(Token { term: Term::Figure(Figure::OtherServices(None)), ..token });
            }
            None => joined.push(token),
        }
    }
    joined
}

fn with_unit(number: &Token, unit: &Token, earlier: &[Token]) -> Option<Figure> {
    use Meaning::*;
    let value = match number.term {
        Term::Figure(Figure::Clock(minutes, _)) if unit.is(Utc) => {
            return Some(Figure::Clock(minutes, true));
        }
        Term::Figure(Figure::Number(value)) => value,
        _ => return None,
    };
    let nearby = earlier.iter().rev().take(3).find(|token| !token.is(Plain));
    let qualifier =
        [Over, Under, Normal, Yardstick].into_iter().find(|&it| nearby.is_some_and(|t| t.is(it)));
    let amount = |unit: f64| Amount { value: value * unit, unit, qualifier };
    let count = (value.fract() == 0.0).then_some(value as usize);
    let Term::Word(meaning) = unit.term else { return None };
    match meaning {
        Milliseconds => Some(Figure::Span(amount(1.0))),
        Seconds => Some(Figure::Span(amount(1e3))),
        Minutes => Some(Figure::Span(amount(60e3))),
        Hours => Some(Figure::Span(amount(3600e3))),
        Days => Some(Figure::Span(amount(86_400e3))),
        Times => Some(Figure::Ratio(amount(1.0))),
        Services => count.map(Figure::Services),
        Plain if unit.text == "service" && value == 1.0 => Some(Figure::Services(1)),
        OtherServices => count.map(|count| Figure::OtherServices(Some(count))),
        Regions => count.map(Figure::Regions),
        _ => None,
    }
}

fn add_to_larger_span(tokens: &mut Vec<Token>) {
    let Some((last, earlier)) = tokens.split_last() else { return };
    let Some(at) = earlier.iter().rposition(|token| !token.is(Meaning::And)) else { return };
    if let (Term::Figure(Figure::Span(large)), Term::Figure(Figure::Span(small))) =
        (earlier[at].term, last.term)
        && large.unit > small.unit.max(1e3)
    {
        let sum = Amount { value: large.value + small.value, unit: small.unit, ..large };
        let text = format!("{} {}", earlier[at].text, last.text);
        tokens.splice(at.., [Token { term: Term::Figure(Figure::Span(sum)), text }]);
    }
}
