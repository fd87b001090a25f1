//! Giving an incident to the responder.

use std::collections::HashSet;

use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::signal::{Condition, Signal, Source};
use belfry_store::incidents::Incident;
use schemars::JsonSchema;
use serde::Deserialize;

use super::platform::{KEY, OpenLedger};
use crate::incidents::IncidentView;
use crate::{About, Command, Done, Error, Found, Operation, Result, Writing};

/// Hand an open incident over to the responder, which then updates and resolves it as its
/// components' monitors say, until a person writes into it again.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandOverIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for HandOverIncident {
    const ABOUT: About = About::editor("hand_over_incident")
        .post("/status-pages/{status_page_id}/incidents/{incident_id}/hand-over");
    type Output = IncidentView;
}

impl Command for HandOverIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        let Self { status_page_id: page, incident_id: id } = self;
        let view = IncidentView::load(&mut cx.tx, page, id).await?;
        let (mut open, before) = OpenLedger::open(cx, page).await?;
        open.ledger.adopt(&before.page, id).map_err(|error| Error::Conflict(error.to_string()))?;
        open.save(&mut cx.tx, page).await?;
        mark_automatic(cx, id).await?;
        let summary = format!("handed \"{}\" over to the responder", view.title);
        Ok(Done::new(IncidentView { automatic: true, ..view }, summary).on(id))
    }
}

pub(super) async fn mark_automatic(cx: &mut Writing<'_>, id: IncidentId) -> Result<()> {
    let incident = cx.tx.incident(id).await?.found("incident", id)?;
    signal_the_silent(cx, incident.page_id, id).await?;
    Ok(cx.tx.update_incident(id, &Incident { automatic: true, ..incident }).await?)
}

/// A monitor sends no signal before its first failure, and the responder holds an incident open for
/// a component of which it knows nothing.
async fn signal_the_silent(cx: &mut Writing<'_>, page: PageId, id: IncidentId) -> Result<()> {
    let affected = cx.tx.affected(&[id]).await?;
    let listed: HashSet<_> = affected.iter().map(|(_, it, _)| it.component_id).collect();
    let components = cx.tx.components(page).await?.into_iter().filter(|it| listed.contains(&it.id));
    let mut monitors = Vec::from_iter(components.filter_map(|it| it.monitor_id));
    let heard = cx.tx.signals(KEY, &monitors).await?;
    monitors.retain(|id| !heard.contains_key(id));
    let signals = cx.tx.statuses(&monitors).await?.into_iter().map(|(id, status)| {
        let condition = Condition::of(status).unwrap_or(Condition::Unobserved);
        Signal::new(id, condition, cx.now, Source::Reading)
    });
    let signals = signals.collect();
    cx.tx.record_signals(KEY, signals, cx.now).await?;
    Ok(())
}
