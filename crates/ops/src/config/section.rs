//! One top-level key of the document, and the account of what applying it did.

use std::fmt;

use async_trait::async_trait;
use belfry_domain::access::Role;
use belfry_domain::{Problems, word_enum};
use belfry_store::Db;
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Mode;
use crate::{Result, Writing};

/// Applying a section's own export must change nothing.
#[async_trait]
pub(crate) trait Section: Sync {
    fn name(&self) -> &'static str;

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema;

    /// The least role whose export includes it.
    fn read_by(&self) -> Role {
        Role::Editor
    }

    async fn export(&self, db: &mut Db, with_secrets: bool) -> Result<Value>;

    /// `wanted` is null if the document lacks the section. Problems name fields within it.
    async fn apply(&self, cx: &mut Writing<'_>, wanted: Value, plan: &mut Plan) -> Result<()>;
}

/// An object's path in its section, such as `[2]`, and its fields.
pub(crate) type Item = (String, Map<String, Value>);

/// The objects of a section that is a list.
pub(crate) fn items(section: Value) -> Result<Vec<Item>, Problems> {
    let items = match section {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        _ => return Err(Problems::one("", "must be a list")),
    };
    let with_path = |(index, item)| match item {
        Value::Object(fields) => Ok((format!("[{index}]"), fields)),
        _ => Err(Problems::one(format!("[{index}]"), "must be an object")),
    };
    items.into_iter().enumerate().map(with_path).collect()
}

/// What applying a document changed, or would change. It names fields, never their values.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub mode: Mode,
    pub dry_run: bool,
    pub changes: Vec<Change>,
    /// How many things in the document were already as it says.
    pub unchanged: usize,
    #[serde(skip)]
    section: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PlannedChange")]
pub struct Change {
    pub action: Deed,
    pub section: String,
    pub name: String,
    /// The fields that an update changes.
    pub fields: Vec<String>,
}

word_enum! {
    pub enum Deed {
        Create = "create",
        Update = "update",
        Delete = "delete",
    }
}

impl Plan {
    pub(super) fn new(mode: Mode, dry_run: bool) -> Self {
        Self { mode, dry_run, changes: Vec::new(), unchanged: 0, section: String::new() }
    }

    pub(super) fn enter(&mut self, section: &str) {
        self.section = section.to_owned();
    }

    /// Whether what the document leaves out is to be deleted.
    pub fn replaces(&self) -> bool {
        self.mode == Mode::Replace
    }

    pub(crate) fn created(&mut self, name: &str) {
        self.note(Deed::Create, name, Vec::new());
    }

    /// With no fields, it counts as unchanged.
    pub(crate) fn updated(&mut self, name: &str, fields: Vec<String>) {
        match fields.is_empty() {
            true => self.unchanged += 1,
            false => self.note(Deed::Update, name, fields),
        }
    }

    pub(crate) fn deleted(&mut self, name: &str) {
        self.note(Deed::Delete, name, Vec::new());
    }

    /// Notes how two objects differ, and says whether there is anything to write.
    pub(crate) fn compare(&mut self, name: &str, old: Option<&Value>, new: &Value) -> bool {
        match old {
            None => self.created(name),
            Some(old) => self.updated(name, crate::patch::differences(old, new)),
        }
        old != Some(new)
    }

    pub fn count(&self, action: Deed) -> usize {
        self.changes.iter().filter(|change| change.action == action).count()
    }

    fn note(&mut self, action: Deed, name: &str, fields: Vec<String>) {
        self.changes.push(Change {
            action,
            section: self.section.clone(),
            name: name.into(),
            fields,
        });
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [created, updated, deleted] =
            [Deed::Create, Deed::Update, Deed::Delete].map(|it| self.count(it));
        let unchanged = self.unchanged;
        write!(f, "{created} created, {updated} updated, {deleted} deleted, {unchanged} unchanged")
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.action, self.section, self.name)?;
        match self.fields.as_slice() {
            [] => Ok(()),
            fields => write!(f, " ({})", fields.iter().format(", ")),
        }
    }
}
