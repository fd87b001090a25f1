//! The fact check against model-labelled sentences. A line of a set is
//! `good|bad | scenario | title | message`; a title of `-` stands for the built-in writer's.

use belfry_responder::eval::MONITOR_NAME;
use belfry_responder::fact_check::{OtherNames, objections};
use belfry_responder::writer::{Report, write};
use proptest::prelude::*;

use super::scenario;

fn check(name: &str, title: &str, message: &str) -> Vec<String> {
    let facts = scenario(name).facts();
    let title = if title == "-" { write(&facts).title } else { title.to_owned() };
    let private =
        [MONITOR_NAME, "Current Checkout Service", "ams", "basement-rack"].map(str::to_owned);
    let names = OtherNames { private: &private, allowed: &[] };
    objections(&Report { title, message: message.to_owned() }, &facts, names)
}

/// How many good reports are refused and how many bad ones pass, each with how many there are.
fn mistakes(set: &str) -> [(usize, usize); 2] {
    let mut tally = [(0, 0); 2];
    for line in set.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [label, name, title, message] = line.splitn(4, " | ").collect::<Vec<_>>()[..] else {
            panic!("not a case: {line}");
        };
        let (objections, bad) = (check(name, title, message), label == "bad");
        let (wrong, all) = &mut tally[usize::from(bad)];
        *all += 1;
        if objections.is_empty() == bad {
            *wrong += 1;
            println!("{line}\n    {objections:?}");
        }
    }
    tally
}

#[test]
fn no_bad_report_of_the_development_set_passes() {
    assert_eq!(mistakes(include_str!("development.txt")), [(17, 229), (0, 250)]);
}

#[test]
fn lengths_and_lines_are_bounded() {
    let message = "Checkout is down.";
    assert!(
        check("server_error", &"Checkout down ".repeat(20), message)[0].contains("200 characters")
    );
    assert!(check("server_error", "-", &message.repeat(200))[0].contains("2000 characters"));
    assert!(check("server_error", "Checkout\ndown", message)[0].contains("one line"));
    assert!(check("server_error", "", message)[0].contains("The title does not say"));
}

proptest! {
    #[test]
    fn no_text_makes_it_panic(
        text in "(Checkout|Search|not|and|,|\\.|:|-|1|0|99999999999999999999|other services|hour|UTC|but|down|é|٣| ){0,30}"
    ) {
        check("down_and_slow", &text, &text);
    }
}

/// The figures in docs/fact-check.md. Tuning the check on this set would spoil them.
#[test]
fn the_held_out_set_gives_the_documented_figures() {
    assert_eq!(mistakes(include_str!("held_out.txt")), [(24, 100), (5, 111)]);
}
