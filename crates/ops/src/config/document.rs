//! The document as text.

use belfry_domain::{Problems, document};
use serde_json::{Map, Value};

use super::Format;

/// An object, whose sections are not yet checked.
pub fn parse(text: &str) -> Result<Value, Problems> {
    let parsed = document::parse(text);
    match parsed.map_err(|error| Problems::one("", format!("the document {error}")))? {
        Value::Null => Err(Problems::one("", "the document is empty")),
        document @ Value::Object(_) => Ok(document),
        _ => Err(Problems::one(
            "",
            "the document must be an object, with sections such as `monitors`",
        )),
    }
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
