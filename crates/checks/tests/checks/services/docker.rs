//! Containers in each state, as a stand-in for the Docker Engine API describes them.

use belfry_domain::{Cause, Check};
use serde_json::{Value, json};

use super::monitor;
use crate::servers::{Scripted, reply};
use crate::{assert_failed, assert_passed, run, with};

async fn check_of(answer: Vec<u8>) -> Check {
    let daemon = Scripted::start(move |_| answer.clone()).await;
    let host = json!({ "docker_host": format!("tcp://{}", daemon.address) });
    let check = run(with(monitor("docker", "shop"), host)).await;
    assert!(daemon.requests()[0].starts_with("GET /containers/shop/json "));
    assert!(!format!("{check:?}").contains("hush"), "{check:#?}");
    check
}

fn description(state: Value) -> Vec<u8> {
    reply(200, "", json!({ "Config": { "Env": ["KEY=hush"] }, "State": state }).to_string())
}

#[tokio::test]
async fn only_a_running_container_that_is_not_unwell_passes() {
    let running = |health| json!({ "Status": "running", "Health": { "Status": health } });
    for state in [json!({ "Status": "running" }), running("healthy")] {
        assert_passed(&check_of(description(state)).await);
    }
    for (state, saying) in [
        (running("unhealthy"), "is unhealthy"),
        (running("starting"), "has not yet passed"),
        (json!({ "Status": "exited", "ExitCode": 3 }), "exited with code 3"),
        (json!({ "Status": "exited", "ExitCode": 137, "OOMKilled": true }), "out of memory"),
        (json!({ "Status": "paused", "Running": true }), "is paused"),
        (json!({ "Status": "restarting", "Running": true }), "is restarting"),
    ] {
        assert_failed(&check_of(description(state)).await, Cause::Reported, saying);
    }
}

#[tokio::test]
async fn a_missing_container_or_a_broken_answer_fails_without_showing_the_environment() {
    assert_failed(&check_of(reply(404, "", "{}")).await, Cause::Reported, "no container shop");
    assert_failed(&check_of(description(json!(1))).await, Cause::ProtocolError, "not valid");
    let mut cut = description(json!({ "Status": "running" }));
    cut.pop();
    assert_failed(&check_of(cut).await, Cause::ConnectionReset, "cut short");
}
