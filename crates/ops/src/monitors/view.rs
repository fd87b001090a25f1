//! A monitor as callers see it: flat, masked, and with how it stands.

use std::borrow::Cow;

use belfry_checks::{MonitorType, Settings};
use belfry_domain::Time;
use belfry_domain::access::{Door, Role};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Source, Status};
use belfry_domain::secret::MASK;
use belfry_domain::word::Word;
use belfry_store::Db;
use belfry_store::monitors::Links;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::Private;
use crate::{Actor, Found, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Monitor")]
pub struct MonitorView {
    pub id: MonitorId,
    pub name: String,
    pub status: Status,
    /// What its checks say, also during maintenance.
    pub raw_status: Option<Status>,
    pub raw_status_since: Option<Time>,
    pub raw_message: Option<String>,
    pub maintenance: bool,
    pub active: bool,
    pub description: String,
    pub parent_id: Option<MonitorId>,
    pub sort_order: i64,
    #[serde(flatten)]
    pub links: Links,
    #[serde(flatten)]
    pub settings: ShownSettings,
    #[serde(flatten)]
    pub rules: Rules,
    /// The last part of a push monitor's URL. Only editors see it, and never over MCP.
    pub push_token: Option<String>,
    pub source: Source,
    /// The key that a configuration document knows it by, if that is not its name.
    pub external_id: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl MonitorView {
    pub async fn load(db: &mut Db, actor: &Actor, id: MonitorId) -> Result<Self> {
        Self::load_all(db, actor, &[id]).await?.pop().found("monitor", id)
    }

    /// Those that exist, by ascending id.
    pub async fn load_all(db: &mut Db, actor: &Actor, ids: &[MonitorId]) -> Result<Vec<Self>> {
        // What goes out over MCP ends up in a model.
        let sees_push_tokens = actor.role >= Role::Editor && actor.door != Door::Mcp;
        let mut links = db.links(ids).await?;
        let mut views = Vec::with_capacity(ids.len());
        for (monitor, standing) in db.standings(ids).await? {
            let push_token = match monitor.monitor_type == MonitorType::Push.as_str() {
                true if sees_push_tokens => {
                    let private: Private = db.store().unseal(&monitor.sealed)?;
                    private.push_token.map(|token| token.expose().to_owned())
                }
                is_push => is_push.then(|| MASK.to_owned()),
            };
            let rules = monitor.rules.0;
            views.push(Self {
                id: monitor.id,
                external_id: (monitor.key != monitor.name).then_some(monitor.key),
                name: monitor.name,
                status: standing.status,
                raw_status: standing.raw_status,
                raw_status_since: standing.raw_status_since,
                raw_message: standing.message.filter(|message| !message.is_empty()),
                maintenance: standing.status == Status::Maintenance,
                active: monitor.active,
                description: monitor.description,
                parent_id: monitor.parent_id,
                sort_order: monitor.sort_order,
                links: links.remove(&monitor.id).unwrap_or_default(),
                settings: ShownSettings(monitor.shown.0),
                rules: Rules { timeout_seconds: Some(rules.timeout().as_secs() as u32), ..rules },
                push_token,
                source: monitor.source,
                created_at: monitor.created_at,
                updated_at: monitor.updated_at,
            });
        }
        Ok(views)
    }
}

/// Holds the settings that are not at their defaults, and shows every field of every type.
#[derive(Debug)]
pub struct ShownSettings(pub Map<String, Value>);

impl Serialize for ShownSettings {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let all = Settings::defaults().iter();
        // So few are set that looking through them is quicker than hashing each name.
        let set = |name| self.0.iter().find(|(it, _)| *it == name).map(|(_, value)| value);
        to.collect_map(all.map(|(name, default)| (name, set(name).unwrap_or(default))))
    }
}

impl JsonSchema for ShownSettings {
    fn schema_name() -> Cow<'static, str> {
        "MonitorSettings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "properties": Settings::properties() })
    }
}
