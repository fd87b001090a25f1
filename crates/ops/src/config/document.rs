//! The document as text.

use belfry_domain::Problems;
use belfry_domain::document::{MOST_VALUES, has_too_many_values};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Format;

/// In bytes; room for some 200,000 monitors.
pub const LARGEST: usize = 32 << 20;

/// An object, whose sections are not yet checked.
pub fn parse(text: &str) -> Result<Value, Problems> {
    if text.len() > LARGEST {
        return Err(Problems::one(
            "",
            format!("the document is larger than {} MiB", LARGEST >> 20),
        ));
    }
    if has_too_many_values(text) {
        return Err(Problems::one("", format!("the document has more than {MOST_VALUES} values")));
    }
    // JSON allows a few characters that YAML does not. Its mistakes are explained as YAML's.
    match serde_json::from_str(text).or_else(|_| read(text))? {
        Value::Null => Err(Problems::one("", "the document is empty")),
        document @ Value::Object(_) => Ok(document),
        _ => Err(Problems::one(
            "",
            "the document must be an object, with sections such as `monitors`",
        )),
    }
}

pub(super) fn read<T: DeserializeOwned>(text: &str) -> Result<T, Problems> {
    let options = serde_saphyr::options! {
        // So that `responder: off` is a word, and a PIN keeps its leading zero.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // A snippet could quote a secret.
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: 32,
            max_nodes: MOST_VALUES,
            max_events: 2 * MOST_VALUES,
            max_aliases: MOST_VALUES,
            max_merge_keys: MOST_VALUES,
            max_total_scalar_bytes: 2 * LARGEST,
            // One block of defaults shared by every monitor is ordinary.
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let reason = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        Problems::one("", format!("not valid YAML or JSON: {reason}"))
    })
}

pub(super) fn write(document: &Map<String, Value>, format: Format) -> String {
    match format {
        Format::Json => serde_json::to_string_pretty(document).expect("it is JSON already") + "\n",
        Format::Yaml => serde_saphyr::to_string(document).expect("JSON can be written as YAML"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn tricky_text() -> impl Strategy<Value = String> {
        let looks_like_a_value = "(no|off|null|~|True|0x1F|0o7|007|1e3|1_0|\\.inf|12:30|<<|---)";
        prop_oneof![
            looks_like_a_value,
            "[ \n\r\t#:'\"a\\\\&*|>-]{0,12}",
            "(a+ ){20,40}\n? *",
            ".{0,20}"
        ]
    }

    proptest! {
        #[test]
        fn any_text_survives_both_formats(key in tricky_text(), text in tricky_text()) {
            let document = json!({ "list": [{ key: text }, text] });
            for format in [Format::Json, Format::Yaml] {
                let written = write(document.as_object().unwrap(), format);
                prop_assert_eq!(parse(&written), Ok(document.clone()), "{}", written);
            }
        }
    }

    #[test]
    fn json_may_escape_an_emoji_as_a_surrogate_pair() {
        assert_eq!(parse(r#"{"a": "\ud83d\udd14"}"#), Ok(json!({ "a": "🔔" })));
    }

    #[test]
    fn aliases_cannot_blow_a_small_document_up() {
        let level = |n: u32| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
        let text = "a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
        assert!(parse(&text).is_err());
    }
}
