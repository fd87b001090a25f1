//! The `status_pages` section. A page is known by its slug. Fields that are left out take their
//! defaults, except the password and sections, which are kept.

use std::collections::HashSet;

use async_trait::async_trait;
use belfry_domain::id::MonitorId;
use belfry_domain::page::PageSettings;
use belfry_domain::secret;
use belfry_store::pages::{Layout, Page, Placement};
use belfry_store::{Db, Slice};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::{Plan, Section, items};
use crate::pages::{self, ComponentChoice, PageFields, layout};
use crate::reference::labels_for;
use crate::{Directory, Error, Reference, Result, Writing};

pub struct Pages;

#[async_trait]
impl Section for Pages {
    fn name(&self) -> &'static str {
        "status_pages"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Vec::<PageFields>::json_schema(generator)
    }

    async fn export(&self, db: &mut Db, with_secrets: bool) -> Result<Value> {
        let monitors = Directory::of_monitors(db).await?;
        let defaults = secret::masked(&PageFields::default());
        let mut exported = Vec::new();
        for page in db.pages(Slice::ALL).await? {
            let fields = PageFields::of(db.store(), &page)?;
            let sections = sections(&layout::load(db, page.id).await?, &monitors);
            let mut fields = described(&fields, sections, with_secrets);
            if let Some(fields) = fields.as_object_mut() {
                fields.retain(|name, value| *value != defaults[name]);
            }
            exported.push(fields);
        }
        Ok(exported.into())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let items = items(wanted)?;
        if plan.replaces() {
            let listed: HashSet<_> = items.iter().map(|(_, fields)| slug_of(fields)).collect();
            for Page { id, settings, .. } in cx.tx.pages(Slice::ALL).await? {
                if !listed.contains(&settings.0.slug) {
                    plan.deleted(&settings.0.slug);
                    cx.tx.delete_pages(&[id]).await?;
                }
            }
        }
        let mut seen = HashSet::new();
        for (path, fields) in items {
            if !seen.insert(slug_of(&fields)) {
                return Err(Error::invalid("slug", "is also an earlier page's").under(&path));
            }
            apply(cx, fields, plan).await.map_err(|error| error.under(&path))?;
        }
        Ok(())
    }
}

fn slug_of(fields: &Map<String, Value>) -> String {
    fields.get("slug").and_then(Value::as_str).unwrap_or_default().trim().to_ascii_lowercase()
}

async fn apply(cx: &mut Writing<'_>, fields: Map<String, Value>, plan: &mut Plan) -> Result<()> {
    let page = cx.tx.page_by_slug(&slug_of(&fields)).await?;
    let (old, old_layout) = match &page {
        Some(page) => {
            (PageFields::of(&cx.ops.store, page)?, layout::load(&mut cx.tx, page.id).await?)
        }
        None => Default::default(),
    };
    let mut before = described(&old, Value::Null, true);
    let new = PageFields { settings: PageSettings::default(), ..old }.patched(fields)?;

    let shown = old_layout.iter().flat_map(|it| &it.1).filter_map(|it| it.monitor_id);
    let shown = Vec::from_iter(shown.map(|id| Reference::Id(id.0)));
    let chosen = layout::monitors_of(new.sections.as_deref().unwrap_or_default());
    let labels = labels_for(&mut cx.tx, chosen.chain(&shown).collect()).await?;
    let monitors = &Directory::of_labels(&labels);
    before["sections"] = sections(&old_layout, monitors);
    let new_layout = new.sections.as_ref().map(|it| layout::resolve(it, &old_layout, monitors));
    let after =
        described(&new, sections(&new_layout.transpose()?.unwrap_or(old_layout), monitors), true);
    if plan.compare(&new.settings.slug, page.is_some().then_some(&before), &after) {
        pages::save(cx, page.map(|page| page.id), new).await?;
    }
    Ok(())
}

fn described(fields: &PageFields, sections: Value, with_secrets: bool) -> Value {
    let mut described = secret::shown(fields, with_secrets);
    described["sections"] = sections;
    described
}

fn sections(layout: &Layout, monitors: &Directory<MonitorId>) -> Value {
    let choice = |placement: &Placement| {
        let Placement { monitor_id, name, description, .. } = placement.clone();
        match (monitor_id.map(|id| Reference::Name(monitors.name(id).into())), name) {
            (Some(monitor), None) if description.is_empty() => ComponentChoice::Monitor(monitor),
            (monitor, name) => ComponentChoice::Detailed { id: None, monitor, name, description },
        }
    };
    let section = |(name, placements): &(String, Vec<Placement>)| json!({ "name": name, "monitors": placements.iter().map(choice).collect::<Vec<_>>() });
    layout.iter().map(section).collect()
}
