//! The Atom feed: an entry for each incident, with its whole timeline, and for coming maintenance.

use std::cmp::Reverse;

use atom_syndication::{Content, Entry, Feed, FixedDateTime, Link, Person, Text};
use belfry_domain::Time;
use itertools::Itertools;

use crate::snapshot::{Incident, Maintenance};
use crate::words::Words;
use crate::{Document, Placement, Snapshot, prose};

const MOST_INCIDENTS: usize = 50;

pub fn render(snapshot: &Snapshot, placement: Placement) -> String {
    let page = &snapshot.page;
    let words = Words::of(page.language);
    let url = |document: Document| document.url(page, placement);
    let incidents = snapshot.incidents.iter().take(MOST_INCIDENTS).map(|incident| {
        let url = url(Document::Incident(incident.id));
        let entry = entry(url, &incident.title, timeline(incident, words), incident.updated_at);
        Entry { published: Some(date(incident.started_at)), ..entry }
    });
    let maintenance = snapshot.coming_maintenance().map(|item| {
        let url = format!("{}#{}", url(Document::Home), item.key());
        entry(url, &item.title, announcement(item, words), item.announced_at)
    });
    let entries =
        incidents.chain(maintenance).sorted_by_key(|it| Reverse(it.updated)).collect_vec();
    let feed = Feed {
        id: page.url.clone(),
        title: plain(&page.title),
        updated: entries.first().map_or(date(page.created_at), |entry| entry.updated),
        authors: vec![Person { name: plain(&page.title).value, ..Person::default() }],
        links: vec![link("alternate", url(Document::Home)), link("self", url(Document::Feed))],
        lang: Some(page.language.to_string()),
        entries,
        ..Feed::default()
    };
    feed.to_string()
}

fn entry(url: String, title: &str, html: String, updated_at: Time) -> Entry {
    let content = Content {
        value: Some(plain(&html).value),
        content_type: Some("html".into()),
        ..Content::default()
    };
    Entry {
        id: url.clone(),
        title: plain(title),
        updated: date(updated_at),
        links: vec![link("alternate", url)],
        content: Some(content),
        ..Entry::default()
    }
}

fn timeline(incident: &Incident, words: &Words) -> String {
    let postmortem = incident.postmortem.iter().map(|text| part(words.get("postmortem"), text));
    let updates = incident.updates.iter().map(|update| part(words.byline(update), &update.body));
    postmortem.chain(updates).collect()
}

fn announcement(item: &Maintenance, words: &Words) -> String {
    part(words.turn(item.turn), &item.description)
}

/// The heading is made of the catalogue's words only, and so needs no escaping.
fn part(heading: String, markdown: &str) -> String {
    format!("<p><strong>{heading}</strong></p>{}", prose::html(markdown))
}

/// Without the characters that XML cannot hold even when they are escaped.
fn plain(text: &str) -> Text {
    let is_barred = |it: char| it < ' ' && it != '\n' || matches!(it, '\u{fffe}' | '\u{ffff}');
    Text::plain(text.replace(is_barred, " "))
}

fn link(relation: &str, href: String) -> Link {
    Link { rel: relation.into(), href, ..Link::default() }
}

fn date(time: Time) -> FixedDateTime {
    time.to_string().parse().expect("a Time prints as RFC 3339")
}
