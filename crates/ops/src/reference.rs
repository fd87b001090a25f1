//! Scripts refer to things by id, and people and documents by name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use belfry_domain::Problems;
use belfry_domain::access::Door;
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::text::loosely;
use belfry_store::Db;
use belfry_store::monitors::Label;
use itertools::{Either, Itertools};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::{Result, Writing};

const MOST_LOOKED_UP_SINGLY: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "must be an id or a name")]
pub enum Reference {
    Id(i64),
    Name(String),
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name) => write!(f, "\"{name}\""),
        }
    }
}

impl JsonSchema for Reference {
    fn schema_name() -> Cow<'static, str> {
        "Reference".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "integer" }, { "type": "string" }] })
    }
}

/// Finds things of one kind by id or by name.
#[derive(Debug)]
pub struct Directory<Id> {
    what: &'static str,
    ids: HashMap<i64, (Id, String)>,
    /// None where several have the name.
    names: HashMap<String, Option<Id>>,
    /// The same by [`loosely`], for a name that matches none exactly.
    loose_names: HashMap<String, Option<Id>>,
}

impl<Id: Copy + Into<i64>> Directory<Id> {
    pub fn new(what: &'static str, entries: impl IntoIterator<Item = (Id, String)>) -> Self {
        let (ids, names, loose_names) = <_>::default();
        let mut directory = Self { what, ids, names, loose_names };
        for (id, name) in entries {
            let Self { ids, names, loose_names, .. } = &mut directory;
            for entry in [names.entry(name.clone()), loose_names.entry(loosely(&name))] {
                entry.and_modify(|shared| *shared = None).or_insert(Some(id));
            }
            ids.insert(id.into(), (id, name));
        }
        directory
    }

    /// A problem names `field`.
    pub fn find(&self, field: &str, reference: &Reference) -> Result<Id, Problems> {
        let found = match reference {
            Reference::Id(id) => self.ids.get(id).map(|(id, _)| Some(*id)),
            Reference::Name(name) => self
                .names
                .get(name.trim())
                .or_else(|| self.loose_names.get(&loosely(name)))
                .copied(),
        };
        let what = self.what;
        let reason = match found {
            Some(Some(id)) => return Ok(id),
            Some(None) => format!("more than one {what} is named {reference}; use its key or id"),
            None => format!("there is no {what} {reference}"),
        };
        Err(Problems::one(field, reason))
    }

    /// In the order given, each once.
    pub fn find_all(&self, field: &str, references: &[Reference]) -> Result<Vec<Id>, Problems> {
        let (mut problems, mut seen) = (Problems::default(), HashSet::new());
        let found = references.iter().enumerate().filter_map(|(index, reference)| {
            problems.keep(self.find(&format!("{field}[{index}]"), reference))
        });
        let found = found.filter(|id| seen.insert((*id).into())).collect();
        problems.into_result().map(|()| found)
    }

    /// What a document calls it.
    pub fn name(&self, id: Id) -> &str {
        self.ids.get(&id.into()).map_or("", |(_, name)| name)
    }
}

/// Enough monitors for a [`Directory`] to find these, by ascending id. The usual edit needs few.
pub(crate) async fn labels_for(db: &mut Db, references: Vec<&Reference>) -> Result<Vec<Label>> {
    let (ids, names): (Vec<_>, Vec<_>) =
        references.into_iter().unique().partition_map(|reference| match reference {
            Reference::Id(id) => Either::Left(MonitorId(*id)),
            Reference::Name(name) => Either::Right(name.trim()),
        });
    if names.len() > MOST_LOOKED_UP_SINGLY {
        return Ok(db.monitor_labels().await?);
    }
    let mut labels = if ids.is_empty() { Vec::new() } else { db.monitor_labels_of(&ids).await? };
    for name in names {
        labels.extend(db.monitor_labels_called(name).await?);
    }
    Ok(labels.into_iter().sorted_by_key(|it| it.id).dedup_by(|a, b| a.id == b.id).collect())
}

/// [`labels_for`] these names or keys.
pub(crate) async fn labels_called(db: &mut Db, names: Vec<&str>) -> Result<Vec<Label>> {
    let references = names.into_iter().map(|name| Reference::Name(name.into())).collect_vec();
    labels_for(db, references.iter().collect()).await
}

impl Directory<MonitorId> {
    pub async fn of_monitors(db: &mut Db) -> Result<Self> {
        Ok(Self::of_labels(&db.monitor_labels().await?))
    }

    /// A key wins over another monitor's name, and is what a document calls the monitor.
    pub fn of_labels(labels: &[Label]) -> Self {
        let mut directory = Self::new("monitor", labels.iter().map(|it| (it.id, it.name.clone())));
        for Label { id, key, .. } in labels {
            directory.names.insert(key.clone(), Some(*id));
            directory.ids.insert(id.0, (*id, key.clone()));
        }
        directory
    }

    /// Documents and the web app's forms go by keys. From anyone else, a key that is now another
    /// monitor's name could mean either.
    pub fn in_use(labels: &[Label], cx: &Writing<'_>) -> Self {
        let mut directory = Self::of_labels(labels);
        if cx.is_document || cx.actor.door == Door::Web {
            return directory;
        }
        let names: HashSet<_> = labels.iter().map(|it| &it.name).collect();
        for label in labels.iter().filter(|it| it.key != it.name && names.contains(&it.key)) {
            directory.names.insert(label.key.clone(), None);
        }
        directory
    }
}

impl Directory<ChannelId> {
    pub async fn of_channels(db: &mut Db) -> Result<Self> {
        let labels = db.channel_labels().await?;
        Ok(Self::new("channel", labels.into_iter().map(|(id, name, _)| (id, name))))
    }
}
