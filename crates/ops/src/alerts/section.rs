//! The `notification_channels` section of the configuration document.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use belfry_domain::word::Word;
use belfry_domain::{Problems, problem, secret};
use belfry_notify::{Kind, Settings};
use belfry_store::alerts::Channel;
use belfry_store::{Db, Store};
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::ChannelSpec;
use crate::config::{Plan, Section};
use crate::{Found, Result, Writing};

pub(crate) struct Channels;

#[async_trait]
impl Section for Channels {
    fn name(&self) -> &'static str {
        "notification_channels"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let config_of = |kind: &Kind| {
            json!({
                "if": { "properties": { "kind": { "const": kind } } },
                "then": { "properties": { "config": kind.schema() } },
            })
        };
        let mut channel = ChannelSpec::json_schema(generator);
        channel.insert("allOf".into(), Kind::ALL.iter().map(config_of).collect());
        json_schema!({ "type": "array", "items": channel })
    }

    async fn export(&self, db: &mut Db, with_secrets: bool) -> Result<Value> {
        let channels = db.channels().await?;
        let by_name = channels.iter().sorted_by_key(|channel| &channel.fields.name);
        by_name.map(|channel| written(channel, db.store(), with_secrets)).collect()
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        let wanted: Option<Vec<ChannelSpec>> = problem::parse(wanted)?;
        let stored = cx.tx.channels().await?.into_iter();
        let mut unlisted: HashMap<_, _> = stored.map(|it| (it.fields.name.clone(), it)).collect();
        let mut listed = HashSet::new();
        for (index, spec) in wanted.into_iter().flatten().enumerate() {
            let (path, name) = (format!("[{index}]"), spec.name.trim().to_owned());
            if !listed.insert(name.clone()) {
                return Err(Problems::one("name", "is listed twice").under(&path).into());
            }
            let old = unlisted.remove(&name);
            let saved = spec.save(&mut cx.tx, old.as_ref(), cx.now).await;
            let id = saved.map_err(|error| error.under(&path))?;
            let new = cx.tx.channel(id).await?.found("channel", id)?;
            let old = old.map(|old| written(&old, &cx.ops.store, true)).transpose()?;
            plan.compare(&name, old.as_ref(), &written(&new, &cx.ops.store, true)?);
        }
        if plan.replaces() {
            unlisted.keys().sorted().for_each(|name| plan.deleted(name));
            cx.tx.delete_channels(&unlisted.values().map(|it| it.id).collect_vec()).await?;
        }
        Ok(())
    }
}

fn written(channel: &Channel, store: &Store, with_secrets: bool) -> Result<Value> {
    let settings: Settings = store.unseal(&channel.fields.sealed)?;
    let mut config = secret::shown(&settings, with_secrets)["config"].take();
    config.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    let mut written = json!(ChannelSpec::of(channel, store)?);
    written["config"] = config;
    Ok(written)
}
