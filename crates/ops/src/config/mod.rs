//! Configuration as code: everything an operator sets up, as one document that uses names.
//!
//! Applying is all or nothing. A plan is the same work in a transaction that is then undone, so it
//! cannot differ from what applying would do.

mod document;
mod lines;
mod monitors;
mod pages;
mod section;
mod settings;
mod tags;
pub mod variables;

use belfry_domain::access::Role;
use belfry_domain::{Problems, word_enum};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::document::parse;
pub use self::lines::with_lines;
pub use self::section::{Change, Deed, Plan};
pub(crate) use self::section::{Section, items};
use crate::{
    About, Body, Command, Done, Entry, Error, File, Found, Operation, Query, Reading, Result,
    Writing,
};
pub use belfry_domain::document::LARGEST;

pub fn operations() -> Vec<Entry> {
    vec![Entry::query::<ExportConfig>(), Entry::command::<ApplyConfig>()]
}

const VERSION: u64 = 1;

/// In the order in which they are applied, so each may refer to those before it.
const SECTIONS: &[&dyn Section] = &[
    &settings::General,
    &crate::alerts::Channels,
    &crate::alerts::Sources,
    &crate::locations::Locations,
    &monitors::Monitors,
    &tags::Tags,
    &pages::Pages,
    &crate::subscribers::Subscriptions,
    &crate::maintenance::Windows,
];

/// The JSON Schema of the document.
pub fn schema() -> Schema {
    let mut generator =
        SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).into_generator();
    let mut properties = Map::from_iter([("version".into(), json!({ "const": VERSION }))]);
    properties
        .extend(SECTIONS.iter().map(|it| (it.name().into(), it.schema(&mut generator).into())));
    json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Belfry configuration",
        "type": "object",
        "properties": properties,
        "patternProperties": { "^x-": { "description": "Ignored; a place for YAML anchors." } },
        "additionalProperties": false,
    })
}

word_enum! {
    #[derive(Default)]
    pub enum Format {
        #[default]
        Json = "json",
        Yaml = "yaml",
    }
}

word_enum! {
    #[derive(Default)]
    pub enum Mode {
        #[default]
        Merge = "merge",
        Replace = "replace",
    }
}

/// Export the configuration as a document that can be applied again.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportConfig {
    pub format: Format,
    /// Include secrets instead of masks. Needs an admin.
    pub secrets: bool,
    /// Have a browser save it as a file.
    pub download: bool,
}

/// A configuration document; /api/v1/config/schema.json describes it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Configuration")]
pub struct Export {
    #[serde(flatten)]
    document: Map<String, Value>,
    #[serde(skip)]
    request: ExportConfig,
}

impl Export {
    pub fn text(&self) -> String {
        document::write(&self.document, self.request.format)
    }
}

impl Operation for ExportConfig {
    const ABOUT: About = About::editor("export_config").get("/config");
    const FILES: &[&str] = &["application/yaml"];
    type Output = Export;

    fn file(export: &Export) -> Option<File> {
        let ExportConfig { format, download, .. } = export.request;
        let media_type = match format {
            Format::Json => "application/json",
            Format::Yaml => "application/yaml",
        };
        Some(File {
            media_type,
            name: download.then(|| format!("belfry.{format}")),
            text: export.text(),
        })
    }
}

impl Query for ExportConfig {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Export> {
        if self.secrets {
            cx.actor.require(Role::Admin)?;
            cx.ops.audit(cx.actor, &Self::ABOUT, Done::new((), "exported the secrets")).await?;
        }
        let mut document = Map::from_iter([("version".into(), VERSION.into())]);
        for section in SECTIONS.iter().filter(|section| section.read_by() <= cx.actor.role) {
            let mut value = section.export(&mut cx.db, self.secrets).await?;
            variables::escape(&mut value);
            document.insert(section.name().into(), value);
        }
        Ok(Export { document, request: self })
    }
}

/// Apply a configuration document, all or nothing, and list what changed.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ApplyConfig {
    /// YAML or JSON.
    pub document: String,
    /// `merge` adds and updates what the document lists. `replace` also deletes what it leaves out.
    #[serde(default)]
    pub mode: Mode,
    /// Only list what would change.
    #[serde(default)]
    pub dry_run: bool,
    /// Needed when a replace would delete anything.
    #[serde(default)]
    pub confirm: bool,
    /// What `${NAME}` stands for. Only a command that reads a local file has any.
    #[serde(skip)]
    pub variables: Option<variables::Lookup>,
}

impl Operation for ApplyConfig {
    const ABOUT: About = About::admin("apply_config").post("/config").body(Body::Text("document"));
    type Output = Plan;
}

impl Command for ApplyConfig {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Plan>> {
        let plan = self.apply(cx).await.map_err(|error| match error {
            Error::Invalid(problems) => with_lines(problems, &self.document).into(),
            other => other,
        })?;
        let deleted = plan.count(Deed::Delete);
        if deleted > 0 && !self.dry_run && !self.confirm {
            return Err(Error::Conflict(format!(
                "replacing would delete {deleted} things with their history; see them in a dry run, \
                 and then confirm"
            )));
        }
        cx.is_rehearsal = self.dry_run;
        let summary = plan.to_string();
        Ok(Done::new(plan, summary))
    }
}

impl ApplyConfig {
    async fn apply(&self, cx: &mut Writing<'_>) -> Result<Plan> {
        let mut document = parse(&self.document)?;
        variables::fill(&mut document, self.variables)?;
        check_outline(&document)?;
        cx.is_document = true;
        let mut plan = Plan::new(self.mode, self.dry_run);
        for section in SECTIONS {
            let name = section.name();
            plan.enter(name);
            let wanted = document.get_mut(name).map(Value::take).unwrap_or_default();
            section.apply(cx, wanted, &mut plan).await.map_err(|error| error.under(name))?;
        }
        Ok(plan)
    }
}

/// Merges one section, given as a value in which `${NAME}` means nothing.
pub(crate) async fn merge(cx: &mut Writing<'_>, name: &str, wanted: Value) -> Result<Plan> {
    let section = SECTIONS.iter().find(|it| it.name() == name).found("section", name)?;
    let mut plan = Plan::new(Mode::Merge, false);
    cx.is_document = true;
    plan.enter(name);
    section.apply(cx, wanted, &mut plan).await.map(|()| plan)
}

fn check_outline(document: &Value) -> Result<(), Problems> {
    let known: Vec<_> = SECTIONS.iter().map(|section| section.name()).collect();
    let mut problems = Problems::default();
    for (name, value) in document.as_object().into_iter().flatten() {
        match name.as_str() {
            "version" if *value != VERSION => {
                problems.add(name, format!("must be {VERSION}, written just so"))
            }
            name if name == "version" || name.starts_with("x-") || known.contains(&name) => {}
            name => problems.add(name, format!("is not a known section: {}", known.join(", "))),
        }
    }
    problems.into_result()
}
