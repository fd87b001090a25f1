//! Gatus's dashboard, announcements and maintenance.

use belfry_domain::Time;
use belfry_domain::incident::Severity;
use belfry_domain::text::shorten;
use itertools::Itertools;

use crate::fields::Fields;
use crate::item::{Fate, Item, Section, one_line};
use crate::{Document, Incident};

const WEEK: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub fn page(mut ui: Fields, has_login: bool) -> Item {
    let mut page = Item::new(Section::Pages, Some("services".into()));
    let titles = [ui.text("header"), ui.text("title")];
    page.set("title", one_line(&titles.into_iter().flatten().next().unwrap_or("Status".into())));
    page.copy(&mut ui, &[("description", "description"), ("logo_url", "logo")]);
    page.set("favicon_url", ui.part("favicon").text("default"));
    page.set("published", !has_login).drop_style(ui.text("custom-css"));
    if has_login {
        page.note(Fate::Changed, "it is not published, since Gatus asked for a login");
    }
    page.note_rest(Fate::Changed, &ui);
    page
}

pub fn window(title: String, mut from: Fields, monitors: &[String]) -> Item {
    let mut window = Item::new(Section::Maintenance, Some(title));
    window.set("monitors", monitors).set("timezone", from.text("timezone"));
    window.set("active", from.flag("enabled").filter(|enabled| !enabled));
    let start = from.read("start", |text| text.trim().parse::<jiff::civil::Time>().ok());
    let length = from.read("duration", super::duration).filter(|it| it.as_secs() <= 86_400);
    let days = from.texts("every");
    let number = |day: &String| WEEK.iter().position(|it| it.eq_ignore_ascii_case(day.trim()));
    let days: Option<Vec<_>> = days.iter().map(number).collect();
    let (Some(start), Some(length), Some(days)) = (start, length, days) else {
        window.note(Fate::LeftOut, "its `start`, `duration` or `every` cannot be read");
        return window;
    };
    let minutes = start.hour() as u64 * 60 + start.minute() as u64;
    for (field, at) in
        [("time_from", minutes), ("time_to", minutes + length.as_secs().div_ceil(60))]
    {
        window.set(field, format!("{:02}:{:02}", at / 60 % 24, at % 60));
    }
    window.set("strategy", if days.is_empty() { "daily" } else { "weekly" });
    window.set("weekdays", (!days.is_empty()).then(|| days.iter().map(|day| day + 1).join(",")));
    window.note_rest(Fate::Changed, &from);
    window
}

pub fn announcements(all: Vec<Fields>, page: &str, document: &mut Document) -> Vec<Incident> {
    let mut incidents = Vec::new();
    for mut it in all {
        let body = it.text("message").unwrap_or_default();
        let title = shorten(&one_line(body.lines().next().unwrap_or_default()), 80).into_owned();
        let Some(created_at) = it.read("timestamp", |text| text.parse::<Time>().ok()) else {
            document.note(
                Fate::LeftOut,
                Section::Incidents,
                &title,
                "it has no RFC 3339 timestamp",
            );
            continue;
        };
        let severity = match it.text("type").as_deref() {
            Some("outage") => Severity::Danger,
            Some("warning") => Severity::Warning,
            Some("operational") => Severity::Success,
            _ => Severity::Info,
        };
        let resolved_at = it.is_on("archived").then_some(created_at);
        incidents.push(Incident {
            page: page.into(),
            title,
            body,
            severity,
            created_at,
            resolved_at,
        });
    }
    incidents.sort_by_key(|it| it.created_at);
    // Gatus shows them as a timeline, on which "operational" ends the trouble before it.
    let mut recovery = None;
    for incident in incidents.iter_mut().rev() {
        match incident.severity {
            Severity::Success => recovery = Some(incident.created_at),
            Severity::Info => {}
            _ => incident.resolved_at = recovery.or(incident.resolved_at),
        }
    }
    incidents
}
