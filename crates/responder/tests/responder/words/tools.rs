//! The tool loop reads, within bounds, and cannot stop the decision.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use belfry_responder::model::{Api, Settings};
use belfry_responder::words::{Brief, ModelRun, ReadTools, ToolDescription, Writer};
use belfry_testkit::model::{ScriptedModel, Turn};
use serde_json::{Map, Value, json};

use super::model::{TITLE, TRUE};
use super::{author, scenario, settings};

/// A platform that would write if it were asked to.
#[derive(Default)]
struct Platform(Mutex<Vec<(String, Value)>>);

#[async_trait]
impl ReadTools for Platform {
    async fn list(&self) -> Vec<ToolDescription> {
        let describe = |name: &str| ToolDescription {
            name: name.into(),
            description: "A tool.".into(),
            input_schema: json!({ "type": "object" }),
        };
        ["get_monitor", "create_status_report"].map(describe).into()
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, String> {
        self.0.lock().unwrap().push((name.into(), arguments.into()));
        Ok(
            json!({ "url": "https://ann:hunter2@db.corp.example", "note": "a finding; token=hunter2" }),
        )
    }
}

/// Runs `turns`, after which the model's true decision must go out.
async fn investigate(
    turns: Vec<Turn>,
    adjust: impl FnOnce(Settings) -> Settings,
) -> (ModelRun, Vec<Value>, Vec<(String, Value)>) {
    let model = ScriptedModel::start(turns, [Turn::decide(TITLE, TRUE)]).await;
    let (scenario, platform) = (scenario("errors_in_europe"), Platform::default());
    let (facts, evidence) = (&scenario.facts(), &scenario.evidence());
    let brief = Brief { facts, evidence, private_names: &[], tools: Some(&platform) };
    let words = author(&adjust(settings(&model))).write(brief).await;
    assert_eq!(words.writer, Writer::Model, "{words:?}");
    let requests = model.requests().into_iter().map(|request| request.body).collect();
    (words.model_run.unwrap(), requests, platform.0.into_inner().unwrap())
}

fn done() -> Turn {
    Turn::Say("done".into())
}

#[tokio::test]
async fn only_read_tools_are_offered_or_called_and_every_call_is_answered() {
    for api in [Api::ChatCompletions, Api::Anthropic] {
        let calls = vec![
            ("create_status_report", json!({ "notify": true })),
            ("get_monitor", json!({ "monitorId": 7, "regions": null })),
        ];
        let (run, requests, called) =
            investigate(vec![Turn::Call(calls), done()], |it| Settings { api: Some(api), ..it })
                .await;

        assert_eq!(called, [("get_monitor".to_owned(), json!({ "monitorId": 7 }))]);
        assert_eq!(run.tool_calls.iter().map(|it| it.failed).collect::<Vec<_>>(), [true, false]);
        assert_eq!((run.input_tokens, run.investigation_failure), (300, None));
        let [first, second, decision] = [0, 1, 2].map(|index| requests[index].to_string());
        assert!(first.contains("get_monitor") && !first.contains("create_status_report"));
        assert!(!first.contains("json_schema") && !first.contains("tool_choice"));
        assert_eq!([second.matches("call_0").count(), second.matches("call_1").count()], [2, 2]);
        assert!(second.contains("sealed"), "signed reasoning goes back: {second}");
        assert!(decision.contains("a finding") && requests[2]["tools"].is_null());
        for private in ["hunter2", "t0ps3cret", "corp.example"] {
            assert!(!json!(requests).to_string().contains(private), "{private}");
        }
    }
}

#[tokio::test]
async fn a_model_that_never_stops_calling_is_stopped() {
    let call = || ("get_monitor", json!({}));
    for (in_each_turn, calls, requests) in [(1, 4, 5), (50, 8, 2)] {
        let (_, sent, called) =
            investigate(vec![Turn::Call(vec![call(); in_each_turn])], |it| it).await;
        assert_eq!((called.len(), sent.len()), (calls, requests));
    }
}

#[tokio::test]
async fn a_model_that_cannot_use_tools_still_decides() {
    let broken = json!({ "id": "a", "type": "function", "function": { "name": "get_monitor", "arguments": "{" } });
    let broken = json!({ "choices": [{ "message": { "tool_calls": [broken] }, "finish_reason": "tool_calls" }] });
    for (turn, failure) in [
        (Turn::fail(400, "does not support tools"), "HTTP 400"),
        (Turn::Reply(200, vec![], broken), "cannot be read"),
        (Turn::CutShort(Turn::call("get_monitor", json!({})).into()), "stopped early"),
    ] {
        let (run, _, called) = investigate(vec![turn], |it| it).await;
        assert!(run.investigation_failure.unwrap().contains(failure));
        assert_eq!(called, []);
    }
}

#[tokio::test]
async fn an_investigation_that_hangs_leaves_time_to_decide() {
    let timeout = Duration::from_secs(6);
    let (run, ..) = investigate(vec![Turn::Hang], |it| Settings { timeout, ..it }).await;
    assert!(run.investigation_failure.unwrap().contains("in time"));
}
