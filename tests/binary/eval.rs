//! `belfry eval`, and the model's settings as they come from the environment.

use belfry_testkit::model::{ScriptedModel, Turn};
use serde_json::Value;

use crate::process::{Finished, Installation};

async fn eval(args: &[&str], variables: &[(&str, &str)]) -> Finished {
    Installation::new().await.run(&[&["eval"], args].concat(), variables).await
}

#[tokio::test]
async fn with_empty_settings_it_scores_the_built_in_writer_alone() {
    let run = eval(&["--only", "tls"], &[("AGENT_MODEL", ""), ("AI_GATEWAY_API_KEY", "")]).await;
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(
        run.stdout.replace(' ', "").ends_with("|Built-inwriter|4|4|4|4|4|\n"),
        "{}",
        run.stdout
    );
}

#[tokio::test]
async fn the_configured_model_is_called_with_its_key_however_few_runs_it_has() {
    let model = ScriptedModel::deciding([Turn::decide("Webhooks down", "Webhooks is down.")]).await;
    let variables = [
        ("AGENT_BASE_URL", &*model.base_url),
        ("AGENT_MODEL", "tiny"),
        ("AGENT_API_KEY", "k3y-k3y"),
        ("AGENT_RUNS_PER_HOUR", "0"),
    ];
    let run = eval(&["--only", "nothing_but_down", "--json"], &variables).await;
    let trial: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    assert_eq!(trial["words"]["writer"], "model");
    let request = &model.requests()[0];
    assert_eq!(request.body["model"], "tiny");
    assert_eq!(request.headers["authorization"], "Bearer k3y-k3y");
}

#[tokio::test]
async fn a_model_that_never_answers_fails_the_command_with_the_reason() {
    let model = ScriptedModel::deciding([Turn::fail(401, "unknown key")]).await;
    let run = eval(&["--only", "dns"], &[("AGENT_BASE_URL", &model.base_url)]).await;
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("belfry: the model answered HTTP 401"), "{}", run.stderr);
}

#[tokio::test]
async fn a_model_without_a_provider_says_what_to_set() {
    let run = eval(&[], &[("AGENT_MODEL", "llama3")]).await;
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("AGENT_BASE_URL"), "{}", run.stderr);
}
