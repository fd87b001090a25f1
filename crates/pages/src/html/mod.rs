//! The HTML documents. Each is complete without its script, and asks for nothing else.

mod bars;
mod dialog;
mod frame;
mod home;

use askama::Template;
use belfry_domain::incident::Stage;
use belfry_domain::word::Word;
use itertools::Itertools;

pub use self::dialog::Dialog;
pub use self::frame::Frame;
pub use self::home::home;
use crate::snapshot::{Incident, State};
use crate::{Document, Month, Snapshot};

pub const TYPE: &str = "text/html; charset=utf-8";
pub const SCRIPT: &str = include_str!("../../assets/page.js");

/// Images are allowed from afar only because an operator may keep the logo there.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; \
    style-src 'unsafe-inline'; img-src 'self' data: https:; connect-src 'self'; \
    form-action 'self'; base-uri 'none'";

#[derive(Template)]
#[template(path = "incident.html")]
struct IncidentPage<'a> {
    frame: Frame<'a>,
    incident: &'a Incident,
}

impl IncidentPage<'_> {
    fn tone_at(&self, stage: Stage) -> &'static str {
        match stage {
            Stage::Resolved => State::Operational.as_str(),
            _ => self.frame.tone(self.incident),
        }
    }
}

pub fn incident(incident: &Incident, frame: Frame) -> String {
    IncidentPage { frame, incident }.to_string()
}

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame<'a>,
    month: Month,
    heading: String,
    earlier: Option<Month>,
    later: Option<Month>,
    incidents: Vec<&'a Incident>,
}

/// An incident is listed in every month that it was open in.
pub fn history(snapshot: &Snapshot, month: Option<Month>, frame: Frame) -> Option<String> {
    let months = Month::all(snapshot).collect_vec();
    let month = month.unwrap_or(months[0]);
    let position = months.iter().position(|known| *known == month)?;
    let incidents = snapshot.incidents.iter().filter(|incident| {
        let last = Month::of(incident.resolved_at.unwrap_or(snapshot.taken_at));
        (Month::of(incident.started_at)..=last).contains(&month)
    });
    let page = HistoryPage {
        heading: frame.words.with("history-of", [("month", frame.words.month(month))]),
        frame,
        month,
        earlier: months.get(position + 1).copied(),
        later: months[..position].last().copied(),
        incidents: incidents.collect(),
    };
    Some(page.to_string())
}

#[derive(Template)]
#[template(path = "subscribe.html")]
struct SubscribePage<'a> {
    frame: Frame<'a>,
    snapshot: &'a Snapshot,
}

pub fn subscribe(snapshot: &Snapshot, frame: Frame) -> String {
    SubscribePage { frame, snapshot }.to_string()
}
