//! Tools: the operations that opt in. A caller is shown only those that it may use.

use belfry_ops::{Actor, Entry, Ops, Tool};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Dialect;
use super::message::{Fault, INVALID_PARAMS};
use crate::describe::schema;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    content: [Text; 1],
    #[serde(skip)]
    is_json: bool,
    is_error: bool,
}

impl Outcome {
    /// Its text, if that is JSON and so is also its `structuredContent`.
    pub fn structure(&self) -> Option<&str> {
        self.is_json.then(|| self.content[0].text.as_str())
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Text {
    text: String,
}

pub fn list(dialect: &Dialect, actor: &Actor) -> Value {
    let tools = || dialect.tools.iter().copied();
    let described = dialect.described.get_or_init(|| tools().map(describe).collect());
    let allowed = tools().zip(described).filter(|(entry, _)| entry.about.role <= actor.role);
    json!({ "tools": allowed.map(|(_, described)| described).collect_vec() })
}

fn describe(entry: &Entry) -> Value {
    let mut input = schema::input(entry);
    let mut tool = json!({
        "name": entry.about.name,
        "title": schema::title(entry),
        "description": schema::take_description(&mut input),
        "inputSchema": input,
        "annotations": {
            "title": schema::title(entry),
            "readOnlyHint": !entry.writes,
            "idempotentHint": !entry.writes,
            "destructiveHint": entry.about.tool == Some(Tool::Overwrites),
            "openWorldHint": false,
        },
    });
    if entry.has_output {
        tool["outputSchema"] = schema::output(entry);
    }
    tool
}

pub async fn call(
    ops: &Ops,
    dialect: &Dialect,
    actor: &Actor,
    mut params: Map<String, Value>,
) -> Result<Outcome, Fault> {
    let arguments = match params.swap_remove("arguments").unwrap_or_default() {
        Value::Null => Map::new(),
        Value::Object(arguments) => arguments,
        _ => return Err(Fault::new(INVALID_PARAMS, "`arguments` must be an object")),
    };
    let name = params.get("name").and_then(Value::as_str).unwrap_or_default();
    let outcome = |text, is_json, is_error| Outcome { content: [Text { text }], is_json, is_error };
    let Some(entry) = dialect.tools.iter().find(|entry| entry.about.name == name) else {
        return (dialect.unknown_tool)(name).map(|text| outcome(text, false, true));
    };

    Ok(match entry.call(ops, actor, arguments).await {
        Ok(_) if !entry.has_output => outcome("Done.".to_owned(), false, false),
        Ok(reply) => outcome(reply.json(), true, false),
        Err(error) => outcome((dialect.failure)(entry, error), false, true),
    })
}
