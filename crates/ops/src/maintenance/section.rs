//! The document's `maintenance` section. A window is known by its title; of several with one
//! title, each stands for the stored one in the same place among them.

use async_trait::async_trait;
use belfry_domain::Problems;
use belfry_domain::maintenance::Window;
use belfry_store::Db;
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::WindowFields;
use super::fields::Names;
use crate::config::{Plan, Section, items};
use crate::{Error, Result, Writing};

/// An operation's field, and what a document calls it, since it refers to things by name.
const RENAMED: [(&str, &str); 2] =
    [("monitor_ids", "monitors"), ("status_page_ids", "status_pages")];

pub struct Windows;

#[async_trait]
impl Section for Windows {
    fn name(&self) -> &'static str {
        "maintenance"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut window = WindowFields::json_schema(generator);
        if let Some(properties) = window.get_mut("properties").and_then(Value::as_object_mut) {
            rename(properties, RENAMED);
        }
        json_schema!({ "type": "array", "items": window })
    }

    async fn export(&self, db: &mut Db, _: bool) -> Result<Value> {
        let (windows, names) = (db.windows().await?, Names::load(db).await?);
        let defaults = json!(WindowFields::default());
        let exported = windows.iter().map(|window| {
            let mut fields = described(window, &names);
            fields.retain(|name, value| defaults.get(name) != Some(value));
            Value::from(fields)
        });
        Ok(exported.collect())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let (items, stored) = (items(wanted)?, cx.tx.windows().await?);
        let mut unlisted = stored.into_iter().rev().into_group_map_by(|it| it.title.clone());
        if !items.is_empty() {
            let names = Names::load(&mut cx.tx).await?;
            for (path, mut fields) in items {
                let title = fields.get("title").and_then(Value::as_str).unwrap_or_default().trim();
                let old = unlisted.get_mut(title).and_then(Vec::pop);
                rename(&mut fields, RENAMED.map(|(field, key)| (key, field)));
                // Or a file that is applied at every start would reopen a window that was ended.
                if !plan.replaces() && old.as_ref().is_some_and(|old| !old.is_switched_on()) {
                    fields.entry("active").or_insert(false.into());
                }
                let save = async {
                    WindowFields::default().patched(fields)?.save(cx, old.as_ref(), &names).await
                };
                let new = save.await.map_err(|error| in_document_words(error).under(&path))?;
                let before = old.map(|old| described(&old, &names).into());
                plan.compare(&new.title, before.as_ref(), &described(&new, &names).into());
            }
        }
        if plan.replaces() {
            for window in unlisted.into_values().flatten().sorted_by_key(|window| window.id) {
                plan.deleted(&window.title);
                cx.tx.delete_window(window.id).await?;
            }
        }
        Ok(())
    }
}

fn described(window: &Window, names: &Names) -> Map<String, Value> {
    let mut fields = json!(WindowFields::of(window));
    fields["monitor_ids"] =
        window.monitor_ids.iter().map(|id| names.monitors.name(*id)).sorted().collect();
    fields["status_page_ids"] =
        window.status_page_ids.iter().map(|id| names.pages.name(*id)).sorted().collect();
    let mut fields = fields.as_object_mut().map(std::mem::take).unwrap_or_default();
    rename(&mut fields, RENAMED);
    fields
}

fn rename(fields: &mut Map<String, Value>, names: [(&str, &str); 2]) {
    for (old, new) in names {
        if let Some(value) = fields.shift_remove(old) {
            fields.insert(new.into(), value);
        }
    }
}

fn in_document_words(error: Error) -> Error {
    let Error::Invalid(Problems(mut problems)) = error else { return error };
    for problem in &mut problems {
        for (field, key) in RENAMED {
            problem.field = problem.field.replace(field, key);
        }
    }
    Problems(problems).into()
}
