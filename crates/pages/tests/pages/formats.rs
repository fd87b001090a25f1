use belfry_domain::time::MINUTE;
use belfry_pages::snapshot::State;
use belfry_pages::{Announcement, Badge, Dialog, Document, Endpoint, Message, Placement, Snapshot};
use serde_json::{Value, json};

use crate::sample::{self, eventful, now, page, render};

const MARKUP: &str = "\"'></style></title><x-evil a=b>&amp;]]>\r\nEND:VEVENT\u{1b}[![i](//x)";

/// [`MARKUP`] in every field that a user supplies.
fn marked_up() -> Snapshot {
    let mut snapshot = eventful();
    let page = &mut snapshot.page;
    let mut fields = vec![&mut page.title, &mut page.description, &mut page.footer];
    let look = &mut page.look;
    fields.push(&mut look.custom_css);
    fields.extend(
        [&mut look.logo_url, &mut look.favicon_url, &mut look.accent_color]
            .map(Option::get_or_insert_default),
    );
    for section in &mut snapshot.sections {
        fields.push(&mut section.name);
        fields.extend(
            section.components.iter_mut().flat_map(|it| [&mut it.name, &mut it.description]),
        );
    }
    for incident in &mut snapshot.incidents {
        fields.extend([&mut incident.title, incident.postmortem.get_or_insert_default()]);
        fields.extend(incident.affected.iter_mut().map(|it| &mut it.name));
        fields.extend(incident.updates.iter_mut().map(|it| &mut it.body));
    }
    for item in &mut snapshot.maintenance {
        fields.extend([&mut item.title, &mut item.description, &mut item.affected[0].name]);
    }
    fields.into_iter().for_each(|field| *field = MARKUP.into());
    snapshot
}

#[test]
fn markup_in_any_field_stays_text_in_every_format() {
    let snapshot = marked_up();
    let page = &snapshot.page;
    let announcements = [
        Announcement::Incident(snapshot.incidents[0].clone()),
        Announcement::Maintenance(snapshot.maintenance[0].clone()),
    ];
    let mails = announcements.iter().map(|it| it.message(page, MARKUP));
    let mails = mails.chain([Message::confirmation(page, MARKUP)]).map(|mail| {
        assert!(!mail.subject.contains(char::is_control));
        mail.html
    });
    let documents = Document::all(&snapshot).filter(|it| it.is_html() || *it == Document::Feed);
    let others = [
        Dialog::AwaitApproval.render(page, "", Placement::Served, Some(MARKUP)).body,
        Badge::uptime(page, "7d", None).labelled(MARKUP).render().body,
    ];
    for body in documents.map(|it| render(it, &snapshot)).chain(mails).chain(others) {
        assert!(body.contains("x-evil") && !body.contains("<x-evil"), "{body}");
    }

    let markdown = render(Document::Markdown, &snapshot);
    assert!(
        !markdown.replace("\\<", "").contains("<x-evil") && !markdown.contains(['\u{1b}', '\r'])
    );
    let calendar = render(Document::Calendar, &snapshot);
    assert_eq!(calendar.lines().filter(|line| line.starts_with("END:VEVENT")).count(), 2);
    assert!(!render(Document::Feed, &snapshot).contains('\u{1b}'));
    assert_eq!(json(Document::Json, &snapshot)["title"], MARKUP);
}

fn json(document: Document, snapshot: &Snapshot) -> Value {
    render(document, snapshot).parse().unwrap()
}

fn api(endpoint: Endpoint, snapshot: &Snapshot) -> Value {
    json(Document::Statuspage(endpoint), snapshot)
}

#[track_caller]
fn assert_holds(found: &Value, expected: Value) {
    for (pointer, expected) in expected.as_object().unwrap() {
        assert_eq!(found.pointer(pointer).unwrap_or(&json!("absent")), expected, "{pointer}");
    }
}

#[test]
fn the_summary_has_statuspages_shape() {
    let expected = json!({
        "/page/id": "1",
        "/page/url": "https://example.com/up/status/acme",
        "/page/updated_at": "2030-03-10T14:20:00.000Z",
        "/status/indicator": "critical",
        "/components/0/components": ["1", "2", "3"],
        "/components/1/group_id": "section-1",
        "/components/1/status": "major_outage",
        "/incidents/0/shortlink": "https://example.com/up/status/acme/incidents/3",
        "/incidents/0/components/0/name": "Checkout",
        "/incidents/0/incident_updates/0/status": "investigating",
        "/incidents/1": "absent",
        "/scheduled_maintenances/0/status": "scheduled",
        "/scheduled_maintenances/0/scheduled_for": "2030-03-12T14:20:00.000Z",
        "/scheduled_maintenances/1": "absent",
    });
    assert_holds(&api(Endpoint::Summary, &eventful()), expected);
    let expected = json!({
        "/incidents/1/impact": "minor",
        "/incidents/1/incident_updates/0/status": "resolved",
        "/incidents/2/status": "postmortem",
    });
    assert_holds(&api(Endpoint::Incidents, &eventful()), expected);
}

#[test]
fn maintenance_is_listed_by_where_it_stands() {
    let mut snapshot = eventful();
    let mut running = sample::maintenance(now() - MINUTE);
    running.window.0 = 2;
    snapshot.maintenance.insert(1, running);
    for (endpoint, expected) in [
        (Endpoint::Maintenances, &["scheduled", "in_progress", "completed"][..]),
        (Endpoint::UpcomingMaintenances, &["scheduled"]),
        (Endpoint::ActiveMaintenances, &["in_progress"]),
    ] {
        let reply = api(endpoint, &snapshot);
        let listed = reply["scheduled_maintenances"].as_array().unwrap();
        assert_eq!(listed.iter().map(|it| &it["status"]).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn no_format_calls_an_unknown_component_operational() {
    let snapshot = page(&[State::Unknown]);
    let summary = Document::Statuspage(Endpoint::Summary);
    for document in [summary, Document::Json, Document::Markdown, Document::Badge] {
        assert!(
            !render(document, &snapshot).to_lowercase().contains("operational"),
            "{document:?}"
        );
    }
}

#[test]
fn the_feed_reads_back_with_the_latest_news_first() {
    let feed: atom_syndication::Feed = render(Document::Feed, &eventful()).parse().unwrap();
    let ids = feed.entries.iter().map(|entry| entry.id.split_once("/acme/").unwrap().1);
    let expected = ["incidents/3", "incidents/2", "#maintenance-1-1899555600", "incidents/1"];
    assert_eq!(ids.collect::<Vec<_>>(), expected);
    assert_eq!(feed.updated, feed.entries[0].updated);
    let content = feed.entries[0].content().unwrap().value().unwrap();
    assert!(content.starts_with("<p><strong>Investigating · 10 March 2030, 14:02 UTC · Automatic"));
}

#[test]
fn the_calendar_has_an_event_for_each_turn() {
    let calendar = render(Document::Calendar, &eventful());
    let starts: Vec<_> =
        calendar.lines().filter_map(|line| line.strip_prefix("DTSTART:")).collect();
    assert_eq!(starts, ["20300305T142000Z", "20300312T142000Z"]);
}

#[test]
fn the_markdown_gives_the_answer_first() {
    let expected = "# Acme\n\n**Performance is degraded for Search.**\n\n\
                    Updated 10 March 2030, 14:20 UTC\n\n## Shop\n\n\
                    - Checkout: Operational (100% uptime)\n- Search: Degraded (100% uptime)\n";
    assert_eq!(render(Document::Markdown, &page(&[State::Operational, State::Degraded])), expected);
}
