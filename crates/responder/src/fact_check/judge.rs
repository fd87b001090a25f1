//! Works out which components each clause is about, and holds its claims to them.

use std::collections::HashSet;
use std::mem::discriminant;

use itertools::Itertools;

use super::Component;
use super::claims::{Claim, Mood, Statement, statement};
use super::clauses::{Clause, clauses};
use super::figures::Figure;
use super::lexicon::{Meaning, Term};
use super::reading::Token;
use super::truth::Truth;
use crate::facts::{PublicFacts, Step};

pub struct Judge<'t, 'a> {
    truth: Truth<'a>,
    tokens: &'t [Token<'a>],
    /// Those last named, whom "it" and "requests" are taken to mean.
    subjects: Vec<Component<'a>>,
    /// Whether they were named in this sentence.
    fresh: bool,
    /// All that have been named or counted.
    covered: HashSet<&'a str>,
    /// Whether anything was said about the state that the report is there to tell.
    told: bool,
    objections: Vec<String>,
}

impl<'t, 'a> Judge<'t, 'a> {
    pub fn new(facts: &'a PublicFacts, tokens: &'t [Token<'a>]) -> Self {
        let areas = tokens.iter().filter_map(|token| match token.term {
            Term::Area(area) => Some(area),
            _ => None,
        });
        let truth = Truth {
            facts,
            mentioned: areas.collect(),
            says_everywhere: tokens.iter().any(|token| token.is(Meaning::Everywhere)),
        };
        Self {
            truth,
            tokens,
            subjects: Vec::new(),
            fresh: false,
            covered: HashSet::new(),
            told: false,
            objections: Vec::new(),
        }
    }

    pub fn objections(mut self, part: &str) -> Vec<String> {
        for sentence in self.tokens.split(|token| token.term == Term::FullStop) {
            self.fresh = false;
            let (mut mood, mut checked) = (Mood::Neither, false);
            for clause in clauses(sentence) {
                let statement = statement(clause.tokens, mood);
                self.judge(&clause, &statement);
                mood = statement.mood;
                checked |= !statement.claims.is_empty();
            }
            // Words that say nothing alone can say much together: "They are on it."
            let courtesy = sentence.iter().any(|it| it.is(Meaning::Say) || it.is(Meaning::Update));
            if !checked && !courtesy && !sentence.is_empty() {
                let words = sentence.iter().map(|token| &token.text).join(" ");
                self.objections.push(format!("“{words}” says nothing that the public facts hold."));
            }
        }
        if !self.told {
            self.objections.push(format!("The {part} does not say what state the service is in."));
        }
        let left_out = self.truth.facts.failing.iter().find(|it| !self.covered.contains(&*it.name));
        if let Some(trouble) = left_out.filter(|_| part == "message") {
            self.objections.push(format!("The message neither names nor counts {}.", trouble.name));
        }
        self.objections
    }

    fn judge(&mut self, clause: &Clause<'t, 'a>, statement: &Statement<'t, 'a>) {
        let named = names_in(clause.tokens);
        let counts: Vec<_> =
            clause.tokens.iter().filter(|token| count_of(token).is_some()).collect();
        if let Some(hence) = clause.tokens.iter().find(|token| token.is(Meaning::Hence))
            && !self.subjects.is_empty()
            && named.iter().any(|it| !self.subjects.contains(it))
        {
            self.objections.push(format!("“{}” blames one service for another.", hence.text));
        }
        if !named.is_empty() || !counts.is_empty() {
            self.subjects = counts
                .iter()
                .fold(named.clone(), |_, count| self.counted(count, &named, statement));
            self.covered.extend(self.subjects.iter().map(|it| it.name()));
            self.fresh = true;
        }
        let subjects = self.subjects_of(clause, statement.mood);
        let each = if counts.is_empty() { &subjects } else { &named };
        let strict = !clause.shared && (self.fresh || statement.mood == Mood::Good);

        for &(claim, words) in &statement.claims {
            let alike =
                statement.claims.iter().filter(|it| discriminant(&it.0) == discriminant(&claim));
            let apportioned = is_figure(claim) && alike.count() > 1;
            let fails = |component: &&Component| !self.truth.holds(claim, **component);
            let against = match strict && !apportioned {
                true => each.iter().find(fails),
                false => subjects.first().filter(|_| subjects.iter().all(|it| fails(&it))),
            };
            let objection = match (claim, against) {
                (Claim::Never(reason), _) => format!("“{words}” is not allowed here: {reason}."),
                // What is unknown without a name may be the cause or the end, and both are.
                (Claim::Unknown, _) if !self.fresh => continue,
                (Claim::Resolved, _) if !self.fresh && self.truth.facts.step != Step::Resolved => {
                    "The incident is not resolved.".to_owned()
                }
                (_, Some(component)) => format!(
                    "What “{words}” says of {} does not follow from the public facts.",
                    component.name()
                ),
                (_, None) => continue,
            };
            self.objections.push(objection);
        }
        self.told |= self.tells_the_state(clause, statement);
    }

    /// A clause without names is about those last named, or else about all whom it can describe.
    fn subjects_of(&self, clause: &Clause, mood: Mood) -> Vec<Component<'a>> {
        let all = || Component::all(self.truth.facts);
        let local = clause.tokens.iter().any(|token| {
            matches!(token.term, Term::Area(_) | Term::Word(Meaning::Elsewhere | Meaning::Outside))
        });
        let wanted =
            |component: &Component| component.is_failing() || (mood == Mood::Good && !local);
        let sweeping = clause.tokens.iter().any(|token| token.is(Meaning::Every));
        let candidates: [Vec<_>; 3] = [
            self.subjects
                .iter()
                .copied()
                .filter(|it| self.fresh || (wanted(it) && !sweeping))
                .collect(),
            all().filter(wanted).collect(),
            all().collect(),
        ];
        candidates.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The components that "12 services" or "and 3 others" can mean: those of whom the rest of
    /// the clause is true.
    fn counted(
        &mut self,
        count: &Token,
        named: &[Component],
        statement: &Statement,
    ) -> Vec<Component<'a>> {
        let facts = self.truth.facts;
        let fits = |component: &Component| {
            statement.claims.iter().all(|&(claim, _)| self.truth.holds(claim, *component))
        };
        let fitting: Vec<_> = Component::all(facts).filter(fits).collect();
        let total = match count_of(count) {
            Some(Figure::Services(total)) => Some(total),
            Some(Figure::OtherServices(Some(others))) => Some(others.saturating_add(named.len())),
            _ => None,
        };
        let groups = facts.divisions().flatten().map(|group| group.members.len());
        let mut sizes = [fitting.len(), facts.recovered.len(), facts.unobserved.len()]
            .into_iter()
            .chain(groups);
        let right = match total {
            Some(total) => total > 0 && total <= fitting.len() && sizes.contains(&total),
            // Of other services being well, the facts know only when the incident is over.
            None => {
                fitting.len() > named.len().max(1)
                    && (statement.mood != Mood::Good || facts.failing.is_empty())
            }
        };
        if !right {
            self.objections
                .push(format!("“{}” does not follow from the public facts.", count.text));
        }
        fitting
    }

