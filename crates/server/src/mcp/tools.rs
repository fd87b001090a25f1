//! Tools: the operations that opt in. A caller is shown only those that it may use.

use std::sync::LazyLock;

use belfry_ops::{Actor, Entry, Error, Ops, Tool};
use itertools::Itertools;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::message::{Fault, INVALID_PARAMS};
use crate::describe::schema;
use crate::rest::Failure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    content: [Text; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    is_error: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Text {
    text: String,
}

fn tools() -> impl Iterator<Item = &'static Entry> {
    belfry_ops::entries().filter(|entry| entry.about.tool.is_some())
}

pub fn list(actor: &Actor) -> Value {
    static DESCRIBED: LazyLock<Vec<Value>> = LazyLock::new(|| tools().map(describe).collect());
    let allowed = tools().zip(&*DESCRIBED).filter(|(entry, _)| entry.about.role <= actor.role);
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
    actor: &Actor,
    mut params: Map<String, Value>,
) -> Result<Outcome, Fault> {
    let arguments = match params.swap_remove("arguments").unwrap_or_default() {
        Value::Null => Map::new(),
        Value::Object(arguments) => arguments,
        _ => return Err(Fault::new(INVALID_PARAMS, "`arguments` must be an object")),
    };
    let name = params.get("name").and_then(Value::as_str).unwrap_or_default();
    let Some(entry) = tools().find(|entry| entry.about.name == name) else {
        return Err(Fault::new(
            INVALID_PARAMS,
            format!("there is no tool `{name}`; see tools/list"),
        ));
    };

    let (text, structured_content, is_error) = match entry.call(ops, actor, arguments).await {
        Ok(_) if !entry.has_output => ("Done.".to_owned(), None, false),
        Ok(reply) => {
            let json = reply.json();
            (json.get().to_owned(), Some(json), false)
        }
        Err(error) => (advice(error), None, true),
    };
    Ok(Outcome { content: [Text { text }], structured_content, is_error })
}

/// A failure, with what to do next.
fn advice(error: Error) -> String {
    if let Error::Invalid(problems) = &error {
        let problems =
            problems.0.iter().format_with(" ", |problem, f| f(&format_args!("[{problem}]")));
        return format!("Invalid arguments: correct these and call again. {problems}");
    }
    let Failure { status, message, .. } = error.into();
    match status.as_u16() {
        403 => format!("Not allowed: {message}."),
        404 => format!("Belfry answered 404: {message}. Find the id with a list tool."),
        500 => format!("Internal error: {message}."),
        code => format!("Belfry answered {code}: {message}."),
    }
}
