//! Shaping text for operators, and comparing what they type.

use std::borrow::Cow;
use std::time::Duration;

use icu_normalizer::ComposingNormalizer;
use itertools::Itertools;

/// At most `limit` characters, ending in an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).take(limit).collect()
}

/// [Shortened](shorten), with a space for each control character.
pub fn printable(text: &str, limit: usize) -> String {
    shorten(text, limit).replace(char::is_control, " ")
}

/// As it stands between the quotes of a JSON string.
pub fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// With single spaces, and nothing that a terminal would act on.
pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).join(" ")
}

/// A name without what depends on who typed it: letter case, spacing, and how accents are encoded.
pub fn loosely(name: &str) -> String {
    ComposingNormalizer::new_nfkc().normalize(name).to_lowercase().split_whitespace().join(" ")
}

/// A span in its two largest units: `45 s`, `3 min 5 s`, `2 h`, `1 d 4 h`.
pub fn span(span: Duration) -> String {
    let seconds = span.as_secs();
    let parts = [
        (seconds / 86_400, "d"),
        (seconds / 3600 % 24, "h"),
        (seconds / 60 % 60, "min"),
        (seconds % 60, "s"),
    ];
    let largest = parts.iter().position(|(count, _)| *count > 0).unwrap_or(parts.len() - 1);
    let (count, unit) = parts[largest];
    match parts.get(largest + 1) {
        Some((rest, smaller)) if *rest > 0 => format!("{count} {unit} {rest} {smaller}"),
        _ => format!("{count} {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(shorten("größer", 6), "größer");
        assert_eq!(shorten("größer", 4), "grö…");
    }

    #[test]
    fn a_span_keeps_its_two_largest_units() {
        let spans = [0, 45, 185, 7205, 100_900].map(|seconds| span(Duration::from_secs(seconds)));
        assert_eq!(spans, ["0 s", "45 s", "3 min 5 s", "2 h", "1 d 4 h"]);
    }
}
