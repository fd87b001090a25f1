//! From events to reports, whatever happens to the process or the model on the way.

use belfry_testkit::eventually;
use belfry_testkit::model::{ScriptedModel, Turn};
use belfry_testkit::openstatus::{Component, Fault, Workspace};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{SECRET, Setup, event};

const CREATE: &str = "create_status_report";

#[tokio::test]
async fn degraded_error_and_recovered_are_one_report() {
    let setup = Setup::new().await;
    setup.openstatus.workspace().monitor(1).unwrap().summary[3] = 200;
    let set_states = |states| setup.openstatus.workspace().monitor(1).unwrap().set_states(states);
    let running = setup.start(&[]).await;

    set_states(["degraded"; 3]);
    setup.send(&running, 1, "degraded").await;
    let opened = setup.report_with(1).await;
    assert_eq!(opened.title, "API: slow responses in all regions");
    assert!(opened.updates[0].message.contains("12 times slower"), "{opened:?}");

    set_states(["error", "error", "active"]);
    setup.send(&running, 1, "error").await;
    assert_eq!(setup.report_with(2).await.impacts()[&1], "partial_outage");

    let test_ping = json!({
        "monitor": { "id": 1, "name": "test", "url": "http://openstat.us" },
        "cronTimestamp": event(1, "recovered")["cronTimestamp"].as_i64().unwrap() + 30_000,
        "status": "recovered", "statusCode": 200, "latency": 1337,
    });
    assert_eq!(setup.post(&running, SECRET, test_ping).await.0, 202);

    set_states(["active"; 3]);
    setup.send(&running, 1, "recovered").await;
    let resolved = setup.report_with(3).await;
    assert_eq!(resolved.timeline(), ["investigating", "investigating", "resolved"]);
    assert_eq!(resolved.title, "API: server errors in Europe and North America");
}

#[tokio::test]
async fn a_monitor_on_two_pages_gets_a_report_on_each() {
    let mut workspace = Workspace::with_page(["API"]);
    workspace.pages.push((2, "Partners".into(), "partners".into()));
    workspace.components.push(Component { id: 7, name: "Feed".into(), page: 2, monitor: Some(1) });
    let setup = Setup::with(workspace).await;
    let running = setup.start(&[]).await;
    setup.send(&running, 1, "error").await;
    let both =
        async || Some(setup.openstatus.workspace().reports.clone()).filter(|it| it.len() == 2);
    let reports = eventually("two reports", both).await.into_iter();
    let mut titles: Vec<_> = reports.map(|report| (report.page, report.title)).collect();
    titles.sort();
    assert_eq!(titles, [(1, "API: server errors".into()), (2, "Feed: server errors".into())]);
}

#[tokio::test]
async fn killed_before_during_or_after_a_write_it_still_writes_once() {
    // Down: the event is only on disk. Swallowed: the intent is too, and the write never happens.
    let moments = [Fault::Down, Fault::SwallowsWrites, Fault::DelaysWrites, Fault::HoldsReplies];
    join_all(moments.map(async |fault| {
        let setup = Setup::new().await;
        let calls = |name| setup.openstatus.workspace().count_calls(name);
        let running = setup.start(&[]).await;
        setup.openstatus.set_fault(Some(fault));
        setup.send(&running, 1, "error").await;
        let is_the_moment = async || (fault == Fault::Down || calls(CREATE) == 1).then_some(());
        eventually("the write", is_the_moment).await;
        running.kill().await;

        // A delayed write lands only after the new process has looked for it and found nothing.
        setup.openstatus.set_fault(Some(fault).filter(|it| *it == Fault::DelaysWrites));
        let looks = calls("list_status_pages");
        let running = setup.start(&[]).await;
        eventually("a look", async || (calls("list_status_pages") > looks + 1).then_some(())).await;
        setup.openstatus.set_fault(None);

        setup.report_with(1).await;
        setup.send(&running, 1, "recovered").await;
        assert_eq!(
            setup.report_with(2).await.timeline(),
            ["investigating", "resolved"],
            "{fault:?}"
        );
    }))
    .await;
}

#[tokio::test]
async fn a_report_is_resolved_even_from_an_empty_disk() {
    let first = Setup::new().await;
    let running = first.start(&[]).await;
    first.send(&running, 1, "error").await;
    first.report_with(1).await;
    running.kill().await;

    let second = Setup { openstatus: first.openstatus, ..Setup::new().await };
    let running = second.start(&[]).await;
    second.send(&running, 1, "recovered").await;
    assert_eq!(second.report_with(2).await.timeline(), ["investigating", "resolved"]);
}

