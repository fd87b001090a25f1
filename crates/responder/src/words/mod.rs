//! Chooses the words for one page. There are always words: the built-in writer's go out whenever
//! the model's cannot.

mod record;

use async_trait::async_trait;
use serde_json::{Map, Value};

pub use self::record::{Attempt, ModelRun, ToolCall, Words, Writer};
use crate::facts::PublicFacts;
use crate::writer;

/// Cheap to clone. The default has no model.
#[derive(Clone, Default)]
pub struct Author {}

/// What the author works from.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    pub facts: &'a PublicFacts,
    /// For the model alone. Logins, queries and secret-looking fields are masked on the way.
    pub evidence: &'a Value,
    /// Monitors' internal names, targets and locations, which public words must not hold.
    pub private_names: &'a [String],
    pub tools: Option<&'a dyn ReadTools>,
}

/// A platform's tools. Only those on the model's allow-list are offered or called.
#[async_trait]
pub trait ReadTools: Sync {
    /// Empty when the platform cannot be asked.
    async fn list(&self) -> Vec<ToolDescription>;

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, String>;
}

#[derive(Debug, Clone)]
pub struct ToolDescription {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

impl Author {
    /// Returns within the model's time limit, and at once without a model.
    pub async fn write(&self, brief: Brief<'_>) -> Words {
        let report = writer::write(brief.facts);
        Words {
            title: report.title,
            message: writer::sign(&report.message, brief.facts.language),
            reason: "no model is configured".into(),
            writer: Writer::BuiltIn,
            model_run: None,
        }
    }
}
