//! Making plain text safe for a service, and short enough for it.
//!
//! Limits are counted in UTF-8 bytes after escaping, which is never less than a service's own count
//! of characters or UTF-16 units. A cut never splits a character or its escape.

const ELLIPSIS: char = '…';

#[derive(Debug, Clone, Copy)]
pub(crate) enum Markup {
    Plain,
    /// HTML, and Slack's text, which has the same three special characters.
    Html,
    /// Markdown that honours backslashes.
    Markdown,
    /// A Markdown dialect with no way to escape: its marks become look-alikes.
    Inescapable,
}

impl Markup {
    /// `text`, escaped, in at most `limit` bytes.
    pub fn fit(self, text: &str, limit: usize) -> String {
        let mut fitted = String::new();
        let mut last_cut = 0;
        for character in text.chars() {
            self.push(character, &mut fitted);
            if fitted.len() > limit {
                fitted.truncate(last_cut);
                fitted.push(ELLIPSIS);
                break;
            }
            if fitted.len() + ELLIPSIS.len_utf8() <= limit {
                last_cut = fitted.len();
            }
        }
        fitted
    }

    fn push(self, character: char, to: &mut String) {
        match (self, character) {
            (_, '\n') => to.push('\n'),
            (_, control) if control.is_control() => to.push(' '),
            (Self::Html, '&') => to.push_str("&amp;"),
            (Self::Html, '<') => to.push_str("&lt;"),
            (Self::Html, '>') => to.push_str("&gt;"),
            // A zero-width space keeps `@all` from waking a whole team.
            (Self::Markdown | Self::Inescapable, '@') => to.push_str("@\u{200b}"),
            (Self::Markdown, mark) if r"\`*_~[]<>#|".contains(mark) => to.extend(['\\', mark]),
            (Self::Inescapable, '*') => to.push('∗'),
            (Self::Inescapable, '`') => to.push('ˋ'),
            (Self::Inescapable, '~') => to.push('∼'),
            (Self::Inescapable, '<') => to.push('‹'),
            (Self::Inescapable, '>') => to.push('›'),
            (Self::Inescapable, '[') => to.push('［'),
            (Self::Inescapable, ']') => to.push('］'),
            _ => to.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_cut_never_lands_inside_an_escape() {
        assert_eq!(Markup::Html.fit("a<b>", 10), "a&lt;b&gt;");
        assert_eq!(Markup::Html.fit("a<b>", 9), "a&lt;b…");
        assert_eq!(Markup::Html.fit("a<b>", 7), "a…");
        assert_eq!(Markup::Markdown.fit("***", 5), r"\*…");
    }

    proptest! {
        #[test]
        fn what_is_kept_fits_and_is_the_start_of_the_text(text in "[a<&*@é🔥]{0,40}", limit in 3..80_usize) {
            for markup in [Markup::Plain, Markup::Html, Markup::Markdown, Markup::Inescapable] {
                let (fitted, whole) = (markup.fit(&text, limit), markup.fit(&text, usize::MAX));
                prop_assert!(fitted.len() <= limit);
                prop_assert!(whole.starts_with(fitted.trim_end_matches(ELLIPSIS)));
                prop_assert_eq!(fitted == whole, whole.len() <= limit);
            }
        }
    }
}
