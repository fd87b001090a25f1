//! Vigilant Vole's configuration export. Most of its fields are Belfry's too, with other defaults.

mod channels;
mod monitors;

use belfry_domain::secret::MASK;
use itertools::Itertools;
use serde_json::Value;

use crate::fields::Fields;
use crate::item::{Fate, Item, Section};
use crate::{Document, Import, Tool};

const MASKED: &str = "its secrets are masked; export with secrets, and import again";

const PALETTE: [(&str, &str); 13] = [
    ("red", "#dc2626"),
    ("orange", "#ea580c"),
    ("yellow", "#ca8a04"),
    ("green", "#16a34a"),
    ("mint", "#10b981"),
    ("teal", "#0d9488"),
    ("cyan", "#0891b2"),
    ("blue", "#2563eb"),
    ("indigo", "#4f46e5"),
    ("purple", "#9333ea"),
    ("pink", "#db2777"),
    ("brown", "#92400e"),
    ("gray", "#6b7280"),
];

pub fn read(mut file: Fields) -> Import {
    let mut document = Document::default();
    for mut tag in file.parts("tags") {
        let color = tag.text("color").unwrap_or("blue".into());
        let named = PALETTE.iter().find(|(name, _)| color.trim().eq_ignore_ascii_case(name));
        let mut item = Item::new(Section::Tags, tag.text("name"));
        item.set("color", named.map_or(color.as_str(), |it| it.1));
        document.add(item);
    }
    let browsers = file.parts("remote_browsers");
    let channels = file.parts("notification_channels").into_iter().map(channels::channel);
    let monitors = file.parts("monitors").into_iter().map(|it| monitors::monitor(it, &browsers));
    let pages = file.parts("status_pages").into_iter().map(page);
    let windows = file.parts("maintenance").into_iter().map(window);
    for mut item in channels.chain(monitors).chain(pages).chain(windows) {
        if item.fields.values().any(|value| value.to_string().contains(MASK)) {
            item.note(Fate::LeftOut, MASKED);
        }
        document.add(item);
    }
    let reason = "the export does not hold them";
    document.note(Fate::LeftOut, Section::Settings, "incidents and history", reason);
    file.ignore(&["version"]);
    document.note_rest(&file);
    Import::of(Tool::Vole, document)
}

/// Moves these fields over as they are.
fn carry(item: &mut Item, from: &mut Fields, names: &[&str]) {
    for name in names {
        item.set(name, from.take(name));
    }
}

fn page(mut from: Fields) -> Item {
    let mut page = Item::new(Section::Pages, from.text("slug"));
    page.set("published", true).set("show_response", true);
    carry(
        &mut page,
        &mut from,
        &[
            "published",
            "theme",
            "show_uptime",
            "show_response",
            "show_powered_by",
            "refresh_seconds",
        ],
    );
    for name in ["title", "description", "custom_domain", "footer_text"] {
        page.set(name, from.text(name));
    }
    page.copy(&mut from, &[("logo_url", "logo"), ("favicon_url", "favicon")]);
    page.drop_style(from.text("custom_css"));
    match (from.text("password"), from.text("password_hash")) {
        (Some(password), _) if password != MASK => drop(page.set("password", password)),
        (None, None) => {}
        _ => {
            page.set("published", false);
            page.note(Fate::Changed, "its password is not in the export, so it is not published");
        }
    }
    for mut section in from.parts("sections") {
        let name = section.text("name").unwrap_or_default();
        section.texts("monitors").into_iter().for_each(|key| page.show(&name, key.into()));
    }
    page.note_rest(Fate::Changed, &from);
    page
}

fn window(mut from: Fields) -> Item {
    let mut window = Item::new(Section::Maintenance, from.text("title"));
    carry(&mut window, &mut from, &["strategy", "interval_days", "duration_minutes"]);
    for name in ["description", "weekdays", "time_from", "time_to", "timezone", "cron"] {
        window.set(name, from.text(name));
    }
    for name in ["monitors", "status_pages"] {
        window.set(name, from.texts(name).into_iter().map(Value::from).collect_vec());
    }
    for name in ["start_at", "end_at"] {
        window.set(name, from.text(name).map(|utc| format!("{}Z", utc.trim_end_matches('Z'))));
    }
    let last = |day| if day == "-1" { "last" } else { day };
    let days = from.text("month_days");
    window.set(
        "month_days",
        days.as_ref().map(|it| it.split(',').map(str::trim).map(last).join(",")),
    );
    window.set("active", from.flag("active").filter(|active| !active));
    window.note_rest(Fate::Changed, &from);
    window
}
