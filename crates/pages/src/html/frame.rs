//! What every HTML document shares: its head, header and footer, links and times.

use askama::filters::Safe;
use belfry_domain::Time;
use belfry_domain::incident::{Impact, Language, Severity};
use belfry_domain::word::Word;

use crate::snapshot::{Incident, Page, State};
use crate::verdict::{NOTICE, Verdict};
use crate::words::Words;
use crate::{Badge, Document, Placement, Snapshot, prose};

pub struct Frame<'a> {
    pub page: &'a Page,
    pub words: &'static Words,
    /// None in a dialog, which must give nothing away and must not refresh under a visitor's hands.
    pub news: Option<News>,
    placement: Placement,
    /// The way from this document to the page's own folder.
    root: String,
}

pub struct News {
    pub verdict: Verdict,
    pub taken_at: Time,
    pub is_stale: bool,
}

impl<'a> Frame<'a> {
    pub fn new(snapshot: &'a Snapshot, document: Document, placement: Placement) -> Self {
        let news = (document != Document::Subscribe).then(|| News {
            verdict: Verdict::of(snapshot),
            taken_at: snapshot.taken_at,
            is_stale: snapshot.is_stale,
        });
        Self { news, ..Self::without_news(&snapshot.page, &document.path(placement), placement) }
    }

    pub fn without_news(page: &'a Page, path: &str, placement: Placement) -> Self {
        let root = match (placement, path.matches('/').count()) {
            (Placement::AtSlug, _) => format!("{}/", page.slug),
            (_, 0) => "./".to_owned(),
            (_, depth) => "../".repeat(depth),
        };
        Self { page, words: Words::of(page.language), news: None, placement, root }
    }

    pub fn link(&self, document: Document) -> String {
        format!("{}{}", self.root, document.path(self.placement))
    }

    /// Files have no server behind them to take a form.
    pub fn takes_forms(&self) -> bool {
        self.placement != Placement::Files
    }

    pub fn is_translated(&self) -> bool {
        self.page.language != Language::English
    }

    /// In UTC, for the script to put into the visitor's zone.
    pub fn time(&self, time: &Time) -> Safe<String> {
        Safe(format!(r#"<time datetime="{time}">{}</time>"#, self.words.moment(*time)))
    }

    pub fn prose(&self, markdown: &str) -> Safe<String> {
        Safe(prose::html(markdown))
    }

    pub fn sign(&self, tone: impl std::fmt::Display) -> Safe<String> {
        Safe(format!(r##"<svg class="sign" aria-hidden="true"><use href="#{tone}"/></svg>"##))
    }

    pub fn tone(&self, incident: &Incident) -> &'static str {
        match (incident.impact(), incident.severity) {
            (Impact::Operational, Severity::Success) => State::Operational.as_str(),
            (Impact::Operational, _) => NOTICE,
            (impact, _) => State::from(impact).as_str(),
        }
    }

    /// "Resolved after …", or the stage of an open incident.
    pub fn outcome(&self, incident: &Incident) -> String {
        match incident.resolved_at {
            // One that was written up afterwards does not say how long it took.
            Some(end) if end > incident.started_at => {
                let span = self.words.span(end.since(incident.started_at));
                self.words.with("resolved-after", [("span", span)])
            }
            _ => self.words.stage(incident.stage),
        }
    }

    /// The page's own, or else a dot by which the browser's tab gives the answer too.
    pub fn icon_url(&self) -> String {
        if let Some(url) = &self.page.look.favicon_url {
            return url.clone();
        }
        let state = self.news.as_ref().map_or(Some(State::Unknown), |news| news.verdict.state);
        format!(
            "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'%3E\
             %3Ccircle cx='1' cy='1' r='.8' fill='%23{}'/%3E%3C/svg%3E",
            Badge::color(state)
        )
    }

    pub fn style(&self) -> Safe<String> {
        let look = &self.page.look;
        let accent = look.accent_color.as_ref().map(|color| format!(":root{{--brand:{color}}}"));
        // Without a "<" there is no way out of the style element.
        let own = (accent.unwrap_or_default() + &look.custom_css).replace('<', "\\3c ");
        Safe(format!("{}{own}", include_str!("../../assets/page.css")))
    }
}
