//! The `tags` section, which gives tags their colours. It follows `monitors`, where naming a tag is
//! enough to make it, so that a replace can keep the tags in use.

use std::collections::HashSet;

use async_trait::async_trait;
use belfry_domain::problem;
use belfry_store::{Db, Slice};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{Plan, Section};
use crate::tags::{CreateTag, UpdateTag};
use crate::{Command, Result, Writing};

pub struct Tags;

#[async_trait]
impl Section for Tags {
    fn name(&self) -> &'static str {
        "tags"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Vec::<CreateTag>::json_schema(generator)
    }

    async fn export(&self, db: &mut Db, _: bool) -> Result<Value> {
        let mut tags = db.tags(Slice::ALL).await?;
        tags.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tags.iter().map(|tag| json!({ "name": tag.name, "color": tag.color })).collect())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let wanted: Option<Vec<CreateTag>> = problem::parse(wanted)?;
        let mut listed = HashSet::new();
        for (index, tag) in wanted.into_iter().flatten().enumerate() {
            let old = cx.tx.tag_named(tag.name.trim()).await?;
            let new = match &old {
                None => tag.run(cx).await,
                Some(old) => {
                    UpdateTag { id: old.id, name: Some(tag.name), color: tag.color }.run(cx).await
                }
            };
            let new = new.map_err(|error| error.under(&format!("[{index}]")))?.output;
            plan.compare(&new.name, old.map(|old| json!(old)).as_ref(), &json!(new));
            listed.insert(new.id);
        }
        if plan.replaces() {
            for tag in cx.tx.unused_tags().await?.iter().filter(|tag| !listed.contains(&tag.id)) {
                plan.deleted(&tag.name);
                cx.tx.delete_tags(&[tag.id]).await?;
            }
        }
        Ok(())
    }
}
