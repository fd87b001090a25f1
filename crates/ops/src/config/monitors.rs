//! The `monitors` section.
//!
//! A monitor is known by its `key`, which is its name unless given. Fields that are left out take
//! their defaults. Its channels, its tags and a pause that a person made are kept instead, so that
//! applying a file at every start undoes none of them.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::monitor::Source;
use belfry_domain::secret::{self, MASK};
use belfry_domain::text::loosely;
use belfry_domain::{Problems, Secret, problem};
use belfry_net::random;
use belfry_store::Db;
use belfry_store::monitors::Label;
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::{Plan, Section, items};
use crate::monitors::{Definition, MonitorFields, Saving, Stored, without_defaults};
use crate::reference::labels_called;
use crate::tokens::check_chosen;
use crate::{Directory, Error, Result, Writing};

type Fields = Map<String, Value>;

pub struct Monitors;

#[async_trait]
impl Section for Monitors {
    fn name(&self) -> &'static str {
        "monitors"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut monitor = MonitorFields::json_schema(generator).to_value();
        monitor["additionalProperties"] = false.into();
        let fields = &mut monitor["properties"];
        fields["parent"] = fields["parent_id"].clone();
        let text = |description| json!({ "type": "string", "description": description });
        fields["key"] =
            text("Identifies it when its name changes or is shared. Its name by default.");
        fields["push_token"] = text("The last part of a push monitor's URL. Random by default.");
        json_schema!({ "type": "array", "items": monitor })
    }

    async fn export(&self, db: &mut Db, with_secrets: bool) -> Result<Value> {
        let labels = db.monitor_labels().await?;
        let (monitors, channels) =
            (Directory::of_labels(&labels), Directory::of_channels(db).await?);
        let mut exported = Vec::new();
        for ids in labels.iter().map(|label| label.id).collect_vec().chunks(Saving::BATCH) {
            let batch = Stored::load_all(db, ids).await?;
            exported.extend(batch.iter().map(|it| export(it, &monitors, &channels, with_secrets)));
        }
        Ok(exported.into())
    }

    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
        apply(cx, wanted, plan).await.map_err(|error| match error {
            Error::Invalid(mut problems) => {
                for problem in &mut problems.0 {
                    problem.field = problem.field.replace(".parent_id", ".parent");
                }
                problems.into()
            }
            other => other,
        })
    }
}

fn export(
    stored: &Stored,
    monitors: &Directory<MonitorId>,
    channels: &Directory<ChannelId>,
    with_secrets: bool,
) -> Fields {
    let Stored { monitor, private, links } = stored;
    let mut fields = without_defaults(stored.definition().fields(with_secrets));
    let tags = links.tags.iter().sorted_by_key(|tag| &tag.name).map(|tag| match &tag.value {
        None => json!(tag.name),
        Some(value) => json!({ "name": tag.name, "value": value }),
    });
    for (name, value) in [
        ("key", json!((monitor.key != monitor.name).then_some(&monitor.key))),
        ("parent_id", Value::Null),
        ("parent", json!(monitor.parent_id.map(|id| monitors.name(id)))),
        ("depends_on", links.depends_on.iter().map(|id| monitors.name(*id)).collect()),
        ("tags", tags.collect()),
        ("push_token", secret::shown(&private.push_token, with_secrets)),
    ] {
        fields.shift_remove(name);
        fields.extend((!value.is_null() && value != json!([])).then(|| (name.into(), value)));
    }
    // Written even when empty, since a new monitor would otherwise get the default channels.
    let notifications =
        links.notifications.iter().map(|link| match channels.name(link.channel_id) {
            channel if link.escalation => json!({ "channel": channel, "escalation": true }),
            channel => json!(channel),
        });
    fields.insert("notifications".into(), notifications.collect());
    fields
}

