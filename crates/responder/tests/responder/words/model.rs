//! Whatever a model does, true words come out.

use std::time::Duration;

use belfry_domain::Secret;
use belfry_domain::incident::Language;
use belfry_responder::eval::{self, Summary};
use belfry_responder::facts::PublicFacts;
use belfry_responder::model::{Api, Settings};
use belfry_responder::words::{Author, Brief, Words, Writer};
use belfry_responder::writer::{self, is_signed};
use belfry_testkit::model::{ScriptedModel, Turn};
use serde_json::{Value, json};

use super::{author, scenario, settings};

pub const TITLE: &str = "Checkout errors in Europe";
pub const TRUE: &str = "Customers in Europe have been seeing errors on Checkout since 14:02 UTC.";

async fn write_about(author: &Author, facts: &PublicFacts) -> Words {
    author.write(Brief { facts, evidence: &Value::Null, private_names: &[], tools: None }).await
}

async fn write(settings: &Settings) -> Words {
    write_about(&author(settings), &scenario("errors_in_europe").facts()).await
}

#[track_caller]
fn assert_built_in(words: &Words, reason: &str) {
    let draft = writer::write(&scenario("errors_in_europe").facts());
    assert_eq!((words.writer, &words.title), (Writer::BuiltIn, &draft.title));
    assert_eq!(words.message, writer::sign(&draft.message, Language::English));
    assert!(words.reason.contains(reason), "{}", words.reason);
}

#[tokio::test]
async fn true_words_go_out_signed_on_both_wires() {
    for (api, key_header, key, format) in [
        (
            Api::ChatCompletions,
            "authorization",
            "Bearer k3y-k3y",
            "/response_format/json_schema/schema",
        ),
        (Api::Anthropic, "x-api-key", "k3y-k3y", "/output_config/format/schema"),
    ] {
        let model = ScriptedModel::deciding([Turn::decide(TITLE, TRUE)]).await;
        let (name, api_key) = ("qwen3-coder-plus".to_owned(), Secret::new("k3y-k3y"));
        let words =
            write(&Settings { api: Some(api), model: name, api_key, ..settings(&model) }).await;

        assert_eq!(
            (words.writer, &*words.title, &*words.reason),
            (Writer::Model, TITLE, "scripted")
        );
        assert!(words.message.starts_with(TRUE) && is_signed(&words.message));
        let run = words.model_run.unwrap();
        assert_eq!((run.input_tokens, run.output_tokens, run.attempts.len()), (100, 10, 1));
        let request = &model.requests()[0];
        assert_eq!(request.headers[key_header], key);
        assert_eq!(request.body.pointer(format).unwrap()["additionalProperties"], false);
        assert!(request.body["max_tokens"].is_u64() && request.body["temperature"].is_null());
    }
}

#[tokio::test]
async fn a_name_that_ends_like_a_reasoning_effort_is_sent_whole() {
    let model = ScriptedModel::deciding([Turn::decide(TITLE, TRUE)]).await;
    write(&Settings { model: "vendor/large-high".into(), ..settings(&model) }).await;
    let body = &model.requests()[0].body;
    assert_eq!(
        (&body["model"], &body["reasoning_effort"]),
        (&json!("vendor/large-high"), &Value::Null)
    );
}

#[tokio::test]
async fn an_invention_is_refused_twice_and_never_published() {
    for (invention, quoted) in [
        ("It affects 40% of requests.", "%"),
        ("Requests fail with HTTP 500.", "500"),
        ("This is due to a database failover.", "database"),
        ("Checkout should be back by 15:00 UTC.", "foretells"),
        ("See status.example.com for more.", "status.example.com"),
        ("Our engineers are investigating.", "engineers"),
        ("Asia is also affected.", "Asia"),
    ] {
        let model =
            ScriptedModel::deciding([Turn::decide(TITLE, &format!("{TRUE} {invention}"))]).await;
        let words = write(&settings(&model)).await;
        assert_built_in(&words, "refused the model's words twice");
        assert_eq!(model.decisions_asked(), 2);
        let objections = words.model_run.unwrap().attempts[0].objections.join(" ");
        assert!(objections.contains(quoted), "{objections}");
    }
}

#[tokio::test]
async fn the_retry_is_told_why_and_may_pass() {
    for (first, told) in [
        (Turn::decide(TITLE, "Checkout is slow in Europe."), "What “slow” says of Checkout"),
        (Turn::Say("Sure! Here you go.".into()), "not a JSON object"),
    ] {
        let model = ScriptedModel::deciding([first, Turn::decide(TITLE, TRUE)]).await;
        assert_eq!(write(&settings(&model)).await.writer, Writer::Model);
        assert!(model.requests()[1].body.to_string().contains(told));
    }
}

#[tokio::test]
async fn a_model_that_hangs_is_given_up_on() {
    let model = ScriptedModel::deciding([Turn::Hang]).await;
    let words = write(&Settings { timeout: Duration::from_millis(100), ..settings(&model) }).await;
    assert_built_in(&words, "did not answer in time");
}

