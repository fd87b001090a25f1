//! The fixed last line of an automatic update. Platforms hold past updates that end with it, and
//! the responder knows its incidents by it, so its wording must never change.

use std::sync::LazyLock;

use belfry_domain::incident::Language;
use belfry_domain::word::Word;
use regex::Regex;

use super::catalogue::{Catalogue, say};

/// Underscores inside a word mean nothing to Markdown, and are common in names.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\\`*\[\]<~]|\b_|_\b").expect("the pattern is valid"));

/// Plain text as the Markdown that platforms expect, ending with the line that says it is automatic.
pub fn sign(message: &str, language: Language) -> String {
    format!("{}\n\n{}", MARKUP.replace_all(message, r"\$0"), signature(language))
}

/// Whether `message` ends with that line, in any language.
pub fn is_signed(message: &str) -> bool {
    Language::ALL.iter().any(|&language| message.trim_end().ends_with(&signature(language)))
}

fn signature(language: Language) -> String {
    say!(Catalogue::of(language), "automatic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_is_recognized_in_any_language_until_someone_adds_to_it() {
        for &language in Language::ALL {
            let signed = sign("Search is slow.", language);
            assert!(is_signed(&format!("{signed}\r\n")));
            assert!(!is_signed(&format!("{signed} We are on it.")));
        }
    }

    #[test]
    fn markup_in_a_name_stays_text() {
        assert_eq!(
            sign("_a_ [b](c) <i> pay_api is slow.", Language::English),
            "\\_a\\_ \\[b\\](c) \\<i> pay_api is slow.\n\nThis is an automatic update."
        );
    }
}