async fn apply(cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()> {
    let mut items = items(wanted)?;
    if items.is_empty() && !plan.replaces() {
        return Ok(());
    }
    let keys = take_keys(&mut items)?;
    let labels = if plan.replaces() {
        cx.tx.monitor_labels().await?
    } else {
        let names = items.iter().map(|(_, fields)| name_of(fields));
        labels_called(&mut cx.tx, names.chain(keys.iter().map(AsRef::as_ref)).collect()).await?
    };
    let ids = identify(&items, &keys, &labels);
    if plan.replaces() {
        let listed: HashSet<_> = ids.iter().flatten().collect();
        let others = labels.iter().filter(|label| !listed.contains(&label.id));
        let others = others.inspect(|label| plan.deleted(&label.key)).map(|label| label.id);
        cx.tx.delete_monitors(&others.collect_vec()).await?;
    }
    drop(labels);

    let (mut saving, mut problems) = (Saving::default(), Problems::default());
    let mut push_tokens = HashSet::new();
    let mut rest = items.into_iter().zip(&keys);
    for ids in ids.chunks(Saving::BATCH) {
        let known =
            Stored::load_all(&mut cx.tx, &ids.iter().flatten().copied().collect_vec()).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|it| (it.monitor.id, it)).collect();
        let mut batch = Vec::new();
        for (id, ((path, fields), key)) in ids.iter().zip(&mut rest) {
            let stored = id.and_then(|id| known.remove(&id));
            let defined = define(fields, key, stored.as_ref(), plan.replaces());
            let Some(wanted) = problems.keep(defined.map_err(|found| found.under(&path))) else {
                continue;
            };
            if let Some(digest) = wanted.push_token.as_ref().map(|it| random::digest(it.expose())) {
                let holder = cx.tx.monitor_by_push_token(digest).await?;
                if !push_tokens.insert(digest) || holder.is_some_and(|it| Some(it.id) != *id) {
                    problems.add(format!("{path}.push_token"), "belongs to another monitor");
                }
            }
            batch.push((path, wanted, stored));
        }
        if problems.is_empty() {
            saving.put(cx, batch).await?;
        }
    }
    problems.into_result()?;

    for (saved, key) in saving.finish(cx).await?.into_iter().zip(&keys) {
        if saved.is_new { plan.created(key) } else { plan.updated(key, saved.changed) }
    }
    Ok(())
}

fn name_of(fields: &Fields) -> &str {
    fields.get("name").and_then(Value::as_str).unwrap_or_default().trim()
}

fn take_keys(items: &mut [(String, Fields)]) -> Result<Vec<String>, Problems> {
    let (mut keys, mut seen, mut problems) = (Vec::new(), HashSet::new(), Problems::default());
    for (path, fields) in items {
        let given: Option<String> = take(fields, "key").map_err(|found| found.under(path))?;
        let field = format!("{path}.{}", if given.is_some() { "key" } else { "name" });
        given.iter().for_each(|key| problems.text(&field, key, 1..=200));
        let key = given.as_deref().unwrap_or(name_of(fields)).trim().to_owned();
        if !key.is_empty() && !seen.insert(key.clone()) {
            problems
                .add(field, "is also an earlier monitor's; rename one, or give it its own `key`");
        }
        keys.push(key);
    }
    problems.into_result().map(|()| keys)
}

/// Which stored monitor each item is: the one with its key, or else one with its name that no
/// item's key claims. A monitor that has a key of its own is not taken by an item with another.
fn identify(
    items: &[(String, Fields)],
    keys: &[String],
    labels: &[Label],
) -> Vec<Option<MonitorId>> {
    let mut by_key: HashMap<_, _> = labels.iter().map(|label| (&label.key, label)).collect();
    let ids = keys.iter().map(|key| by_key.remove(key).map(|label| label.id)).collect_vec();
    let unclaimed = labels.iter().rev().filter(|label| by_key.contains_key(&label.key));
    let mut by_name: HashMap<_, _> = unclaimed.map(|label| (loosely(&label.name), label)).collect();
    let or_by_name = |(id, ((_, fields), key)): (Option<_>, (&(String, Fields), &String))| {
        let is_same = |label: &&Label| label.key == label.name || key == name_of(fields);
        id.or_else(|| {
            by_name.remove(&loosely(name_of(fields))).filter(is_same).map(|label| label.id)
        })
    };
    ids.into_iter().zip(items.iter().zip(keys)).map(or_by_name).collect()
}

fn define(
    mut fields: Fields,
    key: &str,
    stored: Option<&Stored>,
    replaces: bool,
) -> Result<Definition, Problems> {
    fields.retain(|name, value| name != "push_token" || *value != MASK || stored.is_none());
    let push_token: Option<Secret> = take(&mut fields, "push_token")?;
    push_token.iter().try_for_each(|token| check_chosen("push_token", token.expose(), 8))?;
    if let Some(parent) = fields.shift_remove("parent") {
        fields.insert("parent_id".into(), parent);
    }
    let says_active = fields.get("active").is_some_and(|active| !active.is_null());

    let mut wanted = Definition::parse(fields, stored)?;
    let is_paused = stored.is_some_and(|it| !it.monitor.active);
    let is_paused_by_hand = is_paused && stored.is_some_and(|it| !it.monitor.paused_by_document);
    wanted.basics.active &= says_active || replaces || !is_paused_by_hand;
    wanted.paused_by_document = !wanted.basics.active && !is_paused_by_hand;
    if replaces {
        wanted.basics.tags.get_or_insert_default();
    }
    wanted.key = Some(key.to_owned());
    wanted.push_token = push_token.or(wanted.push_token);
    wanted.source = stored.map_or(Source::Config, |it| it.monitor.source);
    Ok(wanted)
}

fn take<T: serde::de::DeserializeOwned>(fields: &mut Fields, name: &str) -> Result<T, Problems> {
    problem::parse(fields.shift_remove(name).unwrap_or_default()).map_err(|found| found.under(name))
}
