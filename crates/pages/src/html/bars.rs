//! A component's days as SVG, one unit wide each. Quiet days share a path, so a page's weight
//! follows what has happened and hardly the number of days.

use std::time::Duration;

use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_domain::{Time, word_enum};
use itertools::Itertools;

use super::Frame;
use crate::snapshot::{Component, Day, Incident, State};
use crate::{Document, Month, Snapshot};

word_enum! {
    pub enum Shade {
        Up = "up",
        Brief = "brief",
        Long = "long",
        Severe = "severe",
        Planned = "planned",
        Blank = "blank",
    }
}

impl Shade {
    fn of(day: &Day, had_incident: bool, is_still_down: bool) -> Self {
        match day.down {
            // An outage is not called minor while nobody knows how long it will last.
            down if down >= HOUR || is_still_down => Self::Severe,
            down if down >= 5 * MINUTE => Self::Long,
            down if !(down + day.degraded).is_zero() || had_incident => Self::Brief,
            _ if !day.maintenance.is_zero() => Self::Planned,
            _ if day.was_watched => Self::Up,
            _ => Self::Blank,
        }
    }

    /// Height tells the shades apart where colour cannot: trouble stands tall, and no data is a dot.
    fn stroke(self, position: usize) -> String {
        let (top, length) = match self {
            Self::Blank => (16, 0),
            Self::Planned => (12, 8),
            Self::Up => (8, 16),
            Self::Brief | Self::Long | Self::Severe => (3, 26),
        };
        format!("M{position} {top}v{length}")
    }
}

#[derive(Default)]
pub struct Bars {
    pub up: String,
    pub blank: String,
    pub notable: Vec<Bar>,
}

pub struct Bar {
    pub shade: Shade,
    pub stroke: String,
    pub story: String,
    pub link: Option<String>,
}

impl Bars {
    /// `incidents` are those that name the component, newest first.
    pub fn new(
        component: &Component,
        incidents: &[&Incident],
        now: Time,
        frame: &Frame,
    ) -> Option<Self> {
        let days = &component.uptime.as_ref()?.days;
        let mut bars = Self::default();
        for (position, day) in days.iter().enumerate() {
            let start = Snapshot::first_day(now) + DAY * position as u32;
            let was_open = |it: &&Incident| {
                it.started_at < start + DAY && it.resolved_at.unwrap_or(now) >= start
            };
            let incidents = incidents.iter().copied().filter(was_open).collect_vec();
            let is_still_down = start + DAY > now && component.state == State::MajorOutage;
            match Shade::of(day, !incidents.is_empty(), is_still_down) {
                Shade::Up => bars.up += &Shade::Up.stroke(position),
                Shade::Blank => bars.blank += &Shade::Blank.stroke(position),
                shade => bars.notable.push(Bar {
                    shade,
                    stroke: shade.stroke(position),
                    story: story(start, day, &incidents, frame),
                    link: link(start, &incidents, frame),
                }),
            }
        }
        Some(bars)
    }
}

/// The date, how long each kind of trouble lasted, and the incidents' titles: a line each.
fn story(start: Time, day: &Day, incidents: &[&Incident], frame: &Frame) -> String {
    const MOST_TITLES: usize = 3;

    let spans =
        [("day-down", day.down), ("day-degraded", day.degraded), ("day-planned", day.maintenance)];
    let spans = spans.into_iter().filter(|(_, span)| *span > Duration::ZERO);
    [frame.words.day(start)]
        .into_iter()
        .chain(spans.map(|(key, span)| frame.words.with(key, [("span", frame.words.span(span))])))
        .chain(incidents.iter().take(MOST_TITLES).map(|incident| incident.title.clone()))
        .join("\n")
}

fn link(start: Time, incidents: &[&Incident], frame: &Frame) -> Option<String> {
    Some(match incidents {
        [] => return None,
        [only] => frame.link(Document::Incident(only.id)),
        [newest, ..] => {
            let month = frame.link(Document::History(Some(Month::of(start))));
            format!("{month}#incident-{}", newest.id)
        }
    })
}

/// Mean response times, day by day beneath the bars, on a scale that starts at zero.
pub struct Chart {
    pub line: String,
    pub caption: String,
}

impl Chart {
    const HEIGHT: u64 = 28;

    pub fn new(days: &[Option<u32>], frame: &Frame) -> Option<Self> {
        // A single day makes no line.
        days.iter().flatten().nth(1)?;
        let highest_ms = days.iter().copied().flatten().max()?;
        let latest_ms = days.iter().copied().flatten().next_back()?;
        let mut line = String::new();
        let mut previous = None;
        for (position, milliseconds) in days.iter().enumerate() {
            let depth = milliseconds.map(|milliseconds| {
                let height = u64::from(milliseconds) * Self::HEIGHT / u64::from(highest_ms.max(1));
                (2 + Self::HEIGHT - height) as i64
            });
            line += &match (previous, depth) {
                (_, None) => String::new(),
                (None, Some(depth)) => format!("M{position} {depth}l0 0"),
                (Some(previous), Some(depth)) => format!(" 1 {}", depth - previous),
            };
            previous = depth;
        }
        let caption =
            frame.words.with("response", [("latest", latest_ms), ("highest", highest_ms)]);
        Some(Self { line, caption })
    }
}
