//! Kuma's monitors that judge an HTTP reply's body.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Regex, escape};

use super::http::request;
use super::monitors::Surroundings;
use crate::fields::Fields;
use crate::item::{Fate, Item};
use crate::monitor::json_step;

/// What an assertion allows.
const LONGEST_PATTERN: usize = 2048;

pub fn keyword(monitor: &mut Item, row: &mut Fields, around: &Surroundings) {
    request(monitor, row, around);
    let (Some(keyword), is_inverted) = (row.text("keyword"), row.is_on("invert_keyword")) else {
        return;
    };
    if let Some(pattern) = pattern(&keyword) {
        if pattern.chars().count() <= LONGEST_PATTERN {
            let operator = if is_inverted { "not_matches" } else { "matches" };
            return monitor.assert("body", "", operator, &pattern);
        }
        monitor
            .note(Fate::Changed, "its keyword is not found in JSON with other spaces or escapes");
    }
    monitor.set("monitor_type", "keyword").set("keyword", keyword);
    monitor.set("keyword_invert", is_inverted);
}

/// Kuma searches JSON after writing it again, without spaces and needless escapes. This finds the
/// keyword as it is in any body, and however a body of JSON spells it. None if there is one spelling.
fn pattern(keyword: &str) -> Option<String> {
    let has_structure = ["\":", "\",", ",\""].iter().any(|it| keyword.contains(it));
    let spell = |letter: char| {
        let plain = escape(&letter.to_string());
        match letter {
            ':' | ',' | '[' | ']' | '{' | '}' if has_structure => format!(r"\s*{plain}\s*"),
            '/' => r"\\?/".into(),
            _ if letter.is_ascii() => plain,
            _ => {
                let mut units = [0; 2];
                let units = letter.encode_utf16(&mut units).iter();
                let escaped = units.map(|unit| format!(r"\\u{unit:04x}")).join("");
                format!("(?:{plain}|(?i:{escaped}))")
            }
        }
    };
    let (plain, in_json) = (escape(keyword), keyword.chars().map(spell).join(""));
    (in_json != plain).then(|| format!(r#"{plain}|^\s*(?:[\[{{"](?s:.*))?{in_json}"#))
}

pub fn json_query(monitor: &mut Item, row: &mut Fields, around: &Surroundings) {
    request(monitor, row, around);
    let operator = row.text("json_path_operator").unwrap_or("==".into());
    let expected = row.text("expected_value").unwrap_or_default();
    let query = row.text("json_path").unwrap_or("$".into());
    let counted = query.trim().strip_prefix("$count(").and_then(|it| it.strip_suffix(')'));
    if row.is_on("retry_only_on_status_code_failure") && monitor.get("retries") != 0 {
        let reason =
            "Belfry has no `retry_only_on_status_code_failure`, and retries a wrong value too";
        monitor.note(Fate::Weaker, reason);
    }
    let path = json_path(counted.unwrap_or(&query));
    if path.as_ref().is_some_and(|path| path != "$") {
        let reason =
            "its path does not look into lists as JSONata did; add `[*]` where it meets one";
        monitor.note(Fate::Changed, reason);
    }
    match (path, operator.as_str()) {
        (None, _) => {
            monitor.note(
                Fate::Weaker,
                "its JSONata is more than a path, so only the status is checked",
            );
        }
        (Some(path), _) if counted.is_some() => count(monitor, &path, &operator, &expected),
        // The whole body, which need not be JSON.
        (Some(path), "==" | "!=") if path == "$" => {
            let operator = if operator == "==" { "matches" } else { "not_matches" };
            monitor.assert("body", "", operator, &format!(r#"^\s*"?{}"?\s*$"#, escape(&expected)));
        }
        (Some(path), _) if path == "$" => monitor.assert("body", "", &operator, &expected),
        (Some(path), _) => {
            monitor.set("monitor_type", "json_query").set("json_path", path);
            monitor.set("json_operator", operator).set("json_expected", expected);
        }
    }
}

fn count(monitor: &mut Item, path: &str, operator: &str, expected: &str) {
    if matches!((operator, expected.trim()), ("==" | "<=", "0") | ("<", "1")) {
        // What is absent counts as 0, and only this operator holds for it.
        return monitor.assert("length", path, "not_matches", "^[1-9]");
    }
    monitor.assert("length", path, operator, expected);
    let reason =
        "its `$count()` is right only for a list; JSONata counted nothing as 0, and one value as 1";
    monitor.note(Fate::Changed, reason);
}

/// Of JSONata that only walks through keys and indexes.
fn json_path(query: &str) -> Option<String> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:\.(?:([\p{L}_]\w*)|`([^`]*)`|"([^"\\]*)")|\[(-?\d+)\])"#)
            .expect("a pattern")
    });
    let query = query.trim();
    let steps = query.strip_prefix('$').map_or_else(|| format!(".{query}"), str::to_owned);
    let (mut path, mut rest) = (String::from("$"), steps.as_str());
    while !rest.is_empty() {
        let step = STEP.captures(rest)?;
        match (1..=3).find_map(|group| step.get(group)) {
            Some(key) => path += &json_step(key.as_str()),
            None => path += &step[0],
        }
        rest = &rest[step[0].len()..];
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_jsonata_that_is_a_path_becomes_one() {
        for (query, expected) in [
            ("status", Some("$.status")),
            (" $.checks[0].`db-1`.ok ", Some("$.checks[0]['db-1'].ok")),
            ("$[-1].id", Some("$[-1].id")),
            ("$", Some("$")),
            ("a-b", None),
            ("items[name='db'].ok", None),
            ("$exists(a)", None),
        ] {
            assert_eq!(json_path(query).as_deref(), expected, "{query}");
        }
    }
}
