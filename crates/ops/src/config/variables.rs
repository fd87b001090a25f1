//! `${NAME}` in a document's text values, and `$${` for those two characters themselves.
//!
//! Variables are filled in after parsing, so a value can hold any character. A server never fills
//! them from its own environment for a document that was sent to it.

use belfry_domain::Problems;
use serde_json::Value;

pub type Lookup = fn(&str) -> Option<String>;

pub fn fill(document: &mut Value, lookup: Option<Lookup>) -> Result<(), Problems> {
    let mut problems = Problems::default();
    match document {
        Value::String(text) if text.contains("${") => {
            *text = filled(text, lookup).map_err(|reason| Problems::one("", reason))?;
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                problems
                    .keep(fill(item, lookup).map_err(|found| found.under(&format!("[{index}]"))));
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                problems.keep(fill(field, lookup).map_err(|found| found.under(name)));
            }
        }
        _ => {}
    }
    problems.into_result()
}

/// Makes every text value stand for itself.
pub fn escape(document: &mut Value) {
    match document {
        Value::String(text) if text.contains("${") => *text = text.replace("${", "$${"),
        Value::Array(items) => items.iter_mut().for_each(escape),
        Value::Object(fields) => fields.values_mut().for_each(escape),
        _ => {}
    }
}

fn filled(text: &str, lookup: Option<Lookup>) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        filled += before;
        if before.ends_with('$') {
            filled.push('{');
            rest = after;
            continue;
        }
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            return Err("has a ${ that is not a ${NAME}; write $${ to mean those characters".into());
        };
        let lookup = lookup.ok_or_else(|| {
            format!("uses ${{{name}}}, which only `belfry config apply` and `--config` fill in")
        })?;
        let value = lookup(name).filter(|value| !value.is_empty());
        filled +=
            &value.ok_or_else(|| format!("uses ${{{name}}}, which is not set or is empty"))?;
        rest = after;
    }
    Ok(filled + rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const ENVIRONMENT: Option<Lookup> = Some(|name| (name == "KEY").then(|| "a: ${B}".into()));

    #[test]
    fn a_variable_is_filled_once_and_a_missing_one_is_named() {
        let mut document = json!({ "a": ["x${KEY}y", "$${KEY}", "$5"] });
        fill(&mut document, ENVIRONMENT).unwrap();
        assert_eq!(document, json!({ "a": ["xa: ${B}y", "${KEY}", "$5"] }));

        let missing = fill(&mut json!({ "a": ["${NOPE}"] }), ENVIRONMENT).unwrap_err();
        assert_eq!(missing.to_string(), "a[0]: uses ${NOPE}, which is not set or is empty");
    }

    proptest! {
        #[test]
        fn filling_undoes_escaping(text in "[${}A]{0,12}") {
            let mut value = json!(text);
            escape(&mut value);
            fill(&mut value, None).unwrap();
            prop_assert_eq!(value, json!(text));
        }
    }
}
