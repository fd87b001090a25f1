//! Small SVG badges: a label, and a value on a colour.

use askama::Template;
use belfry_domain::check::Expiring;
use belfry_domain::id::ComponentId;
use belfry_domain::text::printable;

use crate::snapshot::{Page, State};
use crate::verdict::Verdict;
use crate::words::Words;
use crate::{Rendered, Snapshot};

const LONGEST_LABEL: usize = 40;

#[derive(Debug, Clone, Template)]
#[template(path = "badge.svg")]
pub struct Badge {
    label: String,
    value: String,
    color: &'static str,
    is_square: bool,
}

impl Badge {
    /// An outdated state is no better than an unknown one, since a badge cannot show its age.
    pub fn of_component(snapshot: &Snapshot, id: ComponentId) -> Self {
        let component = snapshot.components().find(|it| it.id == id && !snapshot.is_stale);
        Self::state(&snapshot.page, component.map_or(State::Unknown, |it| it.state))
    }

    fn state(page: &Page, state: State) -> Self {
        let words = Words::of(page.language);
        Self::new(words.get("badge-status"), words.state(state), Some(state))
    }

    pub fn uptime(page: &Page, period: &str, percent: Option<f64>) -> Self {
        let words = Words::of(page.language);
        let state = percent.map_or(State::Unknown, |percent| match percent {
            99.9.. => State::Operational,
            99.0.. => State::Degraded,
            95.0.. => State::PartialOutage,
            _ => State::MajorOutage,
        });
        let value = percent.map_or_else(|| words.state(state), |percent| words.percent(percent));
        Self::new(format!("{} {period}", words.get("badge-uptime")), value, Some(state))
    }

    pub fn response(page: &Page, period: &str, milliseconds: Option<u32>) -> Self {
        let words = Words::of(page.language);
        let label = format!("{} {period}", words.get("badge-response"));
        match milliseconds {
            Some(milliseconds) => Self::new(label, format!("{milliseconds} ms"), None),
            None => Self::new(label, words.state(State::Unknown), Some(State::Unknown)),
        }
    }

    pub fn expiry(page: &Page, of: Expiring, days_left: Option<i64>) -> Self {
        let words = Words::of(page.language);
        let (value, state) = match days_left {
            None => (words.state(State::Unknown), State::Unknown),
            Some(..0) => (words.get("badge-expired"), State::MajorOutage),
            Some(days @ ..14) => (words.with("days", [("count", days)]), State::Degraded),
            Some(days) => (words.with("days", [("count", days)]), State::Operational),
        };
        Self::new(words.get(&format!("badge-{of}")), value, Some(state))
    }

    pub(crate) fn of_page(snapshot: &Snapshot) -> Self {
        let words = Words::of(snapshot.page.language);
        match Verdict::of(snapshot).state {
            _ if snapshot.is_stale => Self::state(&snapshot.page, State::Unknown),
            Some(state) => Self::state(&snapshot.page, state),
            None => Self::new(words.get("badge-status"), words.get("badge-incident"), None),
        }
    }

    pub fn labelled(self, label: &str) -> Self {
        let label = printable(label, LONGEST_LABEL);
        Self { label, ..self }
    }

    pub fn square(self, is_square: bool) -> Self {
        Self { is_square, ..self }
    }

    pub fn render(&self) -> Rendered {
        Rendered { content_type: "image/svg+xml; charset=utf-8", body: self.to_string() }
    }

    fn new(label: String, value: String, state: Option<State>) -> Self {
        Self { label, value, color: Self::color(state), is_square: false }
    }

    /// Hex digits of a colour that white text can be read on.
    pub(crate) fn color(state: Option<State>) -> &'static str {
        match state {
            Some(State::Operational) => "178656",
            Some(State::Unknown) => "6f717a",
            Some(State::Maintenance) | None => "2a6fd6",
            Some(State::Degraded) => "9a6d00",
            Some(State::PartialOutage) => "c2570a",
            Some(State::MajorOutage) => "d02f38",
        }
    }

    /// Near enough in 11-pixel type; the SVG then fits the text to it.
    fn text_width(text: &str) -> usize {
        let width = |character| match character {
            'i' | 'l' | 'j' | 'I' | '.' | ',' | ' ' | 'f' | 't' | 'r' => 4,
            'm' | 'w' | 'M' | 'W' | '%' | '\u{2e80}'.. => 11,
            _ => 7,
        };
        text.chars().map(width).sum()
    }
}
