//! Snapshots to render.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, PageId, SectionId, UpdateId, WindowId};
use belfry_domain::incident::{Impact, Language, Severity, Stage};
use belfry_domain::maintenance::Turn;
use belfry_domain::page::Theme;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_pages::snapshot::*;
use belfry_pages::{Document, Placement};

pub fn now() -> Time {
    "2030-03-10T14:20:00Z".parse().unwrap()
}

pub fn render(document: Document, snapshot: &Snapshot) -> String {
    document.render(snapshot, Placement::Served).unwrap().body
}

/// A page with a component in each of these states, and no history.
pub fn page(states: &[State]) -> Snapshot {
    let names = ["Checkout", "Search", "API", "Dashboard", "Webhooks"].into_iter().cycle();
    let components = (1..).zip(names).zip(states).map(|((id, name), state)| Component {
        id: ComponentId(id),
        name: name.into(),
        description: String::new(),
        state: *state,
        uptime: Some(Uptime {
            percent: Some(100.0),
            days: vec![Day { was_watched: true, ..Day::default() }; DAYS_SHOWN as usize],
        }),
        response_ms: Vec::new(),
        created_at: now() - 100 * DAY,
    });
    Snapshot {
        page: Page {
            id: PageId(1),
            slug: "acme".into(),
            title: "Acme".into(),
            description: String::new(),
            url: "https://example.com/up/status/acme".into(),
            language: Language::English,
            look: Look {
                theme: Theme::Auto,
                logo_url: None,
                favicon_url: None,
                accent_color: None,
                custom_css: String::new(),
                shows_powered_by: true,
            },
            footer: String::new(),
            refresh_seconds: 60,
            is_protected: false,
            takes_email_subscribers: true,
            takes_webhook_subscribers: true,
            created_at: now() - 100 * DAY,
        },
        taken_at: now(),
        is_stale: false,
        sections: vec![Section {
            id: SectionId(1),
            name: "Shop".into(),
            components: components.collect(),
        }],
        incidents: Vec::new(),
        maintenance: Vec::new(),
    }
}

fn checkout(worst_impact: Option<Impact>) -> Vec<Affected> {
    vec![Affected {
        component: ComponentId(1),
        name: "Checkout".into(),
        impact: worst_impact,
        worst_impact,
    }]
}

/// An open incident about Checkout that began this long ago.
pub fn incident(id: i64, ago: Duration, impact: Option<Impact>) -> Incident {
    let started_at = now() - ago;
    Incident {
        id: IncidentId(id),
        title: "Checkout: server errors in Europe".into(),
        stage: Stage::Investigating,
        severity: Severity::Info,
        is_pinned: true,
        started_at,
        updated_at: started_at,
        resolved_at: None,
        affected: checkout(impact),
        updates: vec![Update {
            id: None,
            stage: Stage::Investigating,
            body: "Requests to Checkout from Europe are failing with server errors (HTTP 503). \
                   Other regions are unaffected.\n\nThis is an automatic update."
                .into(),
            at: started_at,
            is_automatic: true,
            is_signed: true,
        }],
        postmortem: None,
    }
}

pub fn resolved(mut incident: Incident, after: Duration) -> Incident {
    let at = incident.started_at + after;
    let body = "Checkout is answering normally again.".into();
    let id = Some(UpdateId(incident.id.0));
    incident.updates.insert(
        0,
        Update { id, stage: Stage::Resolved, body, at, is_automatic: false, is_signed: false },
    );
    Incident { stage: Stage::Resolved, updated_at: at, resolved_at: Some(at), ..incident }
}

pub fn maintenance(start: Time) -> Maintenance {
    Maintenance {
        window: WindowId(1),
        title: "Database upgrade".into(),
        description: "Orders may be **read-only** for a few minutes.".into(),
        turn: Turn { start, end: start + HOUR },
        announced_at: now() - DAY,
        affected: checkout(None),
    }
}

/// A page with one of everything.
pub fn eventful() -> Snapshot {
    let mut snapshot = page(&[State::MajorOutage, State::Operational, State::Degraded]);
    let postmortem = Some("# What happened\nA bad deploy.".into());
    snapshot.incidents = vec![
        incident(3, 18 * MINUTE, Some(Impact::MajorOutage)),
        resolved(incident(2, 3 * HOUR, Some(Impact::DegradedPerformance)), 10 * MINUTE),
        Incident { postmortem, ..resolved(incident(1, 10 * DAY, Some(Impact::MajorOutage)), HOUR) },
    ];
    snapshot.maintenance = vec![maintenance(now() - 5 * DAY), maintenance(now() + 2 * DAY)];
    let checkout = &mut snapshot.sections[0].components[0];
    checkout.response_ms =
        (0..DAYS_SHOWN).map(|day| (day > 9).then_some(200 + day % 7 * 9)).collect();
    let uptime = checkout.uptime.as_mut().unwrap();
    uptime.percent = Some(99.929);
    uptime.days[..10].fill(Day::default());
    uptime.days[40].down = MINUTE;
    uptime.days[60].down = 5 * MINUTE;
    uptime.days[79].down = HOUR;
    uptime.days[84].maintenance = HOUR;
    uptime.days[89].down = 18 * MINUTE;
    snapshot
}
