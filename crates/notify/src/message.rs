//! What one attempt carries: an alert, or a digest of several.

use belfry_domain::alert::{Alert, Text, Tone};

use crate::markup::Markup;

/// No provider needs a longer title, and within this none has to budget for it.
const LONGEST_TITLE: usize = 250;
/// Pushover's limit, and the lowest.
const LONGEST_LINK: usize = 512;

#[derive(Debug, Clone)]
pub struct Message {
    /// The same on every attempt.
    pub(crate) id: String,
    /// For a digest, the first. Only providers that never take digests read it.
    pub(crate) alert: Alert,
    pub(crate) text: Text,
    pub(crate) link: Option<String>,
}

impl Message {
    /// `alerts` is not empty. Without `public_url` there is no link.
    pub fn new(id: String, alerts: &[Alert], public_url: Option<&str>) -> Self {
        let (text, path) = match alerts {
            [alert] => (alert.text(), alert.path.as_str()),
            _ => (Text::digest(alerts), "/"),
        };
        let link = public_url.map(|url| format!("{}{path}", url.trim_end_matches('/')));
        let link = link.filter(|link| link.len() <= LONGEST_LINK);
        Self { id, alert: alerts[0].clone(), text, link }
    }

    /// The title, after a mark that shows its tone.
    pub(crate) fn marked_title(&self, markup: Markup, limit: usize) -> String {
        let mark = self.by_tone("🔴", "🟡", "🟢", "🔔");
        markup.fit(&format!("{mark} {}", self.text.title), limit)
    }

    pub(crate) fn title(&self, markup: Markup) -> String {
        self.marked_title(markup, LONGEST_TITLE)
    }

    pub(crate) fn body(&self, markup: Markup, limit: usize) -> String {
        markup.fit(&self.text.body, limit)
    }

    /// The body and then the link, which is never the part that is cut.
    pub(crate) fn linked_body(&self, markup: Markup, limit: usize) -> String {
        let as_link = if matches!(markup, Markup::Html) { markup } else { Markup::Plain };
        let link = self.link.as_ref().map(|link| format!("\n{}", as_link.fit(link, LONGEST_LINK)));
        let link = link.unwrap_or_default();
        self.body(markup, limit - link.len()) + &link
    }

    /// All of it as one text, with the title between the two marks of `bold`.
    pub(crate) fn whole(&self, markup: Markup, bold: [&str; 2], limit: usize) -> String {
        let title = format!("{}{}{}\n", bold[0], self.title(markup), bold[1]);
        let body = self.linked_body(markup, limit - title.len());
        title + &body
    }

    pub(crate) fn by_tone<T>(&self, bad: T, warning: T, good: T, neutral: T) -> T {
        match self.text.tone {
            Tone::Bad => bad,
            Tone::Warning => warning,
            Tone::Good => good,
            Tone::Neutral => neutral,
        }
    }

    /// What a paging service opens and closes by.
    pub(crate) fn key(&self) -> String {
        format!("belfry-{}", self.alert.key)
    }
}
