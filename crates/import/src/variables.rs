//! Other tools' variables. One that is not set leaves a mark, so that whatever uses it is left out
//! and does not come over with a hole in it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Around the name of a variable that is not set. They are private-use characters.
const MARKS: [char; 2] = ['\u{f8f0}', '\u{f8f1}'];

/// `${NAME}` and `$NAME`, with `$$` for a dollar sign.
pub fn fill_as_gatus(text: &str, lookup: Lookup) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\$(?:\$|\{(\w+)\}|([A-Za-z_]\w*))").expect("a pattern"));
    let filled =
        VARIABLE.replace_all(text, |found: &Captures| match (found.get(1), found.get(2)) {
            // What follows a stray dollar sign may be the rest of a password.
            (_, Some(bare)) if bare.as_str().contains(char::is_lowercase) => {
                lookup(bare.as_str()).unwrap_or_else(|| mark(""))
            }
            (Some(name), _) | (_, Some(name)) => value_of(name.as_str(), lookup),
            (None, None) => "$".into(),
        });
    filled.into_owned()
}

/// `$NAME`, which is a repository's secret and so in capitals.
pub fn fill_as_upptime(text: &str, lookup: Lookup) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\$([A-Z_][A-Z0-9_]*)\b").expect("a pattern"));
    VARIABLE.replace_all(text, |found: &Captures| value_of(&found[1], lookup)).into_owned()
}

fn value_of(name: &str, lookup: Lookup) -> String {
    lookup(name).unwrap_or_else(|| mark(name))
}

fn mark(name: &str) -> String {
    format!("{}{name}{}", MARKS[0], MARKS[1])
}

/// Why `value` cannot be used, if it holds a mark.
pub fn objection(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(objection),
        Value::Object(fields) => fields.values().find_map(objection),
        _ => Some(match value.as_str()?.split_once(MARKS[0])?.1.split_once(MARKS[1])?.0 {
            "" => "a `$` in it starts a variable that is not set; write `$$` for the sign".into(),
            name => format!("the variable {name} is not set; set it and import again"),
        }),
    }
}

/// With its marks as the variables that they stand for.
pub fn shown(text: &str) -> String {
    text.replace(MARKS[0], "${").replace(MARKS[1], "}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lookup(name: &str) -> Option<String> {
        (name == "KEY").then(|| "a$B".into())
    }

    #[test]
    fn a_variable_is_filled_once_and_a_missing_one_is_named_unless_it_may_be_a_password() {
        assert_eq!(fill_as_gatus("${KEY} $KEY $$KEY 5$", &lookup), "a$B a$B $KEY 5$");
        assert_eq!(fill_as_upptime("$KEY/$filter", &lookup), "a$B/$filter");
        let reason = |text| objection(&fill_as_gatus(text, &lookup).into()).unwrap();
        assert!(reason("x${NOPE}").contains("NOPE"));
        assert!(!reason("pa$sword").contains("sword"));
    }

    proptest! {
        #[test]
        fn doubling_dollar_signs_keeps_any_text(text in "[${}KEY a]{0,12}") {
            prop_assert_eq!(fill_as_gatus(&text.replace('$', "$$"), &lookup), text);
        }
    }
}
