//! Component groups, which are the sections that have a name.

use belfry_domain::Problems;
use belfry_domain::id::{PageId, SectionId};
use belfry_ops::pages::{ComponentChoice, RenameSection, SectionChoice, SetSections};
use belfry_ops::{Found, Reference, Result, Writing};
use belfry_store::Db;
use belfry_store::pages::{Component, Section};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::openstatus::refusal::{refuse, renaming};

const NAMES: &[(&str, &str)] = &[("sections", "name")];

pub(super) fn show(page: PageId, id: SectionId, name: &str) -> Value {
    json!({ "id": id, "pageId": page, "name": name, "defaultOpen": true })
}

/// What would leave it as it is.
pub(super) fn choice(section: Section) -> SectionChoice {
    let choice = |it: Component| ComponentChoice::Detailed {
        id: None,
        monitor: it.monitor_id.map(|id| Reference::Id(id.0)),
        name: it.has_own_name.then_some(it.name),
        description: it.description,
    };
    SectionChoice {
        name: section.name,
        monitors: section.components.into_iter().map(choice).collect(),
    }
}

pub(super) async fn arrange(
    cx: &mut Writing<'_>,
    id: PageId,
    sections: Vec<SectionChoice>,
) -> Result<()> {
    cx.perform(SetSections { id, sections }).await.map(drop)
}

async fn find(db: &mut Db, id: SectionId) -> Result<(PageId, String)> {
    db.section(id).await?.filter(|(_, name)| !name.is_empty()).found("component group", id)
}

async fn get(db: &mut Db, id: SectionId) -> Result<Value> {
    let (page, name) = find(db, id).await?;
    Ok(json!({ "group": show(page, id, &name) }))
}

fn check(name: Option<&str>, default_open: Option<bool>) -> Result<()> {
    name.map(|name| Problems::of_text("name", name, 1..=usize::MAX)).transpose()?;
    refuse(&[(
        "defaultOpen",
        default_open == Some(false),
        "healthy groups fold by themselves on a long page",
    )])
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    page_id: PageId,
    name: String,
    default_open: Option<bool>,
}

pub async fn create(cx: &mut Writing<'_>, addition: Addition) -> Result<Value> {
    let Addition { page_id, name, default_open } = addition;
    check(Some(&name), default_open)?;
    let sections = cx.tx.sections(page_id).await?.into_iter().map(choice);
    let sections = sections.chain([SectionChoice { name, monitors: Vec::new() }]).collect();
    arrange(cx, page_id, sections).await.map_err(renaming(NAMES))?;
    let added = cx.tx.sections(page_id).await?.pop().expect("it was just added");
    get(&mut cx.tx, added.id).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    id: SectionId,
    name: Option<String>,
    default_open: Option<bool>,
}

pub async fn update(
    cx: &mut Writing<'_>,
    Change { id, name, default_open }: Change,
) -> Result<Value> {
    check(name.as_deref(), default_open)?;
    find(&mut cx.tx, id).await?;
    if let Some(name) = name {
        cx.perform(RenameSection { id, name }).await.map_err(renaming(NAMES))?;
    }
    get(&mut cx.tx, id).await
}

/// Its components stay on the page, in no group.
pub async fn delete(cx: &mut Writing<'_>, id: SectionId) -> Result<()> {
    let (page, name) = find(&mut cx.tx, id).await?;
    let mut sections: Vec<SectionChoice> = Vec::new();
    for mut section in cx.tx.sections(page).await?.into_iter().map(choice) {
        if section.name == name {
            section.name.clear();
        }
        match sections.iter_mut().find(|it| it.name == section.name) {
            Some(ungrouped) => ungrouped.monitors.extend(section.monitors),
            None => sections.push(section),
        }
    }
    sections.retain(|it| !it.name.is_empty() || !it.monitors.is_empty());
    arrange(cx, page, sections).await
}
