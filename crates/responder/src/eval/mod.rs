//! Runs labelled scenarios through an author, so that a model can be judged before it is trusted.
//! Nothing is published, and the only tool answers from the scenario.

mod scenario;
mod score;
mod summary;

use async_trait::async_trait;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub use self::scenario::{MONITOR_NAME, SCENARIOS, Scenario};
pub use self::score::Score;
pub use self::summary::Summary;
use crate::words::{Author, Brief, ReadTools, ToolDescription, Words};
use crate::writer;

#[derive(Debug, Serialize)]
pub struct Trial {
    pub scenario: String,
    pub built_in: Score,
    /// What the model would have published unchecked. Absent when it gave no answer.
    pub first_attempt: Option<Score>,
    pub published: Score,
    /// The model's words passed, and its message is the built-in writer's.
    pub copied: bool,
    pub words: Words,
}

pub async fn trial(author: &Author, scenario: &Scenario) -> Trial {
    let (facts, tools) = (scenario.facts(), Evidence(scenario.evidence()));
    let private_names = &[MONITOR_NAME.to_owned()];
    let brief = Brief { facts: &facts, evidence: &tools.0, private_names, tools: Some(&tools) };
    let words = author.write(brief).await;

    let draft = writer::write(&facts);
    let score = |title, message| scenario.labels.score(title, message, &facts);
    let attempts = words.model_run.as_ref().map_or(&[][..], |run| &run.attempts);
    Trial {
        scenario: scenario.name.clone(),
        built_in: score(&draft.title, &draft.message),
        first_attempt: attempts.first().map(|first| score(&first.title, &first.message)),
        published: score(&words.title, &words.message),
        copied: attempts.iter().any(|it| it.objections.is_empty() && it.message == draft.message),
        words,
    }
}

struct Evidence(Value);

#[async_trait]
impl ReadTools for Evidence {
    async fn list(&self) -> Vec<ToolDescription> {
        vec![ToolDescription {
            name: "why_is_it_down".into(),
            description: "A monitor's latest check, with its error.".into(),
            input_schema: json!({
                "type": "object",
                "properties": { "id": { "type": "integer" } },
                "required": ["id"],
            }),
        }]
    }

    async fn call(&self, _name: &str, arguments: Map<String, Value>) -> Result<Value, String> {
        let mut monitors = self.0["monitors"].as_array().into_iter().flatten();
        let monitor = monitors.find(|monitor| monitor.get("id") == arguments.get("id"));
        monitor.cloned().ok_or_else(|| "no monitor has that id".into())
    }
}
