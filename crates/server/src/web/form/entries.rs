//! A form or a query as a browser sends it.

use std::collections::HashMap;

use url::form_urlencoded;

#[derive(Debug, Clone, Default)]
pub struct Entries(HashMap<String, Vec<String>>);

impl Entries {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut entries = Self::default();
        for (name, value) in form_urlencoded::parse(encoded) {
            // A browser sends every line break as CRLF, whatever was typed.
            entries.0.entry(name.into()).or_default().push(value.replace("\r\n", "\n"));
        }
        entries
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn last(&self, name: &str) -> Option<&str> {
        self.all(name).last().map(String::as_str)
    }

    /// Each name with its last value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().filter_map(|name| Some((name.as_str(), self.last(name)?)))
    }
}
