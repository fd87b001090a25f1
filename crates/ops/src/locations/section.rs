//! The `locations` section. Only a token's digest is kept, so an export has no tokens, and applying
//! a location without one leaves its token as it is.

use std::collections::HashSet;

use async_trait::async_trait;
use belfry_domain::history::SERVER;
use belfry_domain::{Problems, Secret, location, problem};
use belfry_store::Db;
use belfry_store::locations::Location;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

use super::write::{add, label};
use crate::config::{Plan, Section};
use crate::tokens::chosen_digest;
use crate::{Error, Result, Writing};

pub struct Locations;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wanted {
    /// Letters, digits, - or _. `server` is Belfry itself, and is listed only to label it.
    name: String,
    /// What status pages may call it.
    label: Option<String>,
    /// For its probe: 24 to 128 letters, digits, - or _. Kept when left out, and never exported.
    token: Option<Secret>,
}

#[async_trait]
impl Section for Locations {
    fn name(&self) -> &'static str {
        "locations"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Vec::<Wanted>::json_schema(generator)
    }

    async fn export(&self, db: &mut Db, _: bool) -> Result<Value> {
        let locations = db.locations().await?;
        let worth_listing = locations.iter().filter(|it| !it.is_server() || !it.label.is_empty());
        Ok(worth_listing.map(|it| json!({ "name": it.name, "label": it.label })).collect())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let wanted = problem::parse::<Option<Vec<Wanted>>>(wanted)?.unwrap_or_default();
        let mut listed = HashSet::new();
        for (index, it) in wanted.iter().enumerate() {
            if !listed.insert(location::name(&it.name)) {
                let field = format!("[{index}].name");
                return Err(Error::invalid(&field, "is also an earlier location's"));
            }
        }
        // First, so that a new location may take over the token of one that goes.
        if plan.replaces() {
            for other in cx.tx.locations().await?.iter().filter(|it| !listed.contains(&it.name)) {
                remove(cx, other, plan).await?;
            }
        }
        for (index, it) in wanted.iter().enumerate() {
            it.apply(cx, plan).await.map_err(|error| error.under(&format!("[{index}]")))?;
        }
        Ok(())
    }
}

/// The `monitors` section follows, and refuses a monitor that still names it.
async fn remove(cx: &mut Writing<'_>, location: &Location, plan: &mut Plan) -> Result<()> {
    if !location.is_server() {
        plan.deleted(&location.name);
        cx.tx.delete_location(location.id).await?;
    } else if !location.label.is_empty() {
        plan.updated(SERVER, vec!["label".into()]);
        cx.tx.set_location_label(location.id, "").await?;
    }
    Ok(())
}

impl Wanted {
    async fn apply(&self, cx: &mut Writing<'_>, plan: &mut Plan) -> Result<()> {
        let name = location::new_name(&self.name)?;
        let label = label(self.label.as_deref().unwrap_or_default())?;
        let old = cx.tx.location_named(&name).await?;
        let digest = self.digest(&name)?.or(old.as_ref().and_then(|it| it.digest));

        let fields = |label, digest| json!({ "label": label, "token": digest });
        let before = old.as_ref().map(|it| fields(&it.label, it.digest));
        if !plan.compare(&name, before.as_ref(), &fields(&label, digest)) {
            return Ok(());
        }
        let id = match old {
            Some(old) => cx.tx.set_location_label(old.id, &label).await.map(|()| old.id)?,
            None => add(cx, &name, &label).await?,
        };
        if let Some(digest) = digest {
            if cx.tx.location_by_digest(digest).await?.is_some_and(|holder| holder.id != id) {
                return Err(Error::invalid("token", "belongs to another location"));
            }
            cx.tx.set_location_digest(id, digest).await?;
        }
        Ok(())
    }

    fn digest(&self, name: &str) -> Result<Option<[u8; 32]>, Problems> {
        if name == SERVER && self.token.is_some() {
            return Err(Problems::one("token", "must be left out: the server needs none"));
        }
        self.token.as_ref().map(chosen_digest).transpose()
    }
}
