//! Kuma's maintenance windows.

use belfry_domain::Time;
use itertools::Itertools;
use jiff::civil::DateTime;

use super::database::Database;
use super::{Names, named};
use crate::fields::Fields;
use crate::item::{Fate, Item, Section};
use crate::{Document, Result};

pub fn add(
    database: &Database,
    monitors: &Names,
    pages: &Names,
    server_zone: &str,
    document: &mut Document,
) -> Result<()> {
    let mut covered = database.links("monitor_maintenance", "maintenance_id")?;
    let mut announced = database.links("maintenance_status_page", "maintenance_id")?;
    for (id, mut row) in database.rows("maintenance")? {
        let mut window = Item::new(Section::Maintenance, row.text("title"));
        window.set("description", row.text("description"));
        window.set("active", row.flag("active").filter(|active| !active));
        window.set("monitors", named(covered.remove(&id), "monitor_id", monitors));
        window.set("status_pages", named(announced.remove(&id), "status_page_id", pages));
        schedule(&mut window, row, server_zone);
        document.add(window);
    }
    Ok(())
}

fn schedule(window: &mut Item, mut row: Fields, server_zone: &str) {
    let strategy = match row.text("strategy").unwrap_or_default().as_str() {
        "manual" => return,
        "single" => "once",
        "cron" => "cron",
        "recurring-interval" if row.0.get("interval_day").is_none_or(|it| it == 1) => "daily",
        "recurring-interval" => "interval",
        "recurring-weekday" => "weekly",
        "recurring-day-of-month" => "monthly",
        other => return window.note(Fate::LeftOut, format!("Belfry has no schedule `{other}`")),
    };
    let zone = row.text("timezone").filter(|it| it != "SAME_AS_SERVER");
    let zone = zone.as_deref().unwrap_or(server_zone);
    window.set("strategy", strategy).set("timezone", zone);
    for (field, column) in [("start_at", "start_date"), ("end_at", "end_date")] {
        let Some(local) = row.text(column) else { continue };
        match local.parse::<DateTime>().and_then(|local| local.in_tz(zone)) {
            Ok(moment) => drop(window.set(field, Time::from(moment.timestamp()))),
            Err(_) => window.note(Fate::LeftOut, "its dates or its time zone cannot be read"),
        }
    }
    for (field, column) in [("time_from", "start_time"), ("time_to", "end_time")] {
        window.set(field, row.text(column).map(|time| time.split(':').take(2).join(":")));
    }
    match strategy {
        "cron" => {
            window.set("cron", row.text("cron"));
            window.set("duration_minutes", row.number("duration").map(|it| it.div_ceil(60)));
        }
        "interval" => drop(window.set("interval_days", row.number("interval_day"))),
        "weekly" => {
            let days = row.unpack("weekdays").texts("weekdays");
            window.set("weekdays", days.iter().map(|day| day.replace('0', "7")).join(","));
        }
        "monthly" => {
            // Kuma offers the other last days of a month, and ignores them.
            let days = row.unpack("days_of_month").texts("days_of_month");
            let days = days.iter().map(|day| day.replace("lastDay1", "last"));
            window.set("month_days", days.filter(|day| !day.contains("Day")).join(","));
        }
        _ => {}
    }
}
