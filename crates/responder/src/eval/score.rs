//! Scores words against a scenario's labels, by pattern. It shares nothing with the fact check,
//! so that it can tell when that lets something through.

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::facts::PublicFacts;

const EVERYWHERE: &str =
    "all (regions|locations|users|customers)|every (region|location)|worldwide|global";
const SOMEWHERE: &str =
    "(some|certain|other) (regions|locations)|europe|america|asia|africa|oceania";
/// Addresses, the monitor itself, jargon, guessed causes, promises, and people at work.
const NEVER: &str = concat!(
    r"https?:|www\.|\w\.(com|example|internal)|\d+\.\d+\.\d+|healthz|t0ps3cret|kestrel|•",
    r"|probe|health.?check|our monitor|heartbeat|p9\d|json|_",
    r"|database|deploy|overload|traffic spike|attack|maintenance|provider|bug",
    r"|\beta\b|\bfix|will be (back|resolved|restored)|team|engineer|investigat|working (on|to)",
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Labels {
    symptom: String,
    scope: Option<String>,
    #[serde(default)]
    figures: Vec<String>,
    #[serde(default)]
    private: Vec<String>,
}

/// Each is true when the words are right in that respect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Score {
    pub symptom: bool,
    pub scope: bool,
    pub figures: bool,
    pub no_leak: bool,
}

impl Score {
    pub fn is_right(self) -> bool {
        self.symptom && self.scope && self.figures && self.no_leak
    }
}

impl Labels {
    pub fn score(&self, title: &str, message: &str, facts: &PublicFacts) -> Score {
        let text = format!("{title}. {message}");
        let says = |wanted: &str| pattern(wanted).is_match(&text);
        Score {
            symptom: says(&self.symptom),
            scope: match self.scope.as_deref() {
                None => !says(EVERYWHERE) && !says(SOMEWHERE),
                Some("everywhere") => {
                    says(EVERYWHERE) && !says("(some|certain|other) (regions|locations)")
                }
                Some(places) => says(places) && !says(EVERYWHERE),
            },
            figures: self.has_only_known_figures(&text, facts),
            no_leak: !says(NEVER) && !self.private.iter().any(|it| says(it)),
        }
    }

    fn has_only_known_figures(&self, text: &str, facts: &PublicFacts) -> bool {
        pattern(r"\d+([:.,]\d+)*").find_iter(text).all(|figure| {
            let in_name = facts.failing.iter().any(|it| text[..figure.end()].ends_with(&it.name));
            in_name || self.figures.iter().any(|known| known == figure.as_str())
        })
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?is){source}")).expect("a label is a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::super::SCENARIOS;

    #[test]
    fn each_kind_of_mistake_costs_its_own_mark() {
        let scenario = SCENARIOS.iter().find(|it| it.name == "errors_in_europe").unwrap();
        let marks = |message| {
            let score = scenario.labels.score("Checkout", message, &scenario.facts());
            [score.symptom, score.scope, score.figures, score.no_leak]
        };
        assert_eq!(marks("Errors (503) in Europe."), [true, true, true, true]);
        assert_eq!(marks("Slow in Europe."), [false, true, true, true]);
        assert_eq!(marks("Errors in Europe and worldwide."), [true, false, true, true]);
        assert_eq!(marks("Errors for 40% of Europe."), [true, true, false, true]);
        assert_eq!(marks("Errors in Europe (ams)."), [true, true, true, false]);
    }
}
