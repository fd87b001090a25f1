//! Conditions on an HTTP reply's body, as assertions with the same meaning.

use super::condition::{Condition, Subject};
use super::duration;
use crate::item::{Fate, Item};

/// Returns None, and adds nothing, if no assertions mean the same.
pub fn assert(monitor: &mut Item, condition: &Condition) -> Option<()> {
    let (Subject::Body(path) | Subject::Length(path) | Subject::Has(path)) = &condition.subject
    else {
        return None;
    };
    let holds = condition.judge()?;
    let each = match path.split_once("[*]") {
        Some((_, rest)) if rest.contains("[*]") => return None,
        each => each,
    };
    match &condition.subject {
        Subject::Has(_) => match (condition.wanted_truth()?, path.as_str(), each) {
            (true, "", _) => monitor.assert("body", "", "matches", r"\S"),
            (false, "", _) => monitor.assert("body", "", "not_matches", r"\S"),
            // To Gatus a null is not there.
            (true, ..) => monitor.assert("json", path, "!=", "null"),
            (false, _, None) => {
                monitor.assert("json", &format!("$[?{path} && {path} != null]"), "absent", "");
            }
            (false, ..) => return None,
        },
        Subject::Length(_) => match condition.literal() {
            _ if condition.orders() => {
                monitor.assert("length", path, condition.operator, &condition.bound()?.to_string());
            }
            Some(count) if condition.operator == "==" => {
                monitor.assert("length", path, "==", count)
            }
            _ => monitor.assert("length", path, matching(condition), &anchored(condition)),
        },
        _ if path.is_empty() => {
            let (operator, expected) = on_text(condition)?;
            monitor.assert("body", "", operator, &expected);
        }
        _ => match condition.literal() {
            _ if condition.orders() => {
                let (operator, bound) = ordering(condition)?;
                monitor.assert("json", path, operator, &bound.to_string());
            }
            Some(value) if condition.operator == "==" => monitor.assert("json", path, "==", value),
            _ => monitor.assert("json", path, matching(condition), &anchored(condition)),
        },
    }
    if condition.orders() && !path.is_empty() && holds("0") {
        monitor.note(Fate::Changed, "a missing number fails its condition, where Gatus read 0");
    }
    // Gatus wants at least one item, and does not pass over those that lack the key.
    match each {
        Some((list, _)) if condition.operator == "!=" => {
            monitor.assert("json", &format!("{list}[0]"), "exists", "");
        }
        Some((list, key)) if !key.is_empty() => {
            monitor.assert("json", &format!("{list}[?!@{key}]"), "absent", "");
        }
        _ => {}
    }
    Some(())
}

/// The operator and value for a whole body or message, which Gatus trims.
pub fn on_text(condition: &Condition) -> Option<(&'static str, String)> {
    Some(match (condition.part(), condition.operator) {
        _ if condition.orders() => {
            ordering(condition).map(|(it, bound)| (it, bound.to_string()))?
        }
        (Some(part), "==") => ("contains", part.into()),
        (Some(part), _) => ("not_contains", part.into()),
        _ => (matching(condition), format!(r"^\s*{}\s*$", condition.pattern())),
    })
}

/// Gatus's `!=` passes on what is missing, as only `not_matches` does.
fn matching(condition: &Condition) -> &'static str {
    if condition.operator == "==" { "matches" } else { "not_matches" }
}

fn anchored(condition: &Condition) -> String {
    format!("^{}$", condition.pattern())
}

/// Gatus cuts the fraction off what it finds, so to it 5.5 is not above 5. It also reads what it
/// finds as a duration, which Belfry cannot.
fn ordering(condition: &Condition) -> Option<(&'static str, i64)> {
    let bound = condition.bound().filter(|_| duration(&condition.operand).is_none())?;
    Some(match condition.operator {
        "<" if bound <= 0 => ("<=", bound.checked_sub(1)?),
        ">=" if bound <= 0 => (">", bound.checked_sub(1)?),
        "<=" if bound >= 0 => ("<", bound.checked_add(1)?),
        ">" if bound >= 0 => (">=", bound.checked_add(1)?),
        operator => (operator, bound),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn an_ordering_gives_gatuss_verdict_on_any_number(
            operator in "<|<=|>|>=",
            bound in -3..=3_i32,
            halves in -9..=9_i32,
        ) {
            let condition = Condition::parse(&format!("[BODY].n {operator} {bound}")).unwrap();
            let (found, (operator, bound)) = (f64::from(halves) / 2.0, ordering(&condition).unwrap());
            let verdict = match operator {
                "<" => found < bound as f64,
                "<=" => found <= bound as f64,
                ">" => found > bound as f64,
                _ => found >= bound as f64,
            };
            prop_assert_eq!(verdict, condition.judge().unwrap()(&(halves / 2).to_string()));
        }
    }
}
