//! A window as one span of time, on one page.

use std::collections::HashSet;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, PageId, WindowId};
use belfry_domain::maintenance::{Strategy, Turn, Window};
use belfry_ops::{About, Found, Operation, Query, Reading, Result};
use belfry_store::Db;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::openstatus::paging::{Limit, Offset, PageNumber, Paged, Part, PerPage, page_of};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Maintenance {
    id: WindowId,
    title: String,
    message: String,
    from: Time,
    /// In the year 9999 if it lasts until someone ends it.
    to: Time,
    page_id: Option<PageId>,
    page_component_ids: Vec<ComponentId>,
    created_at: Time,
    updated_at: Time,
}

/// The only turn, or else the running or next one. A repeating window that is over has none.
fn span(window: &Window, now: Time) -> Option<Turn> {
    let schedule = window.schedule.fields();
    match schedule.strategy {
        Strategy::Once if window.is_switched_on() => {
            Some(Turn { start: schedule.start_at?, end: schedule.end_at? })
        }
        Strategy::Once | Strategy::Manual => window.turns_after(Time::EPOCH).next(),
        _ => window.turn_at(now),
    }
}

/// Newest first, of one page or of all.
async fn find(db: &mut Db, page: Option<PageId>, now: Time) -> Result<Vec<(Window, Turn)>> {
    let windows = match page {
        Some(page) => db.page_windows(page).await?,
        None => db.windows().await?,
    };
    Ok(windows.into_iter().rev().filter_map(|it| span(&it, now).map(|turn| (it, turn))).collect())
}

/// As `page` announces them, or else as the first page of each does.
async fn show(
    db: &mut Db,
    found: &[(Window, Turn)],
    page: Option<PageId>,
) -> Result<Vec<Maintenance>> {
    let covered = db.covered_monitors(&found.iter().map(|it| it.0.id).collect_vec()).await?;
    let components = db.components_of(&covered.iter().map(|it| it.1).collect_vec()).await?;
    let covered: HashSet<_> = covered.into_iter().collect();
    let show = |(window, turn): &(Window, Turn)| {
        let page_id = page.or(window.status_page_ids.first().copied());
        let affected = components.iter().filter(|it| {
            Some(it.page_id) == page_id
                && it.monitor_id.is_some_and(|monitor| covered.contains(&(window.id, monitor)))
        });
        Maintenance {
            id: window.id,
            title: window.title.clone(),
            message: window.description.clone(),
            from: turn.start,
            to: turn.end,
            page_id,
            page_component_ids: affected.map(|it| it.id).collect(),
            created_at: window.activated_at,
            updated_at: window.activated_at,
        }
    };
    Ok(found.iter().map(show).collect())
}

pub(super) async fn load(db: &mut Db, id: WindowId, now: Time) -> Result<Maintenance> {
    let window = db.window(id).await?.and_then(|it| span(&it, now).map(|turn| (it, turn)));
    Ok(show(db, &[window.found("maintenance", id)?], None).await?.remove(0))
}

pub async fn of_page(db: &mut Db, page: PageId, now: Time) -> Result<Vec<Maintenance>> {
    let found = find(db, Some(page), now).await?;
    show(db, &found, Some(page)).await
}

/// List maintenances, newest first, past ones included. One that repeats shows its next turn.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListMaintenances {
    page_id: Option<PageId>,
    page: PageNumber,
    per_page: PerPage<50, 200>,
}

impl Operation for ListMaintenances {
    const ABOUT: About = About::viewer("list_maintenances").tool();
    type Output = Paged<Maintenance>;
}

impl Query for ListMaintenances {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let found = find(&mut cx.db, self.page_id, cx.now).await?;
        let (found, pagination) = page_of(&found, self.page, self.per_page);
        Ok(Paged { items: show(&mut cx.db, found, self.page_id).await?, pagination })
    }
}

pub async fn get(db: &mut Db, id: WindowId, now: Time) -> Result<Value> {
    Ok(json!({ "maintenance": load(db, id, now).await? }))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    limit: Limit<50>,
    offset: Offset,
    page_id: Option<PageId>,
}

pub async fn list(
    cx: &mut Reading<'_>,
    Listing { limit, offset, page_id }: Listing,
) -> Result<Value> {
    let found = find(&mut cx.db, page_id, cx.now).await?;
    let shown = show(&mut cx.db, Part { limit, offset }.of(&found), page_id).await?;
    Ok(json!({ "maintenances": shown, "totalSize": found.len() }))
}
