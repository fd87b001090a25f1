//! Each assertion has its own verdict, and none passes on what is not there.

use belfry_domain::Cause;
use serde_json::{Value, json};

use crate::servers::{reply, replying};
use crate::{assert_failed, assert_passed, keyword, run, with};

const HEALTH: &str = r#"{"status":"ok","queue":12,"db":null,"nodes":[{"up":true},{"up":false}]}"#;

fn on(source: &str, property: &str, operator: &str, expected: impl Into<Value>) -> Value {
    json!({ "source": source, "property": property, "operator": operator, "expected": expected.into() })
}

#[tokio::test]
async fn every_assertion_keeps_its_verdict_when_another_fails() {
    let target = replying(reply(200, "X-Version: 2.1\r\n", HEALTH)).await;
    let assertions = [
        on("header", "X-Version", "matches", r"^2\."),
        on("header", "X-Debug", "absent", ""),
        on("header", "X-Region", "!=", "eu"),
        on("json", "queue", "<", 10),
        on("json", "$.status", "==", "ok"),
        on("json", "nodes[*].up", "==", true),
        on("json", "$.cache", "!=", "down"),
        on("json", "$.db", "!=", "down"),
        on("body", "", "not_contains", "error"),
        on("final_url", "", "==", target.clone()),
        on("time", "", "<", 60_000),
    ];
    let check = run(json!({ "target": target, "assertions": assertions })).await;
    assert_failed(
        &check,
        Cause::WrongContent,
        r#"Expected header x-region != "eu", but found nothing"#,
    );
    let verdicts = check.detail.unwrap().verdicts;
    let verdicts: Vec<_> =
        verdicts.iter().map(|it| (&*it.assertion, it.found.as_deref())).collect();
    assert_eq!(
        verdicts,
        [
            ("status in 200-399", None),
            (r#"header x-version matches "^2\.""#, None),
            ("header x-debug absent", None),
            (r#"header x-region != "eu""#, Some("nothing")),
            ("$.queue < 10", Some("12")),
            (r#"$.status == "ok""#, None),
            (r#"$.nodes[*].up == "true""#, Some("false")),
            (r#"$.cache != "down""#, Some("nothing")),
            (r#"$.db != "down""#, Some("null")),
            (r#"body not_contains "error""#, None),
            (&format!(r#"final URL == "{target}""#), None),
            ("time < 60000", None),
        ]
    );
}

#[tokio::test]
async fn a_json_query_fails_on_a_body_that_is_not_json() {
    let query = async |body: &str, operator: &str| {
        let target = replying(reply(200, "", body)).await;
        run(json!({
            "monitor_type": "json_query", "target": target,
            "json_path": "status", "json_operator": operator, "json_expected": "ok",
        }))
        .await
    };
    assert_passed(&query(&format!("\u{feff}{HEALTH}"), "==").await);
    for body in ["", "<html>", r#"{"status":"#, &"[".repeat(10_000)] {
        for operator in ["!=", "absent"] {
            assert_failed(&query(body, operator).await, Cause::WrongContent, "no valid JSON");
        }
    }
}

#[tokio::test]
async fn a_keyword_is_required_or_forbidden_and_a_bad_status_is_blamed_first() {
    let target = replying(reply(200, "", "Welcome")).await;
    let inverted = |word| with(keyword(&target, word), json!({ "keyword_invert": true }));
    assert_passed(&run(keyword(&target, "Welcome")).await);
    assert_passed(&run(inverted("Error")).await);
    assert_failed(&run(keyword(&target, "welcome")).await, Cause::WrongContent, "no such text");
    assert_failed(&run(inverted("Welcome")).await, Cause::WrongContent, "found it there");

    let broken = replying(reply(502, "", "Bad gateway")).await;
    assert_failed(&run(keyword(&broken, "Welcome")).await, Cause::ServerError, "HTTP 502");
}

#[tokio::test]
async fn assertions_on_status_and_time_have_their_own_causes() {
    let target = replying(reply(404, "", "")).await;
    let asserting = async |all: &[Value]| run(json!({ "target": target, "assertions": all })).await;
    let is_missing = on("status", "", "==", 404);
    assert_failed(&asserting(&[on("status", "", "<", 300)]).await, Cause::UnexpectedStatus, "404");
    assert_passed(&asserting(std::slice::from_ref(&is_missing)).await);
    assert_failed(&asserting(&[is_missing, on("time", "", "<", 0)]).await, Cause::Slow, " ms");
}
