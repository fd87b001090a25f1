//! From a monitor's flat fields to a checked definition, and back.

use std::borrow::Cow;
use std::sync::LazyLock;

use belfry_checks::{MonitorType, Settings};
use belfry_domain::history::SERVER;
use belfry_domain::id::MonitorId;
use belfry_domain::location::{self, MOST_FOR_A_MONITOR};
use belfry_domain::monitor::{Rules, Source};
use belfry_domain::secret::{self, MASK};
use belfry_domain::{Problems, Secret, problem};
use belfry_store::Db;
use belfry_store::monitors::{Links, Monitor};
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Private;
use super::linking::{ChannelChoice, TagChoice};
use crate::{Found, Reference, Result};

type Fields = Map<String, Value>;

/// A reply's fields that a write ignores, so that a reply can be sent back.
const READ_ONLY: &[&str] = &[
    "id",
    "status",
    "created_at",
    "updated_at",
    "source",
    "external_id",
    "push_token",
    "maintenance",
    "raw_status",
    "raw_status_since",
    "raw_message",
];

const MOST_LINKS: usize = 100;

static BASICS: LazyLock<Fields> = LazyLock::new(|| fields_of(secret::masked(&Basics::default())));
static RULES: LazyLock<Fields> = LazyLock::new(|| fields_of(secret::masked(&Rules::default())));

/// A monitor's writable fields, not yet checked.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct MonitorFields(pub Fields);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Basics {
    #[schemars(length(min = 1, max = 150))]
    pub name: String,
    #[schemars(length(max = 2000))]
    pub description: String,
    /// The group that it belongs to, by id or name.
    pub parent_id: Option<Reference>,
    /// False while it is paused.
    pub active: bool,
    pub sort_order: i32,
    /// The monitors that it cannot work without, by id or name.
    pub depends_on: Vec<Reference>,
    /// The names of the locations that check it. `server` is Belfry itself.
    #[schemars(length(min = 1, max = 32))]
    pub locations: Vec<String>,
    /// Tags by name or id, or as objects with a value. New names become tags. Kept when left out.
    pub tags: Option<Vec<TagChoice>>,
    /// The channels to alert, by id or name. When left out they are kept, and a new monitor gets
    /// the default ones.
    pub notifications: Option<Vec<ChannelChoice>>,
}

impl Default for Basics {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            parent_id: None,
            active: true,
            sort_order: 0,
            depends_on: Vec::new(),
            locations: vec![SERVER.to_owned()],
            tags: None,
            notifications: None,
        }
    }
}

/// A monitor as someone wants it, valid in itself. Its links are checked when it is saved.
#[derive(Debug, Clone)]
pub(crate) struct Definition {
    pub basics: Basics,
    pub rules: Rules,
    pub settings: Settings,
    /// These four follow the stored monitor, unless a document says otherwise.
    pub key: Option<String>,
    pub push_token: Option<Secret>,
    pub source: Source,
    pub paused_by_document: bool,
}

pub(crate) struct Stored {
    pub monitor: Monitor,
    pub private: Private,
    pub links: Links,
}

impl Definition {
    /// Fields that are left out or null take their defaults. Masks stand for `stored`'s secrets.
    pub fn parse(fields: Fields, stored: Option<&Stored>) -> Result<Self, Problems> {
        let [mut basics, mut rules, mut settings] = <[Fields; 3]>::default();
        for (name, value) in fields {
            let part = match name.as_str() {
                name if READ_ONLY.contains(&name) => continue,
                name if BASICS.contains_key(name) => &mut basics,
                name if RULES.contains_key(name) => &mut rules,
                _ => &mut settings,
            };
            part.extend((!value.is_null()).then_some((name, value)));
        }

        let mut problems = Problems::default();
        let basics = problems.keep(problem::parse(Value::from(basics)).and_then(Basics::checked));
        let rules = problems.keep(problem::parse::<Rules>(Value::from(rules)));
        problems.extend(rules.as_ref().map(Rules::problems).unwrap_or_default());
        let settings = problems.keep(parse_settings(settings, stored));
        let definition = match (basics, rules, settings) {
            (Some(basics), Some(rules), Some(settings)) if problems.is_empty() => Self {
                key: stored.map(|it| it.monitor.key.clone()),
                push_token: stored.and_then(|it| it.private.push_token.clone()),
                source: stored.map_or(Source::Manual, |it| it.monitor.source),
                paused_by_document: !basics.active
                    && stored.is_some_and(|it| it.monitor.paused_by_document),
                basics,
                rules,
                settings,
            },
            _ => return Err(problems),
        };
        definition.check_locations().map(|()| definition)
    }

    /// Whether the locations suit the type and the quorum. That they exist is checked on saving.
    pub fn check_locations(&self) -> Result<(), Problems> {
        let locations = &self.basics.locations;
        let count = locations.len();
        let (field, reason) = if !self.is_polled() && *locations != [SERVER] {
            let kind = self.settings.monitor_type();
            ("locations", format!("must be left out: a monitor of type {kind} runs no checks"))
        } else if !(1..=MOST_FOR_A_MONITOR).contains(&count) {
            ("locations", format!("must name from 1 to {MOST_FOR_A_MONITOR} locations"))
        } else if self.rules.quorum.is_some_and(|quorum| quorum as usize > count) {
            ("quorum", format!("must not be more than the number of its locations, {count}"))
        } else {
            return Ok(());
        };
        Err(Problems::one(field, reason))
    }