    fn tells_the_state(&self, clause: &Clause, statement: &Statement) -> bool {
        let facts = self.truth.facts;
        let says = |wanted| statement.claims.iter().any(|&(claim, _)| claim == wanted);
        let has = |meaning| clause.tokens.iter().any(|token| token.is(meaning));
        let past = has(Meaning::Past) && !has(Meaning::Still);
        match (facts.failing.is_empty(), facts.recovered.is_empty()) {
            (false, _) => {
                let measures = statement
                    .claims
                    .iter()
                    .any(|it| matches!(it.0, Claim::Span(..) | Claim::Ratio(_) | Claim::Status(_)));
                ((statement.mood == Mood::Bad || measures) && !past) || says(Claim::Improving)
            }
            (true, false) => statement.mood == Mood::Good || says(Claim::Improving),
            (true, true) => says(Claim::Unknown),
        }
    }
}

fn names_in<'a>(tokens: &[Token<'a>]) -> Vec<Component<'a>> {
    let names = tokens.iter().filter_map(|token| match token.term {
        Term::Name(component) => Some(component),
        _ => None,
    });
    names.unique_by(|component| component.name()).collect()
}

fn count_of(token: &Token) -> Option<Figure> {
    match token.term {
        Term::Figure(count @ (Figure::Services(_) | Figure::OtherServices(_))) => Some(count),
        _ => None,
    }
}

/// Two of these in one clause may each be about another of its subjects.
fn is_figure(claim: Claim) -> bool {
    matches!(claim, Claim::Status(_) | Claim::StartedAt(_) | Claim::Span(..) | Claim::Ratio(_))
}
