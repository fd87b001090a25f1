//! The `settings` section. Settings that it leaves out are kept, in either mode.

use async_trait::async_trait;
use belfry_domain::access::Role;
use belfry_domain::{problem, secret};
use belfry_store::Db;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use super::{Plan, Section};
use crate::settings::Settings;
use crate::{Patch, Result, Writing};

pub struct General;

#[async_trait]
impl Section for General {
    fn name(&self) -> &'static str {
        "settings"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Settings::json_schema(generator)
    }

    fn read_by(&self) -> Role {
        Role::Admin
    }

    async fn export(&self, db: &mut Db, with_secrets: bool) -> Result<Value> {
        Ok(secret::shown(&Settings::load(db).await?, with_secrets))
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        if let Some(patch) = problem::parse::<Option<Patch<Settings>>>(wanted)? {
            let old = Settings::load(&mut cx.tx).await?;
            let new = patch.apply(&old)?.save(&mut cx.tx).await?;
            plan.compare("general", Some(&secret::reveal(&old)), &secret::reveal(&new));
        }
        Ok(())
    }
}
