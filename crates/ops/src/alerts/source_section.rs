//! The `alert_sources` section. Only a token's digest is kept, so an export has no tokens, and
//! applying a source without one leaves its token as it is.

use async_trait::async_trait;
use belfry_domain::alert::inbound::SourceKind;
use belfry_domain::{Secret, problem};
use belfry_store::Db;
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

use super::sources::{CreateSource, DeleteSource};
use crate::config::{Plan, Section};
use crate::tokens::chosen_digest;
use crate::{Command, Error, Result, Writing};

pub struct Sources;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wanted {
    name: String,
    kind: SourceKind,
    /// The last part of its URL: 24 to 128 letters, digits, - or _. Kept when left out, and never
    /// exported.
    token: Option<Secret>,
}

#[async_trait]
impl Section for Sources {
    fn name(&self) -> &'static str {
        "alert_sources"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Vec::<Wanted>::json_schema(generator)
    }

    async fn export(&self, db: &mut Db, _: bool) -> Result<Value> {
        let sources = db.sources().await?;
        Ok(sources.iter().map(|it| json!({ "name": it.name, "kind": it.kind })).collect())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let wanted = problem::parse::<Option<Vec<Wanted>>>(wanted)?.unwrap_or_default();
        let listed = wanted.iter().map(|it| it.name.trim()).collect_vec();
        // First, so that a new source may take over the token of one that goes.
        for source in cx.tx.sources().await? {
            if plan.replaces() && !listed.contains(&source.name.as_str()) {
                plan.deleted(&source.name);
                DeleteSource { id: source.id }.run(cx).await?;
            }
        }
        for (index, it) in wanted.iter().enumerate() {
            let applied = match listed[..index].contains(&listed[index]) {
                true => Err(Error::invalid("name", "is also an earlier source's")),
                false => it.apply(cx, plan).await,
            };
            applied.map_err(|error| error.under(&format!("[{index}]")))?;
        }
        Ok(())
    }
}

impl Wanted {
    async fn apply(&self, cx: &mut Writing<'_>, plan: &mut Plan) -> Result<()> {
        let (name, kind) = (self.name.trim(), self.kind);
        let old = cx.tx.source_named(name).await?;
        let id = match &old {
            None => CreateSource { name: name.into(), kind }.run(cx).await?.output.view.id,
            Some(old) if old.kind == kind => old.id,
            Some(old) => {
                let reason =
                    format!("must stay {}; a source of another kind needs a new name", old.kind);
                return Err(Error::invalid("kind", reason));
            }
        };
        let mut changed = Vec::new();
        if let Some(digest) = self.token.as_ref().map(chosen_digest).transpose()? {
            match cx.tx.source_by_digest(digest).await? {
                Some(holder) if holder.id == id => {}
                Some(_) => return Err(Error::invalid("token", "belongs to another source")),
                None => {
                    cx.tx.set_source_digest(id, digest).await?;
                    changed.push("token".into());
                }
            }
        }
        match old {
            None => plan.created(name),
            Some(_) => plan.updated(name, changed),
        }
        Ok(())
    }
}
