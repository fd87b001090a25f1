//! One thing on its way into the document, with what there is to say about it.

use belfry_domain::text::shorten;
use belfry_domain::word_enum;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::fields::Fields;
use crate::variables;

word_enum! {
    /// In the order in which they are applied. All but the last two are the document's.
    pub enum Section {
        Tags = "tags",
        Channels = "notification_channels",
        Monitors = "monitors",
        Pages = "status_pages",
        Maintenance = "maintenance",
        Incidents = "incidents",
        Settings = "settings",
    }
}

impl Section {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tags => "tag",
            Self::Channels => "channel",
            Self::Monitors => "monitor",
            Self::Pages => "status page",
            Self::Maintenance => "maintenance window",
            Self::Incidents => "incident",
            Self::Settings => "setting",
        }
    }
}

word_enum! {
    /// The gravest first.
    pub enum Fate {
        LeftOut = "Left out",
        /// It would fail until someone mends it.
        Paused = "Paused",
        /// It misses something that the other tool caught.
        Weaker = "Weaker",
        Changed = "Changed",
        /// Belfry has one of that name, which stays as it is.
        Kept = "Kept as it is",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub fate: Fate,
    pub section: Section,
    pub reason: String,
    pub name: String,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub section: Section,
    /// What the document knows it by: a key, a name, a slug or a title.
    pub name: String,
    pub fields: Map<String, Value>,
    pub remarks: Vec<(Fate, String)>,
}

impl Item {
    pub fn new(section: Section, name: Option<String>) -> Self {
        let name = one_line(&name.unwrap_or_else(|| "Unnamed".into()));
        let (field, name) = match section {
            Section::Pages => ("slug", name.to_ascii_lowercase()),
            Section::Maintenance => ("title", shorten(&name, 200).into()),
            Section::Monitors => ("name", shorten(&name, 150).into()),
            _ => ("name", shorten(&name, 90).into()),
        };
        let fields = Map::from_iter([(field.into(), json!(name))]);
        Self { section, name, fields, remarks: Vec::new() }
    }

    /// A null sets nothing.
    pub fn set(&mut self, field: &str, value: impl Serialize) -> &mut Self {
        let value = json!(value);
        self.fields.extend((!value.is_null()).then(|| (field.into(), value)));
        self
    }

    /// Takes pairs of a field here and the text field of `from` that it is.
    pub fn copy(&mut self, from: &mut Fields, pairs: &[(&str, &str)]) -> &mut Self {
        for (field, theirs) in pairs {
            self.set(field, from.text(theirs));
        }
        self
    }

    pub fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    pub fn push(&mut self, field: &str, item: Value) {
        let list = self.fields.entry(field).or_insert(json!([])).as_array_mut();
        list.expect("only lists are pushed to").push(item);
    }

    pub fn note(&mut self, fate: Fate, reason: impl AsRef<str>) {
        let remark = (fate, one_line(reason.as_ref()));
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// Names the fields of `source` that were not read.
    pub fn note_rest(&mut self, fate: Fate, source: &Fields) {
        if let Some(names) = source.rest() {
            self.note(fate, format!("Belfry has no use for {names}, or cannot read the value"));
        }
    }

    pub fn has(&self, fate: Fate) -> bool {
        self.remarks.iter().any(|(it, _)| *it == fate)
    }
}

/// Fit to print, whatever the file held.
pub fn one_line(text: &str) -> String {
    variables::shown(text).replace(char::is_control, " ").trim().to_owned()
}
