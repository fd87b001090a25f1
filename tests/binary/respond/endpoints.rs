//! Starting, the replies to each request, and the commands around them.

use axum::routing::post;
use axum::{Json, Router};
use belfry_testkit::eventually;
use belfry_testkit::openstatus::{Fault, READ_KEY};
use serde_json::{Value, json};

use super::{SECRET, Setup, event};

#[tokio::test]
async fn a_bad_setting_stops_the_start_with_a_message_that_names_it() {
    let setup = Setup::new().await;
    for (variable, value) in [
        ("WEBHOOK_SECRET", " "),
        ("OPENSTATUS_API_KEY", ""),
        ("OPENSTATUS_API_KEY", "os_revoked"),
        ("OPENSTATUS_API_KEY", READ_KEY),
        ("OPENSTATUS_API_URL", "not a url"),
        ("OPERATOR_WEBHOOK_URL", "not a url"),
        ("DRY_RUN", "flase"),
        ("DRY_RUN", ""),
    ] {
        let ended = setup.run(&["respond"], &[(variable, value)]).await;
        assert_ne!(ended.code, Some(0));
        assert!(ended.stderr.contains(variable), "{variable}={value}: {}", ended.stderr);
    }
}

#[tokio::test]
async fn each_request_gets_its_reply() {
    let setup = Setup::new().await;
    let running = setup.start(&[]).await;
    let get = async |path: &str| {
        let reply = setup.http.get(format!("{}{path}", running.url)).send().await.unwrap();
        (reply.status().as_u16(), reply.text().await.unwrap())
    };
    assert_eq!(get("/").await, (200, "ok".into()));
    assert_eq!((get("/webhook").await.0, get("/other").await.0), (404, 404));

    let failure = event(9, "error");
    let refusal = |code, error: &str| (code, json!({ "error": error }));
    for secret in ["", "wrong"] {
        assert_eq!(setup.post(&running, secret, &failure).await, refusal(401, "unauthorized"));
    }
    for (body, expected) in [
        (failure.to_string(), (202, json!({ "status": "accepted" }))),
        (failure.to_string(), (200, json!({ "status": "duplicate" }))),
        ("{}".into(), refusal(400, "monitor: is required")),
        ("[]".into(), refusal(400, "body: must be a JSON object")),
        (" ".repeat(65_537), refusal(413, "the body is over 64 KiB")),
    ] {
        assert_eq!(setup.post(&running, SECRET, body).await, expected);
    }
    assert_eq!(setup.post(&running, SECRET, "{").await.0, 400);

    assert!(running.stop().await.success());
    let restarted = setup.start(&[]).await;
    assert_eq!(setup.post(&restarted, SECRET, &failure).await.0, 200);
}

#[tokio::test]
async fn an_unreachable_platform_only_warns_and_shows_in_the_health_check() {
    let setup = Setup::new().await;
    setup.openstatus.set_fault(Some(Fault::Down));
    let running = setup.start(&[]).await;
    running.logged("starting anyway").await;
    setup.send(&running, 1, "error").await;
    let health_is = async |expected: u16| {
        let ask = async || setup.http.get(format!("{}/healthz", running.url)).send().await.unwrap();
        eventually("the health", async || (ask().await.status() == expected).then_some(())).await;
    };
    health_is(503).await;
    setup.openstatus.set_fault(None);
    setup.report_with(1).await;
    health_is(200).await;
}

#[tokio::test]
async fn a_dry_run_is_the_default_and_logs_the_whole_decision() {
    let setup = Setup::new().await;
    let mut variables = setup.variables(&[("OPENSTATUS_API_KEY", READ_KEY)]);
    variables.retain(|(name, _)| *name != "DRY_RUN");
    let running = setup.installation.start(&["respond"], &variables).await;
    setup.send(&running, 1, "error").await;
    let decision = running.logged("would publish").await;
    for part in ["page=1", "stage=investigating", "major_outage", "API: server errors", "HTTP 503"]
    {
        assert!(decision.contains(part), "{part} in {decision}");
    }
    assert_eq!(setup.openstatus.workspace().count_calls("create_status_report"), 0);

    let logged =
        async || Some(setup.run(&["respond", "log"], &[]).await.stdout).filter(|it| !it.is_empty());
    let log = eventually("the run", logged).await;
    assert!(log.contains("opened, dry_run") && log.contains("\"name\":\"prod-1\""), "{log}");
    assert!(!(log + &running.log()).contains("hunter2"));
}

#[tokio::test]
async fn a_mock_event_is_published_only_when_asked_and_a_refusal_fails() {
    let setup = Setup::new().await;
    let running = setup.start(&[]).await;
    let url = format!("{}/webhook", running.url);
    let mock = async |args: &[&str], secret| {
        let args = [&["mock", "error"], args].concat();
        setup.run(&args, &[("WEBHOOK_URL", &url), ("WEBHOOK_SECRET", secret)]).await.code
    };
    assert_eq!(mock(&[], "wrong").await, Some(1));
    assert_eq!(mock(&["--monitor", "1"], SECRET).await, Some(0));
    running.logged("would publish").await;
    assert_eq!(mock(&["--monitor", "2", "--publish"], SECRET).await, Some(0));
    assert_eq!(setup.report_with(1).await.components, [2].into());
}

#[tokio::test]
async fn another_report_is_listed_at_start_and_can_be_adopted() {
    let setup = Setup::new().await;
    let report = json!({
        "pageId": 1, "pageComponentIds": [1], "title": "API trouble", "status": "identified",
        "message": "We are on it.", "notify": false,
    });
    setup.openstatus.call("create_status_report", report);
    let running = setup.start(&[]).await;
    running.logged("`belfry respond adopt 1`").await;
    setup.send(&running, 1, "recovered").await;
    running.logged("nothing to publish").await;

    assert!(setup.run(&["respond", "adopt", "2"], &[]).await.stderr.contains("no open report 2"));
    assert_eq!(setup.run(&["respond", "adopt", "1"], &[]).await.code, Some(0));
    assert_eq!(setup.report_with(2).await.timeline(), ["identified", "resolved"]);
}

#[tokio::test]
async fn the_operator_is_told_when_a_report_that_a_person_took_over_recovers() {
    let (told, mut tellings) = tokio::sync::mpsc::unbounded_channel();
    let hook = post(async move |Json(body): Json<Value>| told.send(body).unwrap());
    let url = format!("http://{}/", belfry_testkit::serve(Router::new().route("/", hook)).await);
    let setup = Setup::new().await;
    let running = setup.start(&[("OPERATOR_WEBHOOK_URL", &url)]).await;
    setup.send(&running, 1, "error").await;
    setup.report_with(1).await;
    let update = json!({ "statusReportId": 1, "status": "identified", "message": "Found it.", "notify": false });
    setup.openstatus.call("add_status_report_update", update);
    setup.send(&running, 1, "recovered").await;

    let telling = eventually("the notice", async || tellings.try_recv().ok()).await;
    assert!(telling["text"].as_str().unwrap().contains("has recovered"), "{telling}");
    assert_eq!(setup.report_with(2).await.timeline(), ["investigating", "identified"]);
}
