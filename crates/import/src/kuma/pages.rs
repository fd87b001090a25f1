//! Kuma's status pages and their incidents.

use belfry_domain::Time;
use belfry_domain::incident::Severity;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Names;
use super::database::Database;
use crate::fields::Fields;
use crate::item::{Fate, Item, Section, one_line};
use crate::{Document, Incident, Result};

/// Returns their slugs.
pub fn add(database: &Database, monitors: &Names, document: &mut Document) -> Result<Names> {
    let mut domains = database.links("status_page_cname", "status_page_id")?;
    let mut members = database.links("monitor_group", "group_id")?;
    let weight = |row: &Fields| row.0.get("weight").and_then(Value::as_i64);
    let groups = database.rows("group")?.into_iter().sorted_by_key(|(_, row)| weight(row));
    let mut groups =
        groups.map(|(id, mut row)| (row.number("status_page_id"), (id, row))).into_group_map();
    let mut slugs = Names::new();
    for (id, row) in database.rows("status_page")? {
        let mut page = page(row, domains.remove(&id).unwrap_or_default());
        for (group, mut row) in groups.remove(&Some(id)).into_iter().flatten() {
            let (name, is_public) = (row.text("name").unwrap_or_default(), row.is_on("public"));
            let members = members.remove(&group).into_iter().flatten().filter(|_| is_public);
            let keys = members
                .sorted_by_key(weight)
                .filter_map(|mut it| monitors.get(&it.number("monitor_id")?));
            keys.for_each(|key| page.show(&name, json!(key)));
        }
        slugs.insert(id, document.add(page));
    }
    Ok(slugs)
}

fn page(mut row: Fields, mut domains: Vec<Fields>) -> Item {
    let mut page = Item::new(Section::Pages, row.text("slug"));
    for name in ["title", "description", "footer_text", "theme"] {
        page.set(name, row.text(name));
    }
    page.set("published", row.flag("published"))
        .set("show_powered_by", row.flag("show_powered_by"));
    page.set("refresh_seconds", row.number("auto_refresh_interval"));
    page.set("custom_domain", domains.first_mut().and_then(|it| it.text("domain")));
    if domains.len() > 1 {
        page.note(Fate::Changed, "it keeps only the first of its domains");
    }
    match row.text("icon").filter(|icon| icon != "/icon.svg") {
        Some(file) if file.starts_with('/') => {
            page.note(Fate::Changed, "its logo is not in kuma.db")
        }
        url => drop(page.set("logo_url", url)),
    }
    page.drop_style(row.text("custom_css"));
    let has_analytics = row.text("analytics_id").or(row.text("google_analytics_tag_id")).is_some();
    if row.is_on("show_tags") || row.is_on("show_certificate_expiry") || has_analytics {
        page.note(Fate::Changed, "Belfry's pages have no tags, certificate dates or analytics");
    }
    page
}

pub fn incidents(
    database: &Database,
    slugs: &Names,
    document: &mut Document,
) -> Result<Vec<Incident>> {
    let utc = |text: &str| format!("{text}Z").parse::<Time>().ok();
    let incident = |(_, mut row): (u64, Fields)| {
        let created_at = row.read("created_date", utc).unwrap_or_default();
        let changed_at = row.read("last_updated_date", utc).unwrap_or(created_at);
        let title = one_line(&row.text("title").unwrap_or_default());
        let is_open = row.is_on("active");
        if is_open && !row.is_on("pin") {
            let reason = "it was unpinned, which withdraws it from Kuma's page";
            document.note(Fate::LeftOut, Section::Incidents, &title, reason);
            return None;
        }
        Some(Incident {
            page: slugs.get(&row.number("status_page_id")?)?.clone(),
            title,
            body: row.text("content").unwrap_or_default(),
            severity: match row.text("style").as_deref() {
                Some("danger") => Severity::Danger,
                Some("warning") => Severity::Warning,
                _ => Severity::Info,
            },
            created_at,
            resolved_at: (!is_open).then_some(changed_at.max(created_at)),
        })
    };
    let incidents = database.rows("incident")?.into_iter().filter_map(incident);
    Ok(incidents.sorted_by_key(|it| it.created_at).collect())
}
