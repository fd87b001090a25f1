//! The state that a clause asserts, once its denials, conditions and tense are taken into account.

use super::claims::{Claim, Claims, Mood, Tokens};
use super::lexicon::{Meaning, Term};

impl<'t, 'a> Tokens<'t, 'a> {
    pub fn states(&self, before: Mood) -> Claims<'t, 'a> {
        use Meaning::*;
        let mut claims = Vec::new();
        // A denial that has not yet met what it denies.
        let mut denial: Option<&'t str> = None;
        // After a denial has met it, or after "until", good words assert nothing.
        let mut asserting = true;
        let mild = self.has(Normal) || self.has(Well);
        for token in self.0 {
            let claim = match (token.term, denial.is_some()) {
                (Term::Word(Not | Cannot), _) => {
                    denial = Some(&token.text);
                    continue;
                }
                (Term::Word(If), _) => {
                    asserting = false;
                    continue;
                }
                (Term::Word(Know), true) | (Term::Word(Unknown), false) => Claim::Unknown,
                (Term::Word(Function | Succeeds) | Term::Topic(_), true) if !mild => Claim::Down,
                (Term::Word(Normal | Well | Recovered | Resolved | Improving), true) => {
                    Claim::Troubled
                }
                (Term::Word(Function | Succeeds) | Term::Topic(_), true) => Claim::Troubled,
                (Term::Word(Trouble | Failure), true) if self.has(Past) => {
                    Claim::Never("the facts do not say what was spared")
                }
                (Term::Word(Failure), true) => Claim::Succeeds,
                (Term::Word(Trouble | Degraded) | Term::Symptom(_), true) => Claim::Well,
                (Term::Word(Trouble), false) => Claim::Troubled,
                (Term::Word(Failure), false) => Claim::Down,
                (Term::Word(Degraded), false) => Claim::Degraded,
                (Term::Symptom(causes), false) => Claim::Symptom(causes),
                (Term::Word(Worse), false) => Claim::Worse,
                (Term::Word(Returned), false) => Claim::Returned,
                (Term::Word(Succeeds), false) if asserting => Claim::Succeeds,
                (Term::Word(Normal), false) if asserting && !self.compares() => Claim::Well,
                (Term::Word(Well | Recovered), false) if asserting => Claim::Well,
                (Term::Word(Resolved), false) if asserting => Claim::Resolved,
                (Term::Word(Improving), false) if asserting => Claim::Improving,
                _ => continue,
            };
            asserting &= denial.is_none() && claim != Claim::Unknown;
            denial = None;
            claims.push((claim, &*token.text));
        }
        claims.extend(denial.map(|word| match before {
            _ if self.has(Cannot) => (Claim::Down, word),
            Mood::Bad => (Claim::Well, word),
            Mood::Good => (Claim::Troubled, word),
            Mood::Neither => (Claim::Never("it is not clear what it denies"), word),
        }));
        if claims.is_empty() && asserting {
            claims.extend(self.find(Function).map(|word| (Claim::Succeeds, word)));
        }
        self.in_time(claims)
    }

    /// Puts trouble in the past where the clause says so, and ties it to the clause's topics.
    fn in_time(&self, mut claims: Claims<'t, 'a>) -> Claims<'t, 'a> {
        use Meaning::{Again, Past, Recovered, Resolved};
        let says = |wanted: &[Claim]| claims.iter().any(|(claim, _)| wanted.contains(claim));
        let good = says(&[Claim::Well, Claim::Resolved, Claim::Succeeds]);
        let over = good && [Recovered, Resolved, Again].into_iter().any(|it| self.has(it));
        let bad = !good && !claims.is_empty() && !says(&[Claim::Unknown, Claim::Improving]);
        for (claim, _) in &mut claims {
            match claim {
                Claim::Troubled if over || self.has(Past) => *claim = Claim::WasTroubled,
                Claim::Succeeds if over => *claim = Claim::Well,
                _ => {}
            }
        }
        if bad {
            claims.extend(self.find(Again).map(|word| (Claim::Returned, word)));
        }
        if !good {
            claims.extend(self.0.iter().filter_map(|token| match token.term {
                Term::Topic(causes) => Some((Claim::Symptom(causes), &*token.text)),
                _ => None,
            }));
        }
        claims
    }
}
