//! The dashboard: what is broken, and then every monitor with the worst first.

use askama::Template;
use axum::Router;
use axum::routing::get;
use belfry_checks::MonitorType;
use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use belfry_ops::alerts::channels::{ChannelView, ListChannels};
use belfry_ops::alerts::mutes::{ListMutes, Mute, Unmute};
use belfry_ops::dashboard::{GetOverview, Overview};
use belfry_ops::health::{GetHealth, Health};
use belfry_ops::monitors::{GetMonitor, MonitorView};
use belfry_ops::responder::{DraftView, ListDrafts};
use belfry_ops::tags::ListTags;
use belfry_ops::{Limit, Ops};
use belfry_store::tags::Tag;

use super::ALL;
use super::first_steps::FirstSteps;
use crate::web::buttons::button;
use crate::web::charts::strip;
use crate::web::guard::Outcome;
use crate::web::show::{Count, Figure, Moment, Sentence, State};
use crate::web::visit::Visit;

const ROWS: u32 = 50;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/", get(dashboard))
        .route("/monitors/mute", button::<Mute>("Alerts are muted."))
        .route("/monitors/unmute", button::<Unmute>("Alerts are back on."))
}

#[derive(Template)]
#[template(path = "web/dashboard.html")]
struct Dashboard<'a> {
    visit: &'a Visit,
    overview: Overview,
    offset: usize,
    group: Option<MonitorView>,
    tags: Vec<Tag>,
    health: Health,
    drafts: Vec<DraftView>,
    failing_channels: Vec<ChannelView>,
    muted_until: Option<Time>,
    first_steps: Option<FirstSteps>,
}

async fn dashboard(visit: Visit) -> Outcome {
    let group = visit.parameter("group").map(MonitorId);
    let offset = visit.parameter("offset").unwrap_or(0);
    let ask = GetOverview {
        status: visit.parameter("status"),
        monitor_type: visit.parameter("type"),
        tag: visit.parameter("tag"),
        q: visit.parameter("q"),
        group,
        limit: Limit(ROWS),
        offset,
    };
    let mutes = visit.query(ListMutes {}).await?.data;
    let screen = Dashboard {
        visit: &visit,
        overview: visit.query(ask).await?,
        offset: offset as usize,
        group: match group {
            Some(id) => Some(visit.query(GetMonitor { id }).await?),
            None => None,
        },
        tags: visit.query(ListTags { limit: ALL, cursor: None }).await?.data,
        health: visit.query(GetHealth {}).await?,
        drafts: visit.query(ListDrafts { limit: Limit(3), ..ListDrafts::default() }).await?.data,
        failing_channels: visit.query(ListChannels { failing: true }).await?.data,
        muted_until: mutes.iter().find(|mute| mute.monitor_id.is_none()).map(|mute| mute.ends_at),
        first_steps: FirstSteps::remaining(&visit).await?,
    };
    let (tone, verdict) = screen.verdict();
    let is_quiet = !matches!(tone, Status::Down | Status::Degraded | Status::Pending);
    visit.show(if is_quiet { "Monitors" } else { &verdict }, &screen).await
}

impl Dashboard<'_> {
    fn total(&self) -> usize {
        self.overview.counts.iter().map(|it| it.count).sum()
    }

    /// The worst that is true, in one sentence.
    fn verdict(&self) -> (Status, String) {
        let Some(worst) = self.overview.counts.first() else {
            return (Status::Unknown, String::new());
        };
        let count = worst.count.of("monitor");
        let (is, has) = if worst.count == 1 { ("is", "has") } else { ("are", "have") };
        let sentence = match worst.status {
            Status::Up if self.overview.counts.len() == 1 => "Everything is up".into(),
            Status::Pending => format!("{count} {is} failing, and being retried"),
            Status::Unknown => format!("{count} {has} no result"),
            Status::Maintenance => format!("{count} {is} in maintenance"),
            status => format!("{count} {is} {status}"),
        };
        (worst.status, sentence)
    }

    fn asked(&self, name: &str) -> &str {
        self.visit.query.last(name).unwrap_or_default()
    }

    fn is_filtered(&self) -> bool {
        ["q", "status", "type", "tag", "group"].iter().any(|name| !self.asked(name).is_empty())
    }

    /// The first page of this list with one filter changed.
    fn with(&self, name: &str, value: &str) -> String {
        self.visit.here_with(&[(name, value), ("offset", "")])
    }

    fn earlier(&self) -> Option<String> {
        (self.offset > 0).then(|| self.at(self.offset.saturating_sub(ROWS as usize)))
    }

    fn later(&self) -> Option<String> {
        let next = self.offset + ROWS as usize;
        (next < self.overview.matching).then(|| self.at(next))
    }

    fn at(&self, offset: usize) -> String {
        self.visit.here_with(&[("offset", &offset.to_string())])
    }
}