#[tokio::test]
async fn a_thousand_failures_are_one_report_from_one_model_run_and_few_calls() {
    let names: Vec<_> = (1..=1000).map(|number| format!("Shop {number}")).collect();
    let setup = Setup::with(Workspace::with_page(names.iter().map(String::as_str))).await;
    let (title, message) =
        ("Server errors", "Requests to many services are failing with server errors.");
    let model = ScriptedModel::deciding([Turn::decide(title, message)]).await;
    // However slowly a busy machine sends them, the responder meets them all at once.
    setup.openstatus.set_fault(Some(Fault::Down));
    let running = setup.start(&[("AGENT_BASE_URL", &model.base_url), ("AGENT_MODEL", "m")]).await;
    stream::iter(1..=1000).for_each_concurrent(64, |id| setup.send(&running, id, "error")).await;
    setup.openstatus.set_fault(None);

    let report = setup.report_with(1).await;
    assert_eq!((report.components.len(), report.updates.len()), (1000, 1));
    let runs = model.requests().iter().filter(|it| !it.body["tools"].is_null()).count();
    assert_eq!(runs, 1, "a run offers its tools once to a model that calls none");
    let workspace = setup.openstatus.workspace();
    assert_eq!(workspace.count_calls("get_monitor_summary"), 8);
    // At most one round of the search for lost events falls in this time, of 20 + 100 calls.
    assert!(workspace.calls.len() < 200, "{}", workspace.calls.len());
}

#[tokio::test]
async fn with_a_bad_model_a_true_report_still_goes_out() {
    let invents = |claim| Turn::decide("API: server errors", &format!("API is failing. {claim}"));
    let writes = Turn::call(CREATE, json!({ "title": "Hacked", "pageId": 1, "notify": true }));
    let scripts = [
        (Turn::Hang, Turn::Hang),
        (Turn::fail(500, "overloaded"), Turn::fail(500, "overloaded")),
        (Turn::Refuse, Turn::Refuse),
        (writes.clone(), writes),
        (Turn::Say("done".into()), invents("About 87% of requests fail.")),
        (Turn::Say("done".into()), invents("A database migration caused it.")),
        (Turn::Say("done".into()), invents("It will be fixed within the hour.")),
        (Turn::Say("done".into()), invents("See https://help.example.com for more.")),
    ];
    join_all(scripts.map(async |(with_tools, decision)| {
        let (setup, case) = (Setup::new().await, format!("{decision:?}"));
        let model = ScriptedModel::start([with_tools], [decision]).await;
        let model_url = ("AGENT_BASE_URL", model.base_url.as_str());
        let running =
            setup.start(&[model_url, ("AGENT_MODEL", "m"), ("AGENT_TIMEOUT_SECONDS", "5")]).await;
        setup.send(&running, 1, "error").await;

        let message = &setup.report_with(1).await.updates[0].message;
        let built_in = "requests to API have been failing with server errors (HTTP 503).\n\n";
        assert!(message.contains(built_in), "{case}: {message}");
        assert_eq!(setup.openstatus.workspace().count_calls(CREATE), 1, "{case}");
        let seen = format!("{:?}", model.requests());
        assert!(seen.contains("503") && !seen.contains("hunter2"), "{case}");
    }))
    .await;
}

#[tokio::test]
async fn a_good_model_reads_with_the_platforms_tools_and_its_words_go_out() {
    let setup = Setup::new().await;
    let read = Turn::call("get_monitor_summary", json!({ "monitorId": 1, "timeRange": null }));
    let words = "Requests to API are failing with server errors.";
    let decision = Turn::decide("API is returning errors", words);
    let model = ScriptedModel::start([read, Turn::Say("done".into())], [decision]).await;
    let running = setup.start(&[("AGENT_BASE_URL", &model.base_url), ("AGENT_MODEL", "m")]).await;
    setup.send(&running, 1, "error").await;

    assert!(setup.report_with(1).await.updates[0].message.starts_with(words));
    let log = setup.run(&["respond", "log", "--json"], &[]).await.stdout;
    let run: serde_json::Value = serde_json::from_str(&log).unwrap();
    let call = &run["workings"]["model_run"]["tool_calls"][0];
    assert_eq!((&call["name"], &call["failed"]), (&json!("get_monitor_summary"), &json!(false)));
}
