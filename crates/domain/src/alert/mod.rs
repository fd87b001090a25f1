//! Messages to operators: what one says, whether to send it, and when.

mod decide;
pub mod inbound;
mod letter;
pub mod pace;
mod review;
#[cfg(test)]
mod tests;
mod watch;
mod wording;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::decide::{Audience, Dependency, Link, Reason, Setting};
pub use self::letter::{Letter, Mail};
pub use self::review::Review;
pub use self::watch::{Acknowledgement, Standing, Thread, Watch};
pub use self::wording::{Text, Tone};
use crate::id::MonitorId;
use crate::status::TroubleChange;
use crate::text::span;
use crate::{Cause, Time, word_enum};

/// It holds no secret, so it is stored and logged as it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub event: Event,
    pub at: Time,
    /// Shared by an alert, its reminders and the recovery that ends it, and by nothing else.
    pub key: String,
    pub about: About,
    pub finding: Finding,
    /// How long the trouble has lasted, or did last.
    pub seconds: Option<u64>,
    /// Negative once it has expired.
    pub expires_in_days: Option<i64>,
    pub dependents: Dependents,
    /// Where to read more, under Belfry's public URL.
    pub path: String,
}

impl Alert {
    /// News that is not about one monitor's status. A [`Event::TroubleEnded`] takes the `key` of
    /// the [`Event::Trouble`] that it ends.
    pub fn notice(
        event: Event,
        key: impl Into<String>,
        title: impl Into<String>,
        text: impl Into<String>,
        at: Time,
    ) -> Self {
        let finding = Finding { message: text.into(), ..Finding::default() };
        Self { finding, ..Self::new(event, key.into(), About::Topic(title.into()), at) }
    }

    pub fn of_trouble(change: &TroubleChange, now: Time) -> Self {
        let TroubleChange { trouble, probe, since, message, .. } = change;
        let whose = probe.as_ref().map(|name| format!("probe-{name}-")).unwrap_or_default();
        let key = format!("{whose}{trouble}-{}", since.millis());
        let title = trouble.title(probe.as_deref());
        if change.ongoing {
            Self::notice(Event::Trouble, key, title, message, now)
        } else {
            let text = format!("It lasted {}.", span(now.since(*since)));
            Self::notice(Event::TroubleEnded, key, format!("Over: {title}"), text, now)
        }
    }

    pub fn at_path(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn new(event: Event, key: String, about: About, at: Time) -> Self {
        let path = match &about {
            About::Monitor(monitor) => format!("/monitors/{}", monitor.id),
            About::Topic(_) => "/".into(),
        };
        let (finding, dependents) = <_>::default();
        Self {
            event,
            at,
            key,
            about,
            finding,
            seconds: None,
            expires_in_days: None,
            dependents,
            path,
        }
    }

    pub fn monitor(&self) -> Option<&Subject> {
        match &self.about {
            About::Monitor(monitor) => Some(monitor),
            About::Topic(_) => None,
        }
    }
}

word_enum! {
    /// In the order that a digest lists them.
    pub enum Event {
        Down = "down",
        Escalation = "escalation",
        Reminder = "reminder",
        Flapping = "flapping",
        Degraded = "degraded",
        CertExpiring = "cert_expiring",
        DomainExpiring = "domain_expiring",
        Up = "up",
        /// The monitor was paused or deleted while a page was open for it.
        Unwatched = "unwatched",
        /// The responder wrote a draft that waits for approval.
        Draft = "draft",
        /// Anything else that an operator should know.
        Notice = "notice",
        /// Belfry itself cannot do its job.
        Trouble = "trouble",
        TroubleEnded = "trouble_ended",
        Test = "test",
    }
}

impl Event {
    /// Whether it ends what an earlier alert with the same key began.
    pub fn closes(self) -> bool {
        matches!(self, Self::Up | Self::Unwatched | Self::TroubleEnded)
    }

    /// Whether it can wait for office hours.
    pub fn can_wait(self) -> bool {
        matches!(
            self,
            Self::Degraded | Self::CertExpiring | Self::DomainExpiring | Self::Draft | Self::Notice
        )
    }
}

word_enum! {
    /// How a kind of channel takes its alerts.
    pub enum Style {
        /// Read by people, who get a storm as one digest.
        Digest = "digest",
        /// Read by a program, which gets one message for each alert.
        Single = "single",
        /// Opens and closes one page for each key.
        Paging = "paging",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Monitor(Subject),
    /// A notice's title.
    Topic(String),
}

/// A monitor, as an alert names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub id: MonitorId,
    pub name: String,
    pub monitor_type: String,
    /// Masked.
    pub target: String,
}

/// What the check behind an alert found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub message: String,
    pub cause: Option<Cause>,
    /// The diagnosis's summary.
    pub diagnosis: Option<String>,
    pub status_code: Option<u16>,
    pub response_ms: Option<u32>,
}

/// The monitors that depend on an alert's, and so send none of their own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Dependents {
    /// The first few.
    pub names: Vec<String>,
    pub count: usize,
}

impl Dependents {
    const MOST_NAMED: usize = 50;

    pub fn add(&mut self, name: String) {
        self.count += 1;
        if self.names.len() < Self::MOST_NAMED {
            self.names.push(name);
        }
    }
}
