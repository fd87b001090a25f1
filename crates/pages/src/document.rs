//! The documents of a page, and where each lies beneath it.

use std::fmt;
use std::iter;

use belfry_domain::Time;
use belfry_domain::id::IncidentId;
use belfry_domain::word::Word;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::snapshot::Page;
use crate::{Badge, Endpoint, Snapshot, calendar, feed, html, json, markdown, statuspage};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Document {
    Home,
    Incident(IncidentId),
    /// The current month when none is named.
    History(Option<Month>),
    Subscribe,
    Script,
    Feed,
    Calendar,
    Markdown,
    Json,
    Badge,
    Statuspage(Endpoint),
}

/// How the documents are reached, which decides how they link to each other. Links are always
/// relative, so a page works under any path and on any domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placement {
    /// At their paths beneath the page's address.
    Served,
    /// The home page at an address that ends in the slug, with no slash after it.
    AtSlug,
    /// As files, of which the HTML ones end in `.html`.
    Files,
}

pub struct Rendered {
    pub content_type: &'static str,
    pub body: String,
}

const FIXED: [Document; 9] = [
    Document::Home,
    Document::History(None),
    Document::Subscribe,
    Document::Script,
    Document::Feed,
    Document::Calendar,
    Document::Markdown,
    Document::Json,
    Document::Badge,
];

impl Document {
    pub const JSON_PATH: &str = "status.json";

    /// None for an incident or a month that the snapshot does not have.
    pub fn render(self, snapshot: &Snapshot, placement: Placement) -> Option<Rendered> {
        let frame = || html::Frame::new(snapshot, self, placement);
        let (content_type, body) = match self {
            Self::Home => (html::TYPE, html::home(snapshot, frame())),
            Self::Incident(id) => (html::TYPE, html::incident(snapshot.incident(id)?, frame())),
            Self::History(month) => (html::TYPE, html::history(snapshot, month, frame())?),
            Self::Subscribe => (html::TYPE, html::subscribe(snapshot, frame())),
            Self::Script => ("text/javascript; charset=utf-8", html::SCRIPT.to_owned()),
            Self::Feed => {
                ("application/atom+xml; charset=utf-8", feed::render(snapshot, placement))
            }
            Self::Calendar => ("text/calendar; charset=utf-8", calendar::render(snapshot)),
            Self::Markdown => {
                ("text/markdown; charset=utf-8", markdown::render(snapshot, placement))
            }
            Self::Json => ("application/json", json::render(snapshot, placement)),
            Self::Badge => return Some(Badge::of_page(snapshot).render()),
            Self::Statuspage(endpoint) => {
                ("application/json", statuspage::render(snapshot, endpoint, placement))
            }
        };
        Some(Rendered { content_type, body })
    }

    /// The document that is served at `path`, which has no leading slash.
    pub fn at(path: &str) -> Option<Self> {
        let document = match path.split_once('/') {
            Some(("incidents", id)) => Self::Incident(IncidentId(id.parse().ok()?)),
            Some(("history", month)) => Self::History(Some(Month::parse(month)?)),
            Some(("api", rest)) => {
                Self::Statuspage(rest.strip_prefix("v2/")?.strip_suffix(".json")?.parse().ok()?)
            }
            _ => return FIXED.into_iter().find(|it| it.served_path() == Some(path)),
        };
        (document.path(Placement::Served) == path).then_some(document)
    }

    /// Every document that this snapshot has.
    pub fn all(snapshot: &Snapshot) -> impl Iterator<Item = Self> {
        FIXED
            .into_iter()
            .chain(Endpoint::ALL.iter().copied().map(Self::Statuspage))
            .chain(snapshot.incidents.iter().map(|incident| Self::Incident(incident.id)))
            .chain(Month::all(snapshot).map(|month| Self::History(Some(month))))
    }

    pub fn is_html(self) -> bool {
        matches!(self, Self::Home | Self::Incident(_) | Self::History(_) | Self::Subscribe)
    }

    /// Relative to the page's own folder.
    pub fn path(self, placement: Placement) -> String {
        let path = match self {
            Self::Home if placement == Placement::Files => "index".to_owned(),
            Self::Incident(id) => format!("incidents/{id}"),
            Self::History(Some(month)) => format!("history/{month}"),
            Self::Statuspage(endpoint) => format!("api/v2/{endpoint}.json"),
            _ => self.served_path().unwrap_or_default().to_owned(),
        };
        if placement == Placement::Files && self.is_html() { path + ".html" } else { path }
    }

    pub(crate) fn url(self, page: &Page, placement: Placement) -> String {
        format!("{}/{}", page.url, self.path(placement))
    }

    fn served_path(self) -> Option<&'static str> {
        Some(match self {
            Self::Home => "",
            Self::History(None) => "history",
            Self::Subscribe => "subscribe",
            Self::Script => "page.js",
            Self::Feed => "feed.xml",
            Self::Calendar => "maintenance.ics",
            Self::Markdown => "status.md",
            Self::Json => Self::JSON_PATH,
            Self::Badge => "badge.svg",
            Self::Incident(_) | Self::History(Some(_)) | Self::Statuspage(_) => return None,
        })
    }
}

/// A calendar month in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(Date);

impl Month {
    pub(crate) fn of(time: Time) -> Self {
        Self(TimeZone::UTC.to_datetime(time.timestamp()).date().first_of_month())
    }

    /// From the snapshot's month back to that of the page's creation or its oldest incident.
    pub(crate) fn all(snapshot: &Snapshot) -> impl Iterator<Item = Self> + use<> {
        let starts = snapshot.incidents.iter().map(|incident| incident.started_at);
        let oldest = Self::of(starts.fold(snapshot.page.created_at, Time::min));
        iter::successors(Some(Self::of(snapshot.taken_at)), move |month| {
            (*month > oldest).then(|| Self(month.0.saturating_sub(1.month())))
        })
    }

    pub(crate) fn first_day(self) -> Date {
        self.0
    }

    fn parse(text: &str) -> Option<Self> {
        format!("{text}-01").parse().ok().map(Self)
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(f)
    }
}
