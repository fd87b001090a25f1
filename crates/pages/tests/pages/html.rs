use belfry_domain::id::IncidentId;
use belfry_domain::incident::{Impact, Language};
use belfry_domain::time::{DAY, HOUR};
use belfry_domain::word::Word;
use belfry_pages::snapshot::State::{
    self, Degraded, Maintenance, MajorOutage, Operational, Unknown,
};
use belfry_pages::{Dialog, Document, Placement, Snapshot};
use proptest::prelude::*;
use proptest::sample::select;

use crate::sample::{self, eventful, now, page, render};

fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap())
}

fn headline(snapshot: &Snapshot) -> String {
    between(&render(Document::Home, snapshot), "<h1>", "</h1>").collect()
}

#[test]
fn the_worst_state_wins_the_headline() {
    for (states, expected) in [
        (&[Operational, Operational][..], "All systems are operational."),
        (&[Maintenance, MajorOutage, Degraded], "An outage is affecting Search."),
        (&[Degraded, Degraded], "Performance is degraded for Checkout and Search."),
        (&[MajorOutage; 3], "An outage is affecting 3 services."),
        (&[Unknown, Maintenance], "Maintenance is under way for Search."),
        (&[Operational, Unknown], "There is no current data for Search."),
        (&[], "No services are listed here yet."),
    ] {
        assert_eq!(headline(&page(states)), expected);
    }
}

#[test]
fn an_open_incident_counts_for_what_it_is_now() {
    let mut eased = page(&[Operational]);
    eased.incidents.push(sample::incident(1, HOUR, Some(Impact::MajorOutage)));
    assert_eq!(belfry_pages::Verdict::of(&eased).state, Some(MajorOutage));
    eased.incidents[0].affected[0].impact = Some(Impact::Operational);
    assert_eq!(belfry_pages::Verdict::of(&eased).tone(), "notice");

    let mut grave = page(&[Degraded]);
    grave.incidents.push(sample::incident(1, HOUR, None));
    grave.incidents[0].severity = belfry_domain::incident::Severity::Danger;
    assert_eq!(belfry_pages::Verdict::of(&grave).state, Some(MajorOutage));
}

proptest! {
    #[test]
    fn all_is_called_well_only_when_all_is_known_to_be(
        states in prop::collection::vec(prop_oneof![Just(Operational), select(State::ALL)], 0..4),
        impact in prop::option::of(prop::option::of(select(Impact::ALL))),
        is_maintained: bool,
    ) {
        let mut snapshot = page(&states);
        snapshot.incidents.extend(impact.map(|impact| sample::incident(1, HOUR, impact)));
        snapshot.maintenance.extend(is_maintained.then(|| sample::maintenance(now())));
        let is_well = states.iter().max() == Some(&Operational) && impact.is_none() && !is_maintained;
        prop_assert_eq!(headline(&snapshot) == "All systems are operational.", is_well);
    }
}

#[test]
fn the_answer_comes_first_then_incidents_maintenance_and_components() {
    let html = render(Document::Home, &eventful());
    let body = html.split_once("<main").unwrap().1;
    let places = ["An outage is", "HTTP 503", "Database upgrade", "99.92% uptime", "rounded down"];
    assert!(places.map(|text| body.find(text).expect(text)).is_sorted());
    assert!(body.contains(">10 March 2030, 14:02 UTC</time> <span class=\"tag\">Automatic<"));
    assert!(!body.contains("This is an automatic update"), "the mark says that already");
}

#[test]
fn each_day_has_one_bar_and_leads_to_its_incidents() {
    let html = render(Document::Home, &eventful());
    let bars = between(&html, "<svg class=\"bars\"", "</svg>").next().unwrap();
    let strokes: String = between(bars, " d=\"", "\"").collect();
    assert_eq!(strokes.matches('M').count(), 90);
    let shades: Vec<_> = between(bars, "<path class=\"", "\"").collect();
    assert_eq!(shades, ["blank", "up", "brief", "long", "severe", "planned", "severe"]);
    let links: Vec<_> = between(bars, "href=\"", "\"").collect();
    assert_eq!(links, ["./incidents/1", "./history/2030-03#incident-3"]);
    assert!(bars.contains("28 February 2030\nDown for 1 h\nCheckout: server errors"));
}

