//! The tool loop. It can only add to the evidence: whatever goes wrong in it, the decision is
//! still asked for, which is how models that cannot call tools get by.

use futures_util::future::join_all;
use genai::chat::{self, ChatMessage, ChatRequest, Tool, ToolResponse};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::chat::Chat;
use super::masking::{fenced, masked};
use crate::words::{ModelRun, ReadTools, ToolCall};

/// OpenStatus's read tools, then Belfry's own. No other is offered or called.
const ALLOWED: [&str; 14] = [
    "get_monitor",
    "get_monitor_status",
    "get_monitor_summary",
    "get_response_log",
    "list_maintenances",
    "list_page_components",
    "list_response_logs",
    "list_status_pages",
    "list_status_reports",
    "list_events",
    "list_incidents",
    "list_maintenance",
    "monitor_history",
    "why_is_it_down",
];
const MOST_ROUNDS: usize = 4;
const MOST_CALLS: usize = 8;
/// In characters.
const RESULT_LIMIT: usize = 2000;

/// Records what it finds in `run`, and returns by `deadline`.
pub async fn investigate(
    chat: &Chat,
    request: ChatRequest,
    tools: &dyn ReadTools,
    deadline: Instant,
    run: &mut ModelRun,
) -> Result<(), String> {
    let listed = timeout_at(deadline, tools.list()).await.unwrap_or_default();
    let offered: Vec<_> = (listed.into_iter().filter(|tool| ALLOWED.contains(&&*tool.name)))
        .map(|it| Tool::new(it.name).with_description(it.description).with_schema(it.input_schema))
        .collect();
    if offered.is_empty() {
        return Ok(());
    }
    let mut request = request.with_tools(offered);
    for _ in 0..MOST_ROUNDS {
        let reply = chat.ask(&request, None, deadline, run).await?;
        let asked: Vec<_> = reply.tool_calls().into_iter().cloned().collect();
        // The turn goes back as it came, since thinking is signed.
        let Some(turn) = reply.into_assistant_message_for_tool_use() else { break };
        let room = MOST_CALLS - run.tool_calls.len();
        let calls = join_all(asked.iter().take(room).map(|it| call(tools, it, deadline))).await;
        let answers: Vec<_> = (asked.iter().zip(&calls))
            .map(|(asked, call)| ToolResponse::from_tool_call(asked, fenced(&call.result)))
            .collect();
        run.tool_calls.extend(calls);
        if run.tool_calls.len() == MOST_CALLS {
            break;
        }
        request = request.append_messages([turn, ChatMessage::from(answers)]);
    }
    Ok(())
}

async fn call(tools: &dyn ReadTools, asked: &chat::ToolCall, deadline: Instant) -> ToolCall {
    let mut arguments = asked.fn_arguments.as_object().cloned().unwrap_or_default();
    // Models send null for an argument that they do not use, and OpenStatus refuses it.
    arguments.retain(|_, argument| !argument.is_null());
    let result = if ALLOWED.contains(&&*asked.fn_name) {
        let answer = timeout_at(deadline, tools.call(&asked.fn_name, arguments.clone())).await;
        answer.unwrap_or_else(|_| Err("no answer in time".into()))
    } else {
        Err("there is no such tool".into())
    };
    ToolCall {
        name: asked.fn_name.clone(),
        arguments: Value::Object(arguments),
        failed: result.is_err(),
        result: masked(&result.unwrap_or_else(|error| json!({ "error": error })), RESULT_LIMIT),
    }
}
