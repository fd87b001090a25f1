//! The words, and how they came about, as they are kept with a run.

use belfry_domain::word_enum;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Words {
    pub title: String,
    /// Ready to publish: it ends with the line that says it is automatic.
    pub message: String,
    /// Private: the model's reason for its words, or why the built-in writer's were used.
    pub reason: String,
    pub writer: Writer,
    pub model_run: Option<ModelRun>,
}

word_enum! {
    pub enum Writer {
        BuiltIn = "built_in",
        Model = "model",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelRun {
    pub model: String,
    pub tool_calls: Vec<ToolCall>,
    /// Why the tool loop ended early. The decision is asked for all the same.
    pub investigation_failure: Option<String>,
    pub attempts: Vec<Attempt>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub elapsed_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    /// As the model saw it: masked, and cut to size.
    pub result: String,
    pub failed: bool,
}

/// Words that the model proposed, with the fact check's verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub title: String,
    pub message: String,
    /// Empty when they passed.
    pub objections: Vec<String>,
}
