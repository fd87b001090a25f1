//! A page's components. One that is in no group is in the section that has no name.

use belfry_domain::id::{ComponentId, MonitorId, PageId, SectionId};
use belfry_ops::pages::{AddComponent, DeleteComponent, UpdateComponent};
use belfry_ops::{Error, Found, Result, Writing};
use belfry_store::Db;
use belfry_store::pages::Section;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Component, groups};
use crate::openstatus::refusal::{renaming, required};

/// `order` counts through the page, and `groupOrder` through a group.
pub(super) fn show(sections: &[Section]) -> impl Iterator<Item = Value> {
    let placed = sections.iter().flat_map(|section| {
        let group = (!section.name.is_empty()).then_some(section.id);
        section.components.iter().enumerate().map(move |(place, it)| (group, place, it))
    });
    placed.enumerate().map(|(order, (group, place, it))| {
        let mut shown = json!(Component::from(it));
        shown["description"] = json!(it.description);
        shown["order"] = json!(order);
        shown["groupId"] = json!(group);
        shown["groupOrder"] = json!(group.and(Some(place)));
        shown["createdAt"] = json!(it.created_at);
        shown["updatedAt"] = json!(it.created_at);
        shown
    })
}

async fn page_of(db: &mut Db, id: ComponentId) -> Result<PageId> {
    Ok(db.component(id).await?.found("component", id)?.page_id)
}

pub async fn get(db: &mut Db, id: ComponentId) -> Result<Value> {
    let page = page_of(db, id).await?;
    let sections = db.sections(page).await?;
    Ok(json!({ "component": show(&sections).find(|it| it["id"] == id.0) }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    page_id: PageId,
    monitor_id: Option<MonitorId>,
    name: Option<String>,
    #[serde(default)]
    description: String,
    order: Option<usize>,
    group_id: Option<SectionId>,
}

pub async fn add_monitored(cx: &mut Writing<'_>, addition: Addition) -> Result<Value> {
    required("monitorId", addition.monitor_id)?;
    add(cx, addition).await
}

pub async fn add(cx: &mut Writing<'_>, addition: Addition) -> Result<Value> {
    let Addition { page_id: status_page_id, monitor_id, name, description, order, .. } = addition;
    let section = section_of(&mut cx.tx, status_page_id, addition.group_id).await?;
    let (section, name) = (section.unwrap_or_default(), name.filter(|name| !name.is_empty()));
    let write = AddComponent { status_page_id, section, monitor_id, name, description };
    let names = [("monitor_id", "monitorId"), ("sections", "component")];
    let id = cx.perform(write).await.map_err(renaming(&names))?.id;
    place(cx, status_page_id, id, order, None).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    id: ComponentId,
    name: Option<String>,
    description: Option<String>,
    order: Option<usize>,
    group_id: Option<SectionId>,
    group_order: Option<usize>,
}

pub async fn update(cx: &mut Writing<'_>, change: Change) -> Result<Value> {
    let Change { id, name, description, order, group_id, group_order } = change;
    let status_page_id = page_of(&mut cx.tx, id).await?;
    let section = section_of(&mut cx.tx, status_page_id, group_id).await?;
    let write = UpdateComponent { status_page_id, component_id: id, section, name, description };
    cx.perform(write).await.map_err(renaming(&[("sections", "component")]))?;
    place(cx, status_page_id, id, order, group_order).await
}

pub async fn remove(cx: &mut Writing<'_>, id: ComponentId) -> Result<()> {
    let status_page_id = page_of(&mut cx.tx, id).await?;
    cx.perform(DeleteComponent { status_page_id, component_id: id }).await
}

async fn section_of(db: &mut Db, page: PageId, group: Option<SectionId>) -> Result<Option<String>> {
    let Some(group) = group else { return Ok(None) };
    match db.section(group).await? {
        Some((its_page, name)) if its_page == page => Ok(Some(name)),
        _ if group.0 == 0 => Ok(Some(String::new())),
        _ => Err(Error::invalid("groupId", format!("there is no group {group} on the page"))),
    }
}

/// Moves it as near to that place as it can come within its section.
async fn place(
    cx: &mut Writing<'_>,
    page: PageId,
    id: ComponentId,
    order: Option<usize>,
    group_order: Option<usize>,
) -> Result<Value> {
    if order.or(group_order).is_some() {
        let mut sections = cx.tx.sections(page).await?;
        let mut before = 0;
        for Section { components, .. } in &mut sections {
            if let Some(from) = components.iter().position(|it| it.id == id) {
                let to = group_order.unwrap_or(order.unwrap_or(0).saturating_sub(before));
                let moved = components.remove(from);
                components.insert(to.min(components.len()), moved);
            }
            before += components.len();
        }
        groups::arrange(cx, page, sections.into_iter().map(groups::choice).collect()).await?;
    }
    get(&mut cx.tx, id).await
}
