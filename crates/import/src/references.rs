//! Items refer to each other by name. Where the item meant does not come over, the name would lead
//! to nothing, or to something else that Belfry has.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::Value;

use crate::item::{Fate, Item, Section};

/// In lower case.
type Names = HashSet<String>;

pub fn drop_left_out(items: &mut [Item]) {
    let [channels, tags, pages, monitors] =
        [Section::Channels, Section::Tags, Section::Pages, Section::Monitors].map(|section| {
            let gone = items.iter().filter(|it| it.section == section && it.has(Fate::LeftOut));
            gone.map(|item| item.name.to_lowercase()).collect::<Names>()
        });
    note_lost_members(items, &monitors);
    for item in items {
        if !drop_from(item.fields.get_mut("notifications"), "channel", &channels).is_empty() {
            item.note(Fate::Weaker, "it alerted a channel that was left out");
        }
        drop_from(item.fields.get_mut("tags"), "name", &tags);
        drop_from(item.fields.get_mut("status_pages"), "slug", &pages);
        drop_monitors(item, &monitors);
        if drop_parent(item, &monitors).is_some() {
            item.note(Fate::Changed, "its group was left out");
        }
    }
}

pub fn drop_strangers(items: &mut [Item], strangers: &HashSet<String>) {
    let strangers: Names = strangers.iter().map(|name| name.to_lowercase()).collect();
    note_lost_members(items, &strangers);
    for item in items {
        for name in drop_monitors(item, &strangers).into_iter().chain(drop_parent(item, &strangers))
        {
            let reason = format!("it comes without `{name}`, which in Belfry is another monitor");
            item.note(Fate::Changed, reason);
        }
    }
}

fn note_lost_members(items: &mut [Item], gone: &Names) {
    let is_monitor = |item: &Item| item.section == Section::Monitors;
    let lost = items.iter().filter(|it| is_monitor(it) && gone.contains(&it.name.to_lowercase()));
    let lost =
        lost.filter_map(|it| Some((it.get("parent").as_str()?.to_lowercase(), it.name.clone())));
    let lost = lost.into_group_map();
    for group in items.iter_mut().filter(|it| is_monitor(it)) {
        for member in lost.get(&group.name.to_lowercase()).into_iter().flatten() {
            group.note(Fate::Weaker, format!("it comes without its member `{member}`"));
        }
    }
}

fn drop_parent(item: &mut Item, gone: &Names) -> Option<String> {
    let parent =
        item.get("parent").as_str().filter(|it| gone.contains(&it.to_lowercase()))?.to_owned();
    item.fields.shift_remove("parent");
    Some(parent)
}

/// From a window or a page.
fn drop_monitors(item: &mut Item, gone: &Names) -> Vec<String> {
    let mut dropped = drop_from(item.fields.get_mut("monitors"), "monitor", gone);
    let sections = item.fields.get_mut("sections").and_then(Value::as_array_mut);
    for section in sections.into_iter().flatten() {
        dropped.extend(drop_from(section.get_mut("monitors"), "monitor", gone));
    }
    dropped
}

/// An entry is a name, or an object with one in `field`. Returns the names that it dropped.
fn drop_from(list: Option<&mut Value>, field: &str, gone: &Names) -> Vec<String> {
    let Some(list) = list.and_then(Value::as_array_mut) else { return Vec::new() };
    let name =
        |entry: &Value| entry.as_str().or(entry[field].as_str()).unwrap_or_default().to_owned();
    let dropped = list.extract_if(.., |entry| gone.contains(&name(entry).to_lowercase()));
    dropped.map(|entry| name(&entry)).collect()
}