    pub fn is_polled(&self) -> bool {
        self.settings.monitor_type().is_polled()
    }

    /// `stored` with these fields changed.
    ///
    /// The changes go over its masked form, so a secret that is left alone is held to the same rule
    /// as a mask that is sent back: neither follows the monitor to a new destination.
    pub fn patch(changes: Fields, stored: &Stored) -> Result<Self, Problems> {
        let mut fields = stored.definition().fields(false);
        let new_type = changes.get("monitor_type").and_then(Value::as_str);
        if let Some(new_type) = new_type.and_then(|word| word.parse::<MonitorType>().ok()) {
            fields.retain(|name, _| {
                !Settings::defaults().contains_key(name) || new_type.fields().contains(name)
            });
        }
        fields.extend(changes);
        Self::parse(fields, Some(stored))
    }

    pub fn fields(&self, with_secrets: bool) -> Fields {
        let mut fields = fields_of(secret::masked(&self.basics));
        fields.extend(fields_of(secret::shown(&self.settings, with_secrets)));
        fields.extend(fields_of(secret::masked(&self.rules)));
        fields
    }
}

impl Basics {
    pub fn set_locations<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        self.locations = names.into_iter().map(|it| location::name(it)).sorted().dedup().collect();
    }

    fn checked(mut self) -> Result<Self, Problems> {
        self.name = self.name.trim().to_owned();
        self.set_locations(&self.locations.clone());
        let mut problems = Problems::default();
        problems.text("name", &self.name, 1..=150);
        problems.text("description", &self.description, 0..=2000);
        problems.extend(self.too_many_links());
        problems.into_result().map(|()| self)
    }

    pub(super) fn too_many_links(&self) -> Problems {
        let mut problems = Problems::default();
        for (field, count) in [
            ("depends_on", self.depends_on.len()),
            ("tags", self.tags.as_ref().map_or(0, Vec::len)),
            ("notifications", self.notifications.as_ref().map_or(0, Vec::len)),
        ] {
            if count > MOST_LINKS {
                problems.add(field, format!("must have at most {MOST_LINKS} entries"));
            }
        }
        problems
    }
}

fn parse_settings(fields: Fields, stored: Option<&Stored>) -> Result<Settings, Problems> {
    let masked = fields.iter().filter(|(_, value)| value.to_string().contains(MASK));
    let masked: Vec<String> = masked.map(|(name, _)| name.clone()).collect();
    let Some(old) = stored.map(|it| &it.private.settings).filter(|_| !masked.is_empty()) else {
        return Settings::parse(fields);
    };

    let mut restored = Value::from(fields);
    secret::restore(&mut restored, &secret::reveal(old));
    let settings = Settings::parse(fields_of(restored))?;
    let mut problems = Problems::default();
    if !settings.may_keep_secrets_of(old) {
        for field in masked {
            let reason = "holds a secret that is not kept for a new or less protected destination; \
                          send it again, or send null";
            problems.add(field, reason);
        }
    }
    problems.into_result().map(|()| settings)
}

impl Stored {
    /// Those that exist, by ascending id.
    pub async fn load_all(db: &mut Db, ids: &[MonitorId]) -> Result<Vec<Self>> {
        let mut links = db.links(ids).await?;
        let monitors = db.monitors(ids).await?;
        let open = |monitor: Monitor| {
            let private = db.store().unseal(&monitor.sealed)?;
            Ok(Self { links: links.remove(&monitor.id).unwrap_or_default(), private, monitor })
        };
        monitors.into_iter().map(open).collect()
    }

    pub async fn load(db: &mut Db, id: MonitorId) -> Result<Self> {
        Self::load_all(db, &[id]).await?.pop().found("monitor", id)
    }

    /// The definition that would leave it as it is.
    pub fn definition(&self) -> Definition {
        let Self { monitor, private, links } = self;
        let reference = |id: MonitorId| Reference::Id(id.0);
        Definition {
            basics: Basics {
                name: monitor.name.clone(),
                description: monitor.description.clone(),
                parent_id: monitor.parent_id.map(reference),
                active: monitor.active,
                sort_order: monitor.sort_order as i32,
                depends_on: links.depends_on.iter().copied().map(reference).collect(),
                locations: links.locations.clone(),
                tags: None,
                notifications: None,
            },
            rules: monitor.rules.0,
            settings: private.settings.clone(),
            key: Some(monitor.key.clone()),
            push_token: private.push_token.clone(),
            source: monitor.source,
            paused_by_document: monitor.paused_by_document,
        }
    }
}

pub(super) fn fields_of(value: Value) -> Fields {
    if let Value::Object(fields) = value { fields } else { Fields::new() }
}

/// Only the fields that say something. The type always does.
pub(crate) fn without_defaults(mut fields: Fields) -> Fields {
    fields.retain(|name, value| {
        let default =
            [&BASICS, &RULES, Settings::defaults()].into_iter().find_map(|it| it.get(name));
        name == "monitor_type" || default != Some(value)
    });
    fields
}

impl JsonSchema for MonitorFields {
    fn schema_name() -> Cow<'static, str> {
        "MonitorFields".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let properties_of = |schema: Schema| fields_of(schema.to_value()["properties"].take());
        let mut properties = properties_of(Basics::json_schema(generator));
        properties.extend(Settings::properties().clone());
        properties.extend(properties_of(Rules::json_schema(generator)));
        properties["name"].as_object_mut().map(|name| name.shift_remove("default"));
        json_schema!({ "type": "object", "properties": properties, "required": ["name"] })
    }
}
