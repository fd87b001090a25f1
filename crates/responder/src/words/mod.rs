//! Chooses the words for one page. There are always words: the built-in writer's go out whenever
//! the model's cannot.

mod record;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::incident::Language;
use belfry_net::Network;
use serde_json::{Map, Value};

pub use self::record::{Attempt, ModelRun, ToolCall, Words, Writer};
use crate::facts::PublicFacts;
use crate::model::{Model, Settings, SettingsError};
use crate::writer;

/// Cheap to clone. The default has no model.
#[derive(Clone, Default)]
pub struct Author {
    model: Option<Arc<Model>>,
}

/// What the author works from.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    pub facts: &'a PublicFacts,
    /// For the model alone. Secrets and addresses are masked on the way, and the end may be cut.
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
    /// Calls nothing: a provider that cannot be reached shows only in a run.
    pub fn new(settings: &Settings, network: &Network) -> Result<Self, SettingsError> {
        Ok(Self { model: Model::new(settings, network)?.map(Arc::new) })
    }

    pub fn model_name(&self) -> Option<&str> {
        self.model.as_deref().map(Model::name)
    }

    /// Zero without a model.
    pub(crate) fn time_limit(&self) -> Duration {
        self.model.as_ref().map_or(Duration::ZERO, |model| model.timeout)
    }

    /// Returns within [`Self::time_limit`].
    pub async fn write(&self, brief: Brief<'_>) -> Words {
        let draft = writer::write(brief.facts);
        let (outcome, model_run) = match self.model_for(brief.facts) {
            Ok(model) => {
                let (outcome, run) = model.run(brief, &draft).await;
                if let Err(reason) = &outcome {
                    tracing::warn!(
                        model = model.name(),
                        reason,
                        "using the built-in writer's words"
                    );
                }
                (outcome, Some(run))
            }
            Err(reason) => (Err(reason.to_owned()), None),
        };
        let (report, reason, writer) = match outcome {
            Ok((report, reason)) => (report, reason, Writer::Model),
            Err(reason) => (draft, reason, Writer::BuiltIn),
        };
        let message = writer::sign(&report.message, brief.facts.language);
        Words { title: report.title, message, reason, writer, model_run }
    }

    fn model_for(&self, facts: &PublicFacts) -> Result<&Model, &'static str> {
        match self.model.as_deref() {
            None => Err("no model is configured"),
            Some(_) if facts.language != Language::English => {
                Err("the fact check reads English only")
            }
            Some(model) if model.admit() => Ok(model),
            Some(_) => Err("the model has had its runs for this hour (AGENT_RUNS_PER_HOUR)"),
        }
    }
}