#[test]
fn an_incident_is_in_the_history_of_every_month_that_it_was_open_in() {
    let mut snapshot = page(&[Operational]);
    snapshot.incidents.push(sample::resolved(sample::incident(1, 40 * DAY, None), 5 * DAY));
    let lists = ["2029-10", "2029-12", "2030-01", "2030-02", "2030-03", "2030-04"].map(|month| {
        let history = Document::at(&format!("history/{month}")).unwrap();
        history.render(&snapshot, Placement::Served).map(|it| it.body.contains("incident-1"))
    });
    assert_eq!(lists, [None, Some(false), Some(true), Some(true), Some(false), None]);
}

#[test]
fn every_link_leads_to_a_document_wherever_the_page_is_placed() {
    let snapshot = eventful();
    for placement in [Placement::Served, Placement::AtSlug, Placement::Files] {
        let folder: url::Url = "https://example.com/any/path/acme/".parse().unwrap();
        let address = |document: Document| folder.join(&document.path(placement)).unwrap();
        let known: Vec<_> = Document::all(&snapshot).map(address).collect();
        let documents = Document::all(&snapshot).filter(|document| match placement {
            Placement::AtSlug => *document == Document::Home,
            _ => document.is_html(),
        });
        for document in documents {
            let here = match placement {
                Placement::AtSlug => folder.join("../acme").unwrap(),
                _ => address(document),
            };
            let html = document.render(&snapshot, placement).unwrap().body;
            let links = between(&html, " href=\"", "\"").chain(between(&html, " src=\"", "\""));
            for link in links.filter(|link| !link.starts_with(['#', 'd'])) {
                let target = here.join(link.split('#').next().unwrap()).unwrap();
                assert!(known.contains(&target), "{link} in {document:?}, {placement:?}");
            }
        }
    }
}

#[test]
fn a_document_has_one_path() {
    for document in Document::all(&eventful()) {
        assert_eq!(Document::at(&document.path(Placement::Served)), Some(document));
    }
    for path in ["incidents/01", "incidents/", "history/2030-3", "api/v2/SUMMARY.json", "x"] {
        assert_eq!(Document::at(path), None, "{path}");
    }
    assert!(Document::Incident(IncidentId(9)).render(&eventful(), Placement::Served).is_none());
}

#[test]
fn everything_renders_in_every_language_and_a_translation_says_that_it_is_one() {
    let mut snapshot = eventful();
    for &language in Language::ALL {
        snapshot.page.language = language;
        let documents = Document::all(&snapshot).filter(|it| it.is_html());
        let dialogs =
            Dialog::ALL.iter().map(|it| it.render(&snapshot.page, "", Placement::Served, None));
        for html in documents.map(|it| render(it, &snapshot)).chain(dialogs.map(|it| it.body)) {
            assert!(html.contains(&format!("lang=\"{language}\"")) && !html.contains("{$"));
        }
    }
    snapshot.page.language = Language::German;
    let german = render(Document::Home, &snapshot);
    for text in ["Ein Ausfall betrifft Checkout.", "10. März 2030", "99,92", "Sprachmodell"] {
        assert!(german.contains(text), "{text}");
    }
}

#[test]
fn a_stale_page_says_so_without_script() {
    let fresh = eventful();
    assert!(render(Document::Home, &fresh).contains("id=\"stale\" hidden>"));
    let stale = Snapshot { is_stale: true, ..fresh };
    assert!(render(Document::Home, &stale).contains("id=\"stale\">This page may be out of date"));
    assert!(render(Document::Badge, &stale).contains("No data"));
}
