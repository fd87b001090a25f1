//! A whole page at once, and its status, which is the one that its visitors see.

use belfry_domain::id::PageId;
use belfry_ops::{Actor, Error, Found, Ops, Reading, Result};
use belfry_pages::snapshot::{DAYS_SHOWN, State};
use belfry_pages::{Snapshot, Verdict};
use belfry_store::Db;
use belfry_store::pages::Page;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{components, groups, settings};
use crate::openstatus::{maintenance, reports};

#[derive(Deserialize)]
pub struct Named {
    pub id: Option<PageId>,
    pub slug: Option<String>,
}

impl Named {
    async fn find(&self, db: &mut Db) -> Result<Page> {
        match (self.id, &self.slug) {
            (Some(id), _) => db.page(id).await?.found("status page", id),
            (None, Some(slug)) => {
                db.page_by_slug(&slug.trim().to_lowercase()).await?.found("status page", slug)
            }
            (None, None) => Err(Error::invalid("id", "is required, or else a slug")),
        }
    }

    pub(super) async fn outline(&self, ops: &Ops, actor: &Actor) -> Result<(Page, Snapshot)> {
        let page = self.find(&mut ops.store.read().await?).await?;
        let snapshot = ops.outline(actor, page.id).await?;
        Ok((page, snapshot))
    }
}

/// With the reports that are open.
pub async fn content(cx: &mut Reading<'_>, named: &Named) -> Result<Value> {
    let page = named.find(&mut cx.db).await?;
    let sections = cx.db.sections(page.id).await?;
    let groups = sections.iter().filter(|it| !it.name.is_empty());
    let groups = groups.map(|it| groups::show(page.id, it.id, &it.name)).collect_vec();
    let open = cx.db.incident_ids(Some(page.id), true).await?;
    let reports = reports::in_full(&mut cx.db, &open).await?;
    let maintenances = maintenance::of_page(&mut cx.db, page.id, cx.now).await?;
    Ok(json!({
        "statusPage": settings::show(&page),
        "components": components::show(&sections).collect_vec(),
        "groups": groups,
        "statusReports": reports,
        "maintenances": maintenances,
    }))
}

pub async fn overall_status(ops: &Ops, actor: &Actor, named: Named) -> Result<Value> {
    Ok(with_status(json!({}), &named.outline(ops, actor).await?.1))
}

pub async fn overview(ops: &Ops, actor: &Actor, named: Named) -> Result<Value> {
    let (page, snapshot) = named.outline(ops, actor).await?;
    let mut reply = content(&mut ops.reading(actor).await?, &named).await?;
    reply["configuration"] = json!({
        "metricType": "duration",
        "barType": "absolute",
        "showUptime": page.settings.0.show_uptime,
        "days": DAYS_SHOWN,
    });
    Ok(with_status(reply, &snapshot))
}

fn with_status(mut reply: Value, snapshot: &Snapshot) -> Value {
    let word = |state| match state {
        State::Degraded => "degraded".to_owned(),
        State::Maintenance => "maintenance".to_owned(),
        same => same.to_string(),
    };
    // OpenStatus calls a page with any open report degraded.
    reply["overallStatus"] = word(Verdict::of(snapshot).state.unwrap_or(State::Degraded)).into();
    let components = snapshot.components();
    reply["componentStatuses"] =
        components.map(|it| json!({ "componentId": it.id, "status": word(it.state) })).collect();
    reply
}
