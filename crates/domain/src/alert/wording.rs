//! The words of an alert or a digest, as plain text. Markup is each provider's business.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use super::{About, Alert, Event};
use crate::Time;
use crate::text::{one_line, shorten, span};

/// How many monitors a digest names under each heading.
const MOST_LISTED: usize = 25;
const LONGEST_LISTED_REASON: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    /// One line.
    pub title: String,
    /// Lines, the most telling first, so that cutting its end costs least. Never empty.
    pub body: String,
    pub tone: Tone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Warning,
    Good,
    Neutral,
}

impl Event {
    pub fn tone(self) -> Tone {
        match self {
            Self::Down | Self::Escalation | Self::Reminder | Self::Trouble => Tone::Bad,
            Self::Flapping | Self::Degraded | Self::CertExpiring | Self::DomainExpiring => {
                Tone::Warning
            }
            Self::Up | Self::TroubleEnded => Tone::Good,
            Self::Unwatched | Self::Draft | Self::Notice | Self::Test => Tone::Neutral,
        }
    }

    /// Follows a count of monitors in a digest.
    fn heading(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Escalation | Self::Reminder => "still down",
            Self::Flapping => "flapping",
            Self::Degraded => "degraded",
            Self::CertExpiring => "with an expiring certificate",
            Self::DomainExpiring => "with an expiring domain",
            Self::Up => "up again",
            _ => "with other news",
        }
    }
}

impl Alert {
    pub fn text(&self) -> Text {
        let target = self.monitor().map(|it| it.target.as_str()).filter(|it| !it.is_empty());
        let message = &self.finding.message;
        let diagnosis = self.finding.diagnosis.as_ref();
        let lines = [
            diagnosis.cloned(),
            Some(message.clone()).filter(|_| diagnosis.is_none_or(|it| !it.contains(message))),
            (self.event == Event::Flapping).then(|| {
                "It keeps going down and up. The next alert comes when it settles.".into()
            }),
            self.dependents_line(),
            target.map(|target| format!("Target: {target}")),
            Some(format!("Time: {}", readable(self.at))),
        ];
        let body = lines.into_iter().flatten().filter(|line| !line.is_empty()).join("\n");
        Text { title: self.headline(), body, tone: self.event.tone() }
    }

    pub fn headline(&self) -> String {
        let name = self.name();
        let lasted = |word| self.duration().map_or(String::new(), |it| format!(" {word} {it}"));
        let what = if self.event == Event::DomainExpiring { "domain" } else { "certificate" };
        match (self.event, self.expires_in_days) {
            _ if self.monitor().is_none() => name,
            (Event::Down, _) => format!("{name} is down"),
            (Event::Degraded, _) => format!("{name} is degraded"),
            (Event::Flapping, _) => format!("{name} is flapping"),
            (Event::Up, _) => format!("{name} is up again{}", lasted("after")),
            (Event::Reminder, _) => format!("{name} is still down{}", lasted("after")),
            (Event::Escalation, _) => format!("Escalated: {name} has been down{}", lasted("for")),
            (Event::Unwatched, _) => format!("{name} was paused or deleted"),
            (_, Some(..0)) => format!("The {what} of {name} has expired"),
            (_, Some(0)) => format!("The {what} of {name} expires within a day"),
            (_, Some(1)) => format!("The {what} of {name} expires in 1 day"),
            (_, Some(days)) => format!("The {what} of {name} expires in {days} days"),
            (_, None) => name,
        }
    }

    /// The headline and the reason, on one line.
    pub fn summary(&self) -> String {
        [self.headline()].into_iter().chain(self.reason()).join(": ")
    }

    /// The monitor's name or the notice's title, on one line.
    pub fn name(&self) -> String {
        one_line(match &self.about {
            About::Monitor(monitor) => &monitor.name,
            About::Topic(title) => title,
        })
    }

    pub fn duration(&self) -> Option<String> {
        self.seconds.map(|seconds| span(Duration::from_secs(seconds)))
    }

    fn reason(&self) -> Option<String> {
        let reason = one_line(self.finding.diagnosis.as_ref().unwrap_or(&self.finding.message));
        (!reason.is_empty() && self.event != Event::Up).then_some(reason)
    }

    fn dependents_line(&self) -> Option<String> {
        let names = &self.dependents.names;
        let more = and_more(self.dependents.count - names.len());
        (!names.is_empty()).then(|| format!("Depending on it: {}{more}", names.join(", ")))
    }

    /// `opening` is the alert that this one ends, if that is in the same digest.
    fn digest_line(&self, opening: Option<&Self>) -> String {
        let detail = match self.event {
            Event::Up => {
                let was = opening.map(|alert| format!("was {}", alert.event.heading()));
                let after = self.duration().map(|lasted| format!("up after {lasted}"));
                let parts = [was, opening.and_then(Self::reason), after];
                Some(parts.into_iter().flatten().join("; ")).filter(|parts| !parts.is_empty())
            }
            _ => self.reason(),
        };
        let detail = detail.map(|detail| shorten(&detail, LONGEST_LISTED_REASON).into_owned());
        let detail = detail.into_iter().chain(self.dependents_line()).join(" ");
        let colon = if detail.is_empty() { "" } else { ": " };
        format!("• {}{colon}{detail}", self.name())
    }
}

impl Text {
    /// Many alerts as one. Each monitor appears once, with its latest news.
    pub fn digest(alerts: &[Alert]) -> Self {
        let latest = alerts.iter().rev().unique_by(|alert| {
            (alert.monitor().map(|monitor| monitor.id), alert.expires_in_days.is_some())
        });
        let latest = latest.collect_vec().into_iter().rev().sorted_by_key(|alert| alert.event);
        let openings = alerts.iter().rev().filter(|alert| !alert.event.closes());
        let openings: HashMap<_, _> = openings.map(|alert| (&alert.key, alert)).collect();
        let line = |alert: &&Alert| alert.digest_line(openings.get(&alert.key).copied());
        let (mut counts, mut lines) = (Vec::new(), Vec::new());
        for (heading, group) in &latest.chunk_by(|alert| alert.event.heading()) {
            let group = group.collect_vec();
            let noun = match (counts.is_empty(), group.len()) {
                (false, _) => "",
                (true, 1) => "monitor ",
                (true, _) => "monitors ",
            };
            counts.push(format!("{} {noun}{heading}", group.len()));
            lines.push(format!("{} {heading}:", group.len()));
            lines.extend(group.iter().take(MOST_LISTED).map(line));
            if group.len() > MOST_LISTED {
                lines.push(format!("•{}", and_more(group.len() - MOST_LISTED)));
            }
        }
        let tones = alerts.iter().rev().unique_by(|it| &it.key).map(|alert| alert.event.tone());
        let tone = tones.min().unwrap_or(Tone::Neutral);
        Self { title: counts.join(", "), body: lines.join("\n"), tone }
    }
}

pub(super) fn readable(time: Time) -> String {
    time.timestamp().strftime("%F %T UTC").to_string()
}

fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}
