//! The fact check has a verdict on any words, and passes no markup or link.

use belfry_responder::eval::SCENARIOS;
use belfry_responder::fact_check::{OtherNames, objections};
use belfry_responder::facts::PublicFacts;
use belfry_responder::writer::{Report, write};

use crate::{Target, choosing, lines, on_one_of};

pub const TARGET: Target = Target {
    name: "fact_check",
    start: || on_one_of(SCENARIOS.iter().map(|it| it.facts()).collect(), run),
    seeds: || {
        let reports = SCENARIOS.iter().map(|it| write(&it.facts())).enumerate();
        reports
            .map(|(index, it)| choosing(index, format!("{}\n{}", it.title, it.message)))
            .collect()
    },
};

fn run(facts: &PublicFacts, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let [title, message] = lines(&text).map(str::to_owned);
    let names = OtherNames { private: &["basement-rack".into()], allowed: &[] };
    if objections(&Report { title, message }, facts, names).is_empty() {
        let known = format!("{facts:?}");
        for forbidden in ["://", "<", "](", "basement-rack"] {
            assert!(!text.contains(forbidden) || known.contains(forbidden), "{forbidden} passed");
        }
    }
}
