//! Maintenance as an iCalendar feed: an event for each turn, in UTC.

use belfry_domain::Time;
use icalendar::{Calendar, Component, Event};
use itertools::Itertools;

use crate::Snapshot;
use crate::snapshot::Maintenance;
use crate::words::Words;

pub fn render(snapshot: &Snapshot) -> String {
    let event = |item: &Maintenance| {
        let affected = Words::of(snapshot.page.language).affected(&item.affected);
        let description = [&item.description].into_iter().chain(&affected).join("\n\n");
        // A turn that has no end yet is shown as far as it has come.
        let end = item.turn.known_end().unwrap_or(snapshot.taken_at);
        Event::new()
            .uid(&format!("{}@{}", item.key(), snapshot.page.slug))
            .summary(&text(&item.title))
            .description(&text(description.trim()))
            .add_property("DTSTAMP", stamp(item.announced_at))
            .add_property("DTSTART", stamp(item.turn.start))
            .add_property("DTEND", stamp(end))
            .add_property("TRANSP", "TRANSPARENT")
            .url(&snapshot.page.url)
            .done()
    };
    let mut calendar: Calendar = snapshot.maintenance.iter().map(event).collect();
    calendar.name(&snapshot.page.title.replace(char::is_control, " ")).to_string()
}

fn text(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', "")
}

fn stamp(time: Time) -> String {
    time.timestamp().strftime("%Y%m%dT%H%M%SZ").to_string()
}
