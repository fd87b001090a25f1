//! Gatus's configuration. Its dashboard becomes a status page, and its groups become both group
//! monitors and that page's sections.

mod alerts;
mod assertions;
mod channels;
mod condition;
mod endpoint;
mod page;
mod verdict;

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use serde_json::json;

use self::alerts::Alerting;
use crate::fields::Fields;
use crate::item::{Fate, Item, Section};
use crate::{Document, Import, Tool, monitor, variables};

/// No other tool's file has any of these at its top.
pub const KEYS: &[&str] = &["endpoints", "external-endpoints", "suites", "alerting"];

pub fn read(mut file: Fields) -> Import {
    let mut document = Document::default();
    let mut alerting = Alerting::new(file.part("alerting"));
    let mut page = page::page(file.part("ui"), !file.take("security").is_null());
    let polled = file.parts("endpoints").into_iter().map(|it| (it, false));
    let all = polled.chain(file.parts("external-endpoints").into_iter().map(|it| (it, true)));
    let all = all.map(|(mut it, is_external)| (it.text("name"), it, is_external)).collect_vec();
    let uses = all.iter().counts_by(|(name, ..)| name.clone());

    let (mut groups, mut keys) = (HashMap::new(), Vec::new());
    for (name, mut source, is_external) in all {
        let group = source.text("group");
        // An alert must say which of several with one name it is about.
        let mut monitor = monitor::named(match (&group, &name) {
            (Some(group), Some(short)) if uses[&name] > 1 => Some(format!("{group}/{short}")),
            _ => name.clone(),
        });
        let parent = group.clone().map(|group| {
            groups.entry(group).or_insert_with_key(|name| document.add(group_named(name))).clone()
        });
        monitor.set("parent", parent);
        let is_enabled = source.flag("enabled").unwrap_or(true);
        monitor.set("active", (!is_enabled).then_some(false));
        let retries = alerting.link(&mut monitor, &mut source, group.as_deref(), &mut document);
        let windows = source.parts("maintenance-windows");

        let mut domain_monitor = None;
        match source.0.values().find_map(variables::objection) {
            Some(reason) => monitor.note(Fate::LeftOut, reason),
            None if is_external => endpoint::external(&mut monitor, source),
            None => {
                let names = [name.as_deref(), group.as_deref()].map(Option::unwrap_or_default);
                domain_monitor = endpoint::polled(&mut monitor, source, names, retries);
            }
        }
        let public_name = name.filter(|name| uses[&Some(name.clone())] > 1);
        let key = document.add(monitor);
        if is_enabled {
            let component = json!({ "monitor": key, "name": public_name });
            page.show(group.as_deref().unwrap_or_default(), component);
        }
        for window in windows {
            document.add(page::window(
                format!("Maintenance of {key}"),
                window,
                std::slice::from_ref(&key),
            ));
        }
        keys.push(key);
        keys.extend(domain_monitor.map(|it| document.add(it)));
    }
    alerting.add_unused(&mut document);
    let slug = document.add(page);
    if file.has_any(&["maintenance"]) {
        document.add(page::window("Maintenance".into(), file.part("maintenance"), &keys));
    }
    for mut suite in file.parts("suites") {
        let reason = "a suite does not come over; an `http_flow` monitor can do its work";
        document.note(
            Fate::LeftOut,
            Section::Monitors,
            &suite.text("name").unwrap_or_default(),
            reason,
        );
    }
    let incidents = page::announcements(file.parts("announcements"), &slug, &mut document);
    document.note_rest(&file);
    Import { incidents, ..Import::of(Tool::Gatus, document) }
}

fn group_named(name: &str) -> Item {
    let mut group = monitor::named(Some(name.into()));
    group.watch("group", None);
    group
}

/// As Go writes one: `30s`, `1h30m`.
fn duration(text: &str) -> Option<Duration> {
    text.trim().parse::<jiff::SignedDuration>().ok()?.try_into().ok()
}

/// Rounded up. To Gatus, zero means the default.
fn seconds(from: &mut Fields, name: &str) -> Option<u64> {
    from.read(name, duration).map(|it| it.as_millis().div_ceil(1000) as u64).filter(|it| *it > 0)
}
