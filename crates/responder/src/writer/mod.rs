//! The built-in writer: public facts in, a title and a message out.

use belfry_domain::incident::Language;
use belfry_domain::text::shorten;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::facts::PublicFacts;

const AUTOMATIC: &str = "This is an automatic update.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    pub message: String,
}

pub fn write(facts: &PublicFacts) -> Report {
    let (names, state) = match facts.failing.as_slice() {
        [] => (facts.recovered.join(", "), "working again"),
        failing => (failing.iter().map(|it| &it.name).join(", "), "not working as usual"),
    };
    let title = format!("{}: {state}", shorten(&names, 150));
    Report { message: format!("{title}."), title }
}

/// `message`, ending with the fixed line that says it is automatic.
pub fn sign(message: &str, _language: Language) -> String {
    format!("{message}\n\n{AUTOMATIC}")
}

/// Whether `message` ends with that line, in any language.
pub fn is_signed(message: &str) -> bool {
    message.trim_end().ends_with(AUTOMATIC)
}
