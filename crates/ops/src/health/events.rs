//! Outages, and what else has happened to a monitor.

use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::status::EventKind;
use belfry_domain::{Cause, Time};
use belfry_store::Db;
use belfry_store::states::StoredEvent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::require_monitor;
use crate::{
    About, Command, Cursor, Done, Error, Found, Limit, List, Operation, Query, Reading, Result,
    Writing,
};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "MonitorEvent")]
pub struct EventView {
    pub id: OutageId,
    pub monitor_id: MonitorId,
    /// `up`, `resumed`, `cert_expiring` and `domain_expiring` are instants; the others are spans.
    pub kind: EventKind,
    pub cause: Option<Cause>,
    pub message: String,
    pub started_at: Time,
    /// Null while it lasts.
    pub ended_at: Option<Time>,
    pub duration_seconds: Option<u64>,
    /// An operator says that it was no outage, so it counts as time up.
    pub false_outage: bool,
}

impl From<StoredEvent> for EventView {
    fn from(event: StoredEvent) -> Self {
        let ended_at = event.ended_at();
        let StoredEvent { id, monitor_id, kind, cause, message, started_at, is_false, .. } = event;
        let duration_seconds = ended_at.map(|ended_at| ended_at.since(started_at).as_secs());
        Self {
            id,
            monitor_id,
            kind,
            cause,
            message,
            started_at,
            ended_at,
            duration_seconds,
            false_outage: is_false,
        }
    }
}

async fn find(db: &mut Db, monitor: MonitorId, id: OutageId) -> Result<EventView> {
    require_monitor(db, monitor).await?;
    db.event(id)
        .await?
        .filter(|event| event.monitor_id == monitor)
        .found("event", id)
        .map(EventView::from)
}

/// List a monitor's outages, recoveries, maintenance and other events, newest first.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListEvents {
    pub id: MonitorId,
    #[serde(default)]
    pub limit: Limit<20>,
    pub cursor: Option<Cursor>,
}

impl Operation for ListEvents {
    const ABOUT: About = About::viewer("list_events").get("/monitors/{id}/events").tool();
    type Output = List<EventView>;
}

impl Query for ListEvents {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        require_monitor(&mut cx.db, self.id).await?;
        let slice = self.limit.after(self.cursor);
        Ok(List::new(cx.db.events(self.id, slice).await?, slice, |it| it.id).map(EventView::from))
    }
}

/// Get one event, and for an outage its diagnosis, however long ago it was.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetEvent {
    /// The monitor.
    pub id: MonitorId,
    pub event_id: OutageId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiagnosedEvent {
    #[serde(flatten)]
    pub event: EventView,
    pub diagnosis: Option<Diagnosis>,
}

impl Operation for GetEvent {
    const ABOUT: About = About::viewer("get_event").get("/monitors/{id}/events/{event_id}").tool();
    type Output = DiagnosedEvent;
}

impl Query for GetEvent {
    async fn run(self, cx: &mut Reading<'_>) -> Result<DiagnosedEvent> {
        let event = find(&mut cx.db, self.id, self.event_id).await?;
        Ok(DiagnosedEvent { diagnosis: cx.db.diagnosis(event.id).await?, event })
    }
}

/// Mark an outage as false, or take the mark back. A false outage stays in the list, and its time
/// counts as up.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkFalseOutage {
    /// The monitor.
    pub id: MonitorId,
    pub event_id: OutageId,
    pub false_outage: bool,
}

impl Operation for MarkFalseOutage {
    const ABOUT: About =
        About::editor("mark_false_outage").patch("/monitors/{id}/events/{event_id}");
    type Output = EventView;
}

impl Command for MarkFalseOutage {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<EventView>> {
        let Self { id, event_id, false_outage } = self;
        let event = find(&mut cx.tx, id, event_id).await?;
        if !event.kind.is_outage() {
            return Err(Error::Conflict(format!(
                "event {event_id} is `{}`, not an outage",
                event.kind
            )));
        }
        cx.tx.mark_outage(event_id, false_outage).await?;
        let summary =
            format!("marked outage {event_id} as {}", if false_outage { "false" } else { "real" });
        Ok(Done::new(EventView { false_outage, ..event }, summary).on(id))
    }
}
