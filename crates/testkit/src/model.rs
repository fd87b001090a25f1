//! A language model that follows a script, on both wires: chat completions and Anthropic's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub enum Turn {
    Say(String),
    /// Tools by name, with their arguments.
    Call(Vec<(&'static str, Value)>),
    Refuse,
    /// The turn, ended as if it had run out of tokens.
    CutShort(Box<Turn>),
    Hang,
    /// Any status, headers and body.
    Reply(u16, Vec<(&'static str, &'static str)>, Value),
}

impl Turn {
    pub fn decide(title: &str, message: &str) -> Self {
        Self::Say(json!({ "title": title, "message": message, "reason": "scripted" }).to_string())
    }

    pub fn call(tool: &'static str, arguments: Value) -> Self {
        Self::Call(vec![(tool, arguments)])
    }

    pub fn fail(status: u16, message: &str) -> Self {
        Self::Reply(status, Vec::new(), json!({ "error": { "message": message } }))
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Clone)]
pub struct ScriptedModel {
    /// For `AGENT_BASE_URL`.
    pub base_url: String,
    script: Arc<Mutex<Script>>,
}

struct Script {
    with_tools: VecDeque<Turn>,
    decisions: VecDeque<Turn>,
    requests: Vec<Request>,
}

impl ScriptedModel {
    /// A model that calls no tools. Its last decision repeats.
    pub async fn deciding(decisions: impl Into<VecDeque<Turn>>) -> Self {
        Self::start([Turn::Say("done".into())], decisions).await
    }

    /// `with_tools` answers the requests that offer tools, and `decisions` the others. The last
    /// turn of each repeats.
    pub async fn start(
        with_tools: impl Into<VecDeque<Turn>>,
        decisions: impl Into<VecDeque<Turn>>,
    ) -> Self {
        let script = Script {
            with_tools: with_tools.into(),
            decisions: decisions.into(),
            requests: Vec::new(),
        };
        let script = Arc::new(Mutex::new(script));
        let router = Router::new()
            .route("/v1/chat/completions", post(answer))
            .route("/v1/messages", post(answer))
            .with_state(script.clone());
        Self { base_url: format!("http://{}/v1", crate::serve(router).await), script }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }

    /// How many times it was asked for a decision.
    pub fn decisions_asked(&self) -> usize {
        self.requests().iter().filter(|request| request.body["tools"].is_null()).count()
    }
}

async fn answer(
    State(script): State<Arc<Mutex<Script>>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let turn = {
        let script = &mut *script.lock().unwrap();
        let turns =
            if body["tools"].is_null() { &mut script.decisions } else { &mut script.with_tools };
        script.requests.push(Request { headers, body });
        if turns.len() > 1 { turns.pop_front() } else { turns.front().cloned() }
    };
    let (turn, cut_short) = match turn.expect("a script has a turn") {
        Turn::Hang => std::future::pending().await,
        Turn::Reply(status, headers, body) => {
            let headers = axum::response::AppendHeaders(headers);
            return (StatusCode::from_u16(status).unwrap(), headers, Json(body)).into_response();
        }
        Turn::CutShort(turn) => (*turn, true),
        turn => (turn, false),
    };
    let wire = if uri.path().ends_with("messages") { anthropic_message } else { chat_completion };
    Json(wire(turn, cut_short)).into_response()
}

fn chat_completion(turn: Turn, cut_short: bool) -> Value {
    let message = match turn {
        Turn::Say(text) => json!({ "content": text }),
        Turn::Call(calls) => {
            let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
                let function = json!({ "name": name, "arguments": arguments.to_string() });
                json!({ "id": format!("call_{index}"), "type": "function", "function": function })
            });
            let reasoning = json!([{ "type": "reasoning.encrypted", "data": "sealed" }]);
            json!({ "content": null, "tool_calls": Value::from_iter(calls), "reasoning_details": reasoning })
        }
        _ => json!({ "content": null, "refusal": "I cannot help with that." }),
    };
    // As local servers do, it says `stop` even after tool calls.
    let finish_reason = if cut_short { "length" } else { "stop" };
    json!({
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    })
}

fn anthropic_message(turn: Turn, cut_short: bool) -> Value {
    let mut content = vec![json!({ "type": "thinking", "thinking": "Hm.", "signature": "sealed" })];
    let stop_reason = match turn {
        Turn::Say(text) => {
            content.push(json!({ "type": "text", "text": text }));
            "end_turn"
        }
        Turn::Call(calls) => {
            content.extend(calls.iter().enumerate().map(|(index, (name, input))| {
                json!({ "type": "tool_use", "id": format!("call_{index}"), "name": name, "input": input })
            }));
            "tool_use"
        }
        _ => "refusal",
    };
    json!({
        "content": content,
        "stop_reason": if cut_short { "max_tokens" } else { stop_reason },
        "usage": { "input_tokens": 100, "output_tokens": 10 },
    })
}
