//! All that the public may know of a page at one moment.

use std::time::Duration;

use belfry_domain::id::{ComponentId, IncidentId, PageId, SectionId, UpdateId, WindowId};
use belfry_domain::incident::{Impact, Language, Severity, Stage};
use belfry_domain::maintenance::Turn;
use belfry_domain::page::Theme;
use belfry_domain::time::DAY;
use belfry_domain::{Time, word_enum};
use itertools::Itertools;

/// How many UTC days of history a component shows, today included.
pub const DAYS_SHOWN: u32 = 90;

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub page: Page,
    pub taken_at: Time,
    /// A newer one was wanted, and could not be taken.
    pub is_stale: bool,
    pub sections: Vec<Section>,
    /// Newest first.
    pub incidents: Vec<Incident>,
    /// Past, running and coming turns, earliest first.
    pub maintenance: Vec<Maintenance>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub id: PageId,
    pub slug: String,
    pub title: String,
    pub description: String,
    /// The page's own address, in full and without a final slash.
    pub url: String,
    pub language: Language,
    pub look: Look,
    /// Markdown.
    pub footer: String,
    pub refresh_seconds: u32,
    pub is_protected: bool,
    pub takes_email_subscribers: bool,
    pub takes_webhook_subscribers: bool,
    pub created_at: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Look {
    pub theme: Theme,
    pub logo_url: Option<String>,
    pub favicon_url: Option<String>,
    pub accent_color: Option<String>,
    pub custom_css: String,
    pub shows_powered_by: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    pub id: SectionId,
    pub name: String,
    pub components: Vec<Component>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Component {
    pub id: ComponentId,
    pub name: String,
    pub description: String,
    pub state: State,
    /// None without a monitor, and on a page that shows no uptime.
    pub uptime: Option<Uptime>,
    /// The mean on each of the [`DAYS_SHOWN`], oldest first. Empty on a page that shows none.
    pub response_ms: Vec<Option<u32>>,
    pub created_at: Time,
}

word_enum! {
    /// How a component is doing. The later of two states wins over the earlier.
    pub enum State {
        Operational = "operational",
        Unknown = "unknown",
        Maintenance = "under_maintenance",
        Degraded = "degraded_performance",
        PartialOutage = "partial_outage",
        MajorOutage = "major_outage",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Uptime {
    /// None until some time has been watched.
    pub percent: Option<f64>,
    /// The [`DAYS_SHOWN`], oldest first.
    pub days: Vec<Day>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Day {
    pub was_watched: bool,
    pub down: Duration,
    pub degraded: Duration,
    pub maintenance: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    pub id: IncidentId,
    pub title: String,
    pub stage: Stage,
    pub severity: Severity,
    pub is_pinned: bool,
    pub started_at: Time,
    pub updated_at: Time,
    pub resolved_at: Option<Time>,
    pub affected: Vec<Affected>,
    /// Newest first. The last is the opening message.
    pub updates: Vec<Update>,
    /// Markdown.
    pub postmortem: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Affected {
    pub component: ComponentId,
    pub name: String,
    /// As last stated, if ever.
    pub impact: Option<Impact>,
    /// The worst that the incident has stated for it, if it has stated any.
    pub worst_impact: Option<Impact>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Update {
    /// None for the opening message.
    pub id: Option<UpdateId>,
    pub stage: Stage,
    /// Markdown.
    pub body: String,
    pub at: Time,
    pub is_automatic: bool,
    /// The last line of its body says only that it is automatic.
    pub is_signed: bool,
}

/// One turn of a window that the page announces.
#[derive(Debug, Clone, PartialEq)]
pub struct Maintenance {
    pub window: WindowId,
    pub title: String,
    /// Markdown.
    pub description: String,
    pub turn: Turn,
    pub announced_at: Time,
    pub affected: Vec<Affected>,
}

impl Snapshot {
    pub fn components(&self) -> impl Iterator<Item = &Component> + Clone {
        self.sections.iter().flat_map(|section| &section.components)
    }

    pub fn incident(&self, id: IncidentId) -> Option<&Incident> {
        self.incidents.iter().find(|incident| incident.id == id)
    }

    pub(crate) fn open_incidents(&self) -> impl Iterator<Item = &Incident> {
        self.incidents.iter().filter(|incident| incident.resolved_at.is_none())
    }

    /// The running or next turn of each window.
    pub(crate) fn coming_maintenance(&self) -> impl Iterator<Item = &Maintenance> {
        let unfinished = self.maintenance.iter().filter(|it| it.turn.end > self.taken_at);
        unfinished.unique_by(|it| it.window)
    }

    /// The start of the first of the [`DAYS_SHOWN`] at `now`.
    pub fn first_day(now: Time) -> Time {
        now.floor(DAY) - DAY * (DAYS_SHOWN - 1)
    }
}

impl Section {
    pub(crate) fn state(&self) -> State {
        self.components.iter().map(|component| component.state).max().unwrap_or(State::Unknown)
    }
}

impl Incident {
    /// The worst that it has been: as its components say, or else as its severity does.
    pub(crate) fn impact(&self) -> Impact {
        self.worst_stated().unwrap_or(self.severity.into())
    }

    /// The same, as it stands now.
    pub(crate) fn present_impact(&self) -> Impact {
        let stated = self.affected.iter().filter_map(|affected| affected.impact).max();
        self.worst_stated().map_or(self.severity.into(), |_| stated.unwrap_or(Impact::Operational))
    }

    fn worst_stated(&self) -> Option<Impact> {
        let stated = self.affected.iter().filter_map(|affected| affected.worst_impact).max();
        stated.filter(|impact| *impact > Impact::Operational)
    }
}

impl Update {
    /// For where a mark beside it already says that it is automatic.
    pub(crate) fn unsigned_body(&self) -> &str {
        let parts = self.body.trim_end().rsplit_once('\n');
        parts.filter(|_| self.is_automatic && self.is_signed).map_or(&self.body, |(body, _)| body)
    }
}

impl Maintenance {
    /// Tells this turn from every other of any window.
    pub(crate) fn key(&self) -> String {
        format!("maintenance-{}-{}", self.window, self.turn.start.timestamp().as_second())
    }

    pub(crate) fn is_running(&self, now: Time) -> bool {
        (self.turn.start..self.turn.end).contains(&now)
    }
}

impl From<Impact> for State {
    fn from(impact: Impact) -> Self {
        match impact {
            Impact::Operational => Self::Operational,
            Impact::DegradedPerformance => Self::Degraded,
            Impact::PartialOutage => Self::PartialOutage,
            Impact::MajorOutage => Self::MajorOutage,
        }
    }
}