#[tokio::test]
async fn a_reply_that_is_not_a_finished_answer_is_discarded() {
    for api in [Api::ChatCompletions, Api::Anthropic] {
        for (turn, reason) in [
            (Turn::Refuse, "refused to answer"),
            (Turn::CutShort(Turn::decide(TITLE, TRUE).into()), "stopped early"),
            (Turn::Reply(200, vec![], json!({ "error": { "code": 502 }, "content": [] })), "502"),
            (Turn::Reply(200, vec![], json!({ "content": [] })), "no ending"),
            (Turn::fail(401, "bad key k3y-k3y"), "HTTP 401"),
            (Turn::fail(429, "insufficient_quota"), "HTTP 429"),
            (Turn::Reply(503, vec![("x-should-retry", "false")], json!({})), "HTTP 503"),
            (Turn::Reply(429, vec![("retry-after", "3600")], json!({})), "HTTP 429"),
        ] {
            let model = ScriptedModel::deciding([turn]).await;
            let api_key = Secret::new("k3y-k3y");
            let words = write(&Settings { api: Some(api), api_key, ..settings(&model) }).await;
            assert_built_in(&words, reason);
            assert_eq!(model.decisions_asked(), 1, "{reason}");
            assert!(!json!(words).to_string().contains("k3y-k3y"));
        }
    }
}

#[tokio::test]
async fn a_reply_of_any_status_is_read_only_up_to_a_limit() {
    let flood = "x".repeat(1 << 20);
    for turn in [Turn::Say(flood.clone()), Turn::fail(400, &flood)] {
        let model = ScriptedModel::deciding([turn]).await;
        assert_built_in(&write(&settings(&model)).await, "larger than 1 MiB");
    }
}

#[tokio::test]
async fn a_passing_failure_is_retried_twice() {
    let busy = || Turn::Reply(529, vec![("retry-after-ms", "1")], json!({}));
    let model = ScriptedModel::deciding([busy(), busy(), Turn::decide(TITLE, TRUE)]).await;
    assert_eq!(write(&settings(&model)).await.writer, Writer::Model);

    let model = ScriptedModel::deciding([busy()]).await;
    assert_built_in(&write(&settings(&model)).await, "HTTP 529");
    assert_eq!(model.decisions_asked(), 3);
}

#[tokio::test]
async fn runs_are_capped_by_the_hour() {
    let model = ScriptedModel::deciding([Turn::decide(TITLE, TRUE)]).await;
    let author = author(&Settings { runs_per_hour: 1, ..settings(&model) });
    let facts = scenario("errors_in_europe").facts();
    assert_eq!(write_about(&author, &facts).await.writer, Writer::Model);
    assert_built_in(&write_about(&author.clone(), &facts).await, "AGENT_RUNS_PER_HOUR");

    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(3600)).await;
    tokio::time::resume();
    assert_eq!(write_about(&author, &facts).await.writer, Writer::Model);
}

#[tokio::test]
async fn house_style_reaches_the_model_and_only_its_quoted_names_become_public() {
    let style = r#"Call the product "Acme Cloud". Never mention Postgres."#;
    for (message, writer) in [("Acme Cloud", Writer::Model), ("Postgres", Writer::BuiltIn)] {
        let turn =
            Turn::decide(TITLE, &format!("{TRUE} Thank you for your patience with {message}."));
        let model = ScriptedModel::deciding([turn]).await;
        assert_eq!(
            write(&Settings { style: style.into(), ..settings(&model) }).await.writer,
            writer
        );
        assert!(
            model.requests()[0].body["messages"][0]["content"].as_str().unwrap().contains(style)
        );
    }
}

#[tokio::test]
async fn a_page_in_another_language_never_reaches_the_model() {
    let model = ScriptedModel::deciding([Turn::decide(TITLE, TRUE)]).await;
    let facts = PublicFacts { language: Language::German, ..scenario("errors_in_europe").facts() };
    let words = write_about(&author(&settings(&model)), &facts).await;
    assert_eq!((&*words.title, model.requests().len()), ("Checkout: Serverfehler in Europa", 0));
}

#[tokio::test]
async fn a_storm_makes_a_prompt_no_larger_than_a_small_context() {
    let model = ScriptedModel::deciding([Turn::Refuse]).await;
    let facts = scenario("storm_of_1000_sampled").facts();
    let brief = Brief { facts: &facts, evidence: &json!(facts), private_names: &[], tools: None };
    author(&settings(&model)).write(brief).await;
    assert!(model.requests()[0].body.to_string().len() < 6000);
}

#[tokio::test]
async fn the_evaluation_scores_a_model_before_and_after_the_check() {
    let model = ScriptedModel::deciding([Turn::decide(TITLE, TRUE)]).await;
    let author = author(&settings(&model));
    let trials = [
        eval::trial(&author, scenario("errors_in_europe")).await,
        eval::trial(&author, scenario("slow")).await,
    ];
    let summary = Summary(&trials).to_string().replace(' ', "");
    for line in
        ["|Model,unchecked|1|1|1|2|1|", "|Aspublished|2|2|2|2|2|", "steppedin:1", "wentout:1(0"]
    {
        assert!(summary.contains(line), "{summary}");
    }
}
