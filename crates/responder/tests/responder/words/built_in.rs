use std::time::Duration;

use belfry_domain::incident::Language;
use belfry_domain::word::Word;
use belfry_domain::{Cause, Time};
use belfry_responder::eval::{self, SCENARIOS};
use belfry_responder::fact_check::{OtherNames, objections};
use belfry_responder::facts::{PublicFacts, Reading, Scope, Step, Trouble};
use belfry_responder::words::Author;
use belfry_responder::writer::{TITLE_LIMIT, write};
use itertools::Itertools;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::scenario;

const NOW: Duration = Duration::from_secs(1_900_000_000);
const NAMES: [&str; 12] = [
    "Checkout",
    "Search",
    "iOS app",
    "API v2",
    "api.example.com",
    "Sales & Billing",
    "Web (EU)",
    "pay_api",
    "決済",
    ".NET SDK",
    "Acme, Inc. Portal",
    "[beta] <Sync>",
];

#[test]
fn the_wording_of_every_scenario_is_as_documented() {
    let row = |name: &str, facts: &PublicFacts| {
        let report = write(facts);
        format!("| `{name}` | **{}** {} |\n", report.title, report.message)
    };
    let english = SCENARIOS.iter().map(|it| row(&it.name, &it.facts())).join("");
    let translated = (Language::ALL[1..].iter())
        .cartesian_product([
            "errors_in_europe",
            "one_city",
            "slow",
            "storm_of_20",
            "resolved_for_three",
        ])
        .map(|(&language, name)| {
            row(language.as_str(), &PublicFacts { language, ..scenario(name).facts() })
        })
        .join("");
    let page = format!(
        "# The built-in writer's words\n\n\
         What Belfry writes with no model, for each scenario of [`belfry eval`](models.md#judging-a-model). \
         This page is generated from `crates/responder/catalogue`.\n\n\
         | Scenario | Title and message |\n|---|---|\n{english}\n\
         ## Other languages\n\nThese are model-translated.\n\n\
         | Language | Title and message |\n|---|---|\n{translated}"
    );
    belfry_testkit::assert_current("docs/wording.md", &page);
}

#[tokio::test]
async fn the_built_in_writer_is_right_in_every_scenario() {
    for scenario in SCENARIOS.iter() {
        let trial = eval::trial(&Author::default(), scenario).await;
        assert!(trial.published.is_right(), "{trial:#?}");
        let facts = scenario.facts();
        assert_eq!(objections(&write(&facts), &facts, OtherNames::default()), [""; 0]);
    }
}

#[test]
fn every_cause_has_a_scenario_and_a_sentence_of_its_own_in_every_language() {
    let causes: Vec<_> =
        SCENARIOS.iter().flat_map(|it| it.facts().failing).map(|it| it.cause).collect();
    assert!(Cause::ALL.iter().all(|&cause| causes.contains(&Some(cause))));
    for &language in Language::ALL {
        let reports = Cause::ALL.iter().map(|&cause| {
            let failing = vec![Trouble { cause: Some(cause), ..Trouble::new("Shop") }];
            write(&PublicFacts { failing, language, ..PublicFacts::new(Step::Opened, Time::EPOCH) })
        });
        assert!(reports.clone().map(|it| it.title).all_unique(), "{language}");
        assert!(reports.map(|it| it.message).all_unique(), "{language}");
    }
}

#[test]
fn a_name_too_long_for_a_title_is_counted_rather_than_cut() {
    let failing = vec![Trouble::new("x".repeat(250))];
    let report = write(&PublicFacts { failing, ..PublicFacts::new(Step::Opened, Time::EPOCH) });
    assert_eq!(report.title, "1 service: outage");
    assert!(report.message.starts_with(&"x".repeat(250)));
}

fn trouble() -> impl Strategy<Value = Trouble> {
    let locations =
        ["ams", "fra", "koyeb_fra", "iad", "lax", "gru", "sin", "nrt", "jnb", "syd", "office"];
    let reading =
        select(vec![Reading::Failing, Reading::Failing, Reading::Healthy, Reading::Unknown]);
    // None is also a region, since no page has both kinds of location.
    let labels = ["Lisbon", "AWS us-east-1", "St. Louis office", ""];
    let among = |names: &[&'static str]| {
        prop::collection::vec((select(names.to_vec()), reading.clone()), 0..8)
    };
    let scope = prop_oneof![
        3 => among(&locations).prop_map(Scope::of),
        1 => among(&labels).prop_map(Scope::of_labels),
    ];
    let since =
        option::of((0..200_000u64).prop_map(|ago| Time::EPOCH + NOW - Duration::from_secs(ago)));
    let cause = prop_oneof![option::of(select(Cause::ALL)), Just(Some(Cause::Slow))];
    let latency = || option::of(prop_oneof![0..2000u32, 0..120_000u32]);
    (any::<bool>(), cause, option::of(100..600u16), since, scope, latency(), latency()).prop_map(
        |(degraded, cause, http_status, since, scope, latency_ms, typical_latency_ms)| Trouble {
            name: String::new(),
            degraded,
            cause,
            http_status,
            since,
            scope,
            latency_ms,
            typical_latency_ms,
        },
    )
}

/// Facts as the plan makes them: something fails unless the incident is ending, and at `Resolved`
/// nothing does.
fn facts() -> impl Strategy<Value = PublicFacts> {
    let names = (
        subsequence(NAMES.to_vec(), 1..8).prop_shuffle(),
        prop_oneof![9 => Just(0), 1 => 0..1000usize],
    );
    let kinds = prop::collection::vec(trouble(), 1..6);
    let roles = prop::collection::vec(0..7usize, 1..8);
    let duration = option::of(prop_oneof![0..200u64, 0..400_000u64].prop_map(Duration::from_secs));
    (select(Step::ALL), names, kinds, roles, any::<bool>(), duration).prop_map(
        |(step, (names, extra), kinds, roles, sampled, duration)| {
            let mut facts =
                PublicFacts { sampled, duration, ..PublicFacts::new(step, Time::EPOCH + NOW) };
            let names = names
                .into_iter()
                .map(str::to_owned)
                .chain((0..extra).map(|it| format!("Site {it}")));
            for (index, (name, &role)) in names.zip(roles.iter().cycle()).enumerate() {
                let must_fail = index == 0 && step != Step::Monitoring;
                match role {
                    _ if step == Step::Resolved => facts.recovered.push(name),
                    5 if !must_fail => facts.recovered.push(name),
                    6 if !must_fail => facts.unobserved.push(name),
                    kind => {
                        facts.failing.push(Trouble { name, ..kinds[kind % kinds.len()].clone() })
                    }
                }
            }
            facts
        },
    )
}

proptest! {
    #[test]
    fn the_built_in_writer_always_passes_the_fact_check(facts in facts()) {
        let report = write(&facts);
        let objections = objections(&report, &facts, OtherNames::default());
        prop_assert!(objections.is_empty(), "{report:#?}\n{objections:#?}");
    }

    #[test]
    fn every_language_fills_every_sentence_within_the_limits(facts in facts(), language in select(Language::ALL)) {
        let report = write(&PublicFacts { language, ..facts });
        prop_assert!(report.title.chars().count() <= TITLE_LIMIT);
        let text = format!("{}|{}", report.title, report.message);
        prop_assert!(!report.message.is_empty() && !text.contains(['{', '\n']) && !text.contains("  "), "{text}");
    }
}
