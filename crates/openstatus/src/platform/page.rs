//! Reading one page: its components, its maintenance, and the reports that matter now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;

use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::{Language, ResponderMode};
use belfry_responder::platform::{Component, Incident, Interest, Page, PlatformError, Update};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::evidence::{PATIENCE, if_possible};
use crate::Client;
use crate::wire::{List, Maintenance, PageComponent, ReportSummary, StatusPage, rpc};

const GET_REPORT: &str = "openstatus.status_report.v1.StatusReportService/GetStatusReport";
/// How many of the newest reports are searched for those that were resolved just now.
const NEWEST: u32 = 20;
const REPORTS_AT_ONCE: usize = 8;

pub(super) async fn read(
    client: &Client,
    id: PageId,
    interest: &Interest,
) -> Result<Option<Page>, PlatformError> {
    let reports = |filter, size| json!({ "pageId": id, "filter": filter, "perPage": size });
    let windows = client.tool("list_maintenances", json!({ "pageId": id, "perPage": 200 }));
    let (pages, components, open, newest, windows) = tokio::try_join!(
        client.list::<StatusPage>("list_status_pages", json!({})),
        client.list::<PageComponent>("list_page_components", json!({ "pageId": id })),
        client.list::<ReportSummary>("list_status_reports", reports("active", 200)),
        client.tool::<List<ReportSummary>>("list_status_reports", reports("all", NEWEST)),
        async { Ok(if_possible::<List<Maintenance>>(PATIENCE, windows).await) },
    )?;
    let Some(page) = pages.into_iter().find(|page| page.id == id) else { return Ok(None) };

    let recent = newest.items.iter().filter(|it| it.updated_at >= Some(interest.changed_since));
    let mut wanted: BTreeSet<_> = open.iter().chain(recent).map(|report| report.id).collect();
    wanted.extend(&interest.incidents);
    let reads = stream::iter(wanted).map(|id| incident(client, id)).buffered(REPORTS_AT_ONCE);
    let incidents: Vec<_> = reads.try_collect().await?;

    let now = client.clock.now();
    let mut known = client.maintenances.lock().unwrap_or_else(PoisonError::into_inner);
    known.extend(windows.map(|windows| (id, windows.items)));
    let mut maintained = BTreeMap::new();
    for window in known.get(&id).into_iter().flatten().filter(|it| (it.from..it.to).contains(&now))
    {
        for component in &window.page_component_ids {
            let until = maintained.entry(*component).or_insert(window.to);
            *until = window.to.max(*until);
        }
    }
    let components = components.into_iter().map(|it| Component {
        maintenance_until: maintained.get(&it.id).copied(),
        id: it.id,
        name: it.name,
        monitor: it.monitor_id,
    });
    Ok(Some(Page {
        id,
        title: page.title,
        language: Language::English,
        mode: ResponderMode::Publish,
        components: components.collect(),
        incidents: incidents.into_iter().flatten().collect(),
    }))
}

async fn incident(client: &Client, id: IncidentId) -> Result<Option<Incident>, PlatformError> {
    let found = client.rpc(GET_REPORT, json!({ "id": id.to_string() })).await?;
    let Some(rpc::GetStatusReport { status_report: mut report }) = found else { return Ok(None) };

    // An impact stands until an update with a later date names that component.
    report.updates.sort_by_key(|update| (update.date, update.id.0));
    let stated = report.updates.iter().flat_map(|update| &update.component_impacts);
    let stated: BTreeMap<_, _> = stated.map(|it| (it.page_component_id.0, it.impact.0)).collect();
    let components = report.page_component_ids.iter();
    let components = components.map(|id| (ComponentId(id.0), stated.get(&id.0).copied())).collect();

    report.updates.sort_by_key(|update| update.id.0);
    let updates = report.updates.into_iter().map(|update| Update {
        stage: update.status.0,
        message: update.message,
        written_at: update.created_at.unwrap_or(update.date),
    });
    let (title, stage) = (report.title, report.status.0);
    Ok(Some(Incident {
        id,
        title,
        stage,
        components,
        updates: updates.collect(),
        is_automatic: None,
    }))
}

impl Client {
    /// The page of an open report.
    pub async fn page_of(&self, report: IncidentId) -> Result<Option<PageId>, PlatformError> {
        let arguments = json!({ "filter": "active", "perPage": 200 });
        let open: Vec<ReportSummary> = self.list("list_status_reports", arguments).await?;
        Ok(open.into_iter().find(|it| it.id == report).and_then(|it| it.page_id))
    }
}
