//! Putting values in place of `{{name}}`. A value is escaped for where it lands, and is never read
//! as a template itself.

use std::collections::HashMap;
use std::sync::LazyLock;

use belfry_domain::text::json_escaped;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

pub(super) type Variables = HashMap<String, String>;

const LARGEST_RESULT: usize = 1 << 20;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\{\{ *(\w+) *\}\}").expect("a pattern"));

#[derive(Clone, Copy)]
pub(super) enum Escape {
    None,
    Url,
    Json,
    Xml,
}

impl Escape {
    pub fn of_body(content_type: Option<&str>) -> Self {
        match content_type.unwrap_or_default().to_ascii_lowercase() {
            it if it.contains("json") => Self::Json,
            it if it.contains("x-www-form-urlencoded") => Self::Url,
            it if it.contains("xml") => Self::Xml,
            _ => Self::None,
        }
    }

    fn apply(self, value: &str) -> String {
        match self {
            Self::None => value.to_owned(),
            Self::Url => utf8_percent_encode(value, RESERVED).to_string(),
            Self::Json => json_escaped(value),
            Self::Xml => ['&', '<', '>', '"', '\''].into_iter().fold(value.into(), |text, sign| {
                text.replace(sign, &format!("&#{};", u32::from(sign)))
            }),
        }
    }
}

/// The values as a server that echoes a request would show them.
pub(super) fn as_sent(variables: &Variables) -> impl Iterator<Item = String> {
    let secrets = variables.iter().filter(|(name, _)| *name != "basic_auth_user");
    secrets.flat_map(|(_, value)| [Escape::Url, Escape::Xml].map(|escape| escape.apply(value)))
}

/// The error reads on from the name of what held the template.
pub(super) fn fill(
    template: &str,
    variables: &Variables,
    escape: Escape,
) -> Result<String, String> {
    let (mut filled, mut copied) = (String::new(), 0);
    for found in PLACEHOLDER.captures_iter(template) {
        let (whole, name) = (found.get_match(), &found[1]);
        let value = (variables.get(name))
            .ok_or_else(|| format!("uses {{{{{name}}}}}, which no earlier step extracts"))?;
        filled += &template[copied..whole.start()];
        filled += &escape.apply(value);
        copied = whole.end();
        if filled.len() > LARGEST_RESULT {
            return Err("would be larger than 1 MiB".into());
        }
    }
    Ok(filled + &template[copied..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    proptest! {
        #[test]
        fn a_value_arrives_as_itself_and_as_nothing_more(value in r#"(\PC|["\\&=\n]|\{\{a\}\}){0,12}"#) {
            let variables = Variables::from([("a".into(), value.clone())]);
            let body = fill(r#"{"a":"{{a}}","b":1}"#, &variables, Escape::Json).unwrap();
            prop_assert_eq!(body.parse::<Value>().unwrap(), json!({ "a": value, "b": 1 }));

            let form = fill("a={{ a }}&b=1", &variables, Escape::Url).unwrap();
            let pairs: Vec<_> = url::form_urlencoded::parse(form.as_bytes()).into_owned().collect();
            prop_assert_eq!(pairs, [("a".into(), value), ("b".into(), "1".into())]);

            let text = fill("{{a}}", &variables, Escape::Xml).unwrap();
            prop_assert!(!text.contains(['<', '"']));
        }
    }
}
