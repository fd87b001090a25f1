//! Targets and URLs, of which only some parts are secret: the login and the query's values.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{MASK, revealing, unmasked};

/// A user name this long is taken for a token, even with a password beside it.
const TOKEN_LENGTH: usize = 20;

/// A URL, `host:port` or name, kept as it was typed.
#[derive(Clone, Default, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Address(Box<str>);

impl Address {
    pub fn new(text: &str) -> Self {
        Self(text.trim().into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The secret parts of `text`, in order, each with a label that survives an edit elsewhere in it.
fn secret_parts(text: &str) -> Vec<(&str, Range<usize>)> {
    let mut parts = Vec::new();
    let start = text.find("://").map_or(0, |scheme| scheme + 3);
    let end = text[start..].find(['/', '?', '#']).map_or(text.len(), |end| start + end);
    if let Some((login, _)) = text[start..end].rsplit_once('@') {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if password.is_empty() || user.len() >= TOKEN_LENGTH || user == MASK {
            parts.push(("@user", start..start + user.len()));
        }
        parts.push(("@password", start + login.len() - password.len()..start + login.len()));
    }
    if let Some(query) = text[end..].find(['?', '#']) {
        let mut at = end + query + 1;
        for pair in text[at..].split(['&', '#']) {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            parts.push((name, at + pair.len() - value.len()..at + pair.len()));
            at += pair.len() + 1;
        }
    }
    parts.retain(|(_, part)| !part.is_empty());
    parts
}

fn replace_parts<'a>(text: &'a str, mut with: impl FnMut(&str, &'a str) -> &'a str) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for (label, part) in secret_parts(text) {
        replaced.push_str(&text[copied..part.start]);
        copied = part.end;
        replaced.push_str(with(label, &text[part]));
    }
    replaced + &text[copied..]
}

fn mask(text: &str) -> String {
    replace_parts(text, |_, _| MASK)
}

pub(super) fn restore(text: &str, stored: &str) -> String {
    let mut unused = secret_parts(stored);
    replace_parts(text, |label, part| {
        let same = unused.iter().position(|(stored_label, _)| *stored_label == label);
        match same.map(|index| unused.remove(index)) {
            Some((_, secret)) if part == MASK => &stored[secret],
            _ => part,
        }
    })
}

/// Masks every URL in running text.
pub(super) fn mask_all(text: &str) -> String {
    let ends_url = |c: char| c.is_whitespace() || "\"'<>()".contains(c);
    text.split_inclusive(ends_url)
        .map(|piece| {
            let word = piece.trim_end_matches(ends_url);
            if word.contains("://") { mask(word) + &piece[word.len()..] } else { piece.to_owned() }
        })
        .collect()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&mask(&self.0))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if revealing(secret_parts(&self.0).into_iter().map(|(_, part)| &self.0[part])) {
            to.serialize_str(&self.0)
        } else {
            to.collect_str(self)
        }
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        unmasked(from).map(|text| Self::new(&text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn logins_and_query_values_are_masked() {
        for (text, expected) in [
            ("db.example.com:5432", "db.example.com:5432"),
            ("https://example.com/a@b", "https://example.com/a@b"),
            ("https://ann:p@ss@example.com/", "https://ann:*@example.com/"),
            ("https://token@example.com", "https://*@example.com"),
            ("https://ghp_0123456789abcdefghij:x@example.com", "https://*:*@example.com"),
            ("https://example.com/?a=1&b=&bare#c=2", "https://example.com/?a=*&b=&*#c=*"),
        ] {
            assert_eq!(mask(text), expected.replace('*', MASK));
        }
    }

    proptest! {
        #[test]
        fn restoring_undoes_masking(text in "(https://)?[a-cé:@/?&=#]{0,30}") {
            prop_assert_eq!(restore(&mask(&text), &text), text);
        }
    }
}
