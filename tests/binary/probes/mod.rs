//! `belfry probe` beside a real server: the quorum, broken links and silence.

mod site;

use std::time::Duration;

use belfry_domain::check::Outcome;
use belfry_domain::{Cause, Check, Time};
use belfry_testkit::eventually;
use reqwest::Method;
use serde_json::json;
use tokio::time::sleep;

use self::site::{Link, Site, token_of};

const EVERYWHERE: [&str; 3] = ["server", "rack-7", "rack-9"];
const CHECK_NOW: &str = "/api/v1/monitors/1/check";

#[tokio::test]
async fn a_failure_in_one_location_is_degraded_and_is_named_by_its_label() {
    let site =
        Site::start(json!({ "locations": EVERYWHERE, "interval_seconds": 2, "retries": 1 })).await;
    let _probes = (site.probe("rack-7").await, site.probe("rack-9").await);
    site.until("up").await;
    site.world().failing.insert("rack-7");

    let alert = site.alerted(&["degraded"]).await;
    let diagnosis = site.get("/api/v1/monitors/1/diagnosis").await["diagnosis"].take();
    let incidents =
        async || site.get("/status/acme/api/v2/incidents.json").await["incidents"].take();
    let incident = eventually("a report", async || incidents().await.get(0).cloned()).await;
    assert_eq!(incident["name"], "Checkout: server errors in Frankfurt");
    let report = incident["incident_updates"][0]["body"].as_str().unwrap();
    assert!(report.contains("to Checkout from Frankfurt have been failing"), "{report}");
    assert!(report.contains("Other regions are unaffected."), "{report}");
    assert_eq!(diagnosis["status_code"], 503);
    for text in [alert, diagnosis.to_string()] {
        assert!(text.contains("From Frankfurt: ") && !text.contains("rack-"), "{text}");
        assert!(text.contains("It works from Tokyo and Virginia"), "{text}");
    }

    site.world().failing.insert("rack-9");
    site.alerted(&["degraded", "down"]).await;
    site.world().failing.clear();
    site.alerted(&["degraded", "down", "up"]).await;
    eventually("its end", async || (incidents().await[0]["status"] == "resolved").then_some(()))
        .await;
    assert_eq!(incidents().await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn one_location_asks_the_others_at_once_and_their_votes_survive_a_kill() {
    let hourly = json!({ "locations": EVERYWHERE, "interval_seconds": 3600, "retries": 0 });
    let mut site = Site::start(hourly).await;
    let _probes = (site.probe("rack-7").await, site.probe("rack-9").await);
    eventually("a check from each", async || (site.checks().await.len() >= 3).then_some(())).await;

    site.world().failing.extend(EVERYWHERE);
    site.call(Method::POST, CHECK_NOW).await;
    site.alerted(&["down"]).await;
    let is_sent = async || {
        let deliveries = site.get("/api/v1/notification-channels/1/deliveries").await;
        deliveries["data"][0]["state"].as_str().filter(|it| *it == "sent").map(drop)
    };
    eventually("the alert to be noted as sent", is_sent).await;

    // Only the server checks again by itself when it starts.
    site.world().failing.clear();
    site.restart().await;
    site.alerted(&["down", "up"]).await;
}

#[tokio::test]
async fn a_probe_alone_checks_its_monitor_and_no_check_is_stored_twice() {
    let site = Site::start(json!({ "locations": ["rack-7"], "interval_seconds": 3600 })).await;
    let refusal = site.call(Method::POST, CHECK_NOW).await;
    assert_eq!(refusal["error"]["code"], "conflict", "{refusal}");
    let _idle = site.probe("rack-9").await;
    assert!(!site.world().told.contains("for-checkout"));
    let probe = site.probe("rack-7").await;
    site.until("up").await;
    let told = site.world().told.clone();
    assert!(told.contains("for-checkout") && !told.contains("/from/other"), "{told}");

    site.world().link = Link::LosesReceipts;
    let checked = site.call(Method::POST, CHECK_NOW).await;
    assert_eq!(checked["heartbeat"]["location"], "rack-7", "{checked}");
    eventually("a second try", async || (site.world().lost_receipts >= 2).then_some(())).await;
    site.world().link = Link::Open;
    assert!(!probe.log().contains("for-checkout"));
    assert!(probe.stop().await.success());

    let _restarted = site.probe("rack-7").await;
    site.call(Method::POST, CHECK_NOW).await;
    // History would hide a copy behind its id, and the totals would not.
    let agree = async || {
        let counted = site.get("/api/v1/monitors/1/latency").await;
        (counted["checks"] == site.visits("rack-7")).then_some(())
    };
    eventually("as many checks as the target saw", agree).await;
    assert!(site.visits("rack-7") >= 3);
    assert_eq!(site.visits("server"), 0);
}

#[tokio::test]
async fn a_silent_probe_alerts_once_as_itself_and_its_late_checks_page_nobody() {
    let mut site =
        Site::start(json!({ "locations": ["rack-7"], "interval_seconds": 1, "retries": 0 })).await;
    let probe = site.probe("rack-7").await;
    site.until("up").await;
    site.world().link = Link::Cut;
    probe.logged("cannot send checks").await;
    site.world().failing.insert("rack-7");
    let before = site.visits("rack-7");
    eventually("failures", async || (site.visits("rack-7") >= before + 3).then_some(())).await;
    site.world().failing.clear();

    site.until("unknown").await;
    sleep(Duration::from_secs(15)).await;
    assert!(site.alerted(&["trouble"]).await.contains("Probe rack-7 is silent"));
    sleep(Duration::from_secs(1)).await;
    site.restart().await;
    site.world().link = Link::Open;
    site.until("up").await;
    site.alerted(&["trouble", "trouble_ended"]).await;

    let checks = site.checks().await;
    assert!(checks.iter().filter(|it| it["status_code"] == 503).count() >= 3);
    assert!(checks.len() + 6 >= site.visits("rack-7"), "the checks of the silence are there");
    let events = site.get("/api/v1/monitors/1/events").await.to_string();
    assert!(events.contains("No word from Frankfurt") && !events.contains("\"down\""), "{events}");
}

#[tokio::test]
async fn a_probe_without_a_locations_token_says_so_and_stops() {
    let site = Site::start(json!({})).await;
    let args = ["probe", "--server", &site.server.as_ref().unwrap().url];
    let api_token = site.installation.token("write").await;
    for (token, message) in
        [("", "set BELFRY_PROBE_TOKEN"), (api_token.as_str(), "knows no location with this token")]
    {
        let ended = site.installation.run(&args, &[("BELFRY_PROBE_TOKEN", token)]).await;
        assert!(ended.code == Some(1) && ended.stderr.contains(message), "{}", ended.stderr);
    }
}

#[tokio::test]
async fn batches_may_overlap_and_what_they_hold_is_taken_with_care() {
    let site = Site::start(json!({ "locations": ["rack-7"], "retries": 0 })).await;
    let url = format!("{}/api/probe/results", site.server.as_ref().unwrap().url);
    let send = async |from: &str, first: u64, monitors: &[i64]| {
        let check = Check::new(Time::MAX, Outcome::Failed(Cause::Dns), "No\0name");
        let finished = |id| json!({ "id": id, "revision": 99, "check": check, "doubted": false });
        let checks: Vec<_> = monitors.iter().map(finished).collect();
        let body = json!({ "run": "a", "first": first, "checks": checks });
        belfry_testkit::client()
            .post(&url)
            .bearer_auth(token_of(from))
            .json(&body)
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!(send("nowhere", 0, &[1]).await, 401);
    assert_eq!(send("rack-7", u64::MAX, &[1]).await, 400);
    assert_eq!(send("rack-9", 0, &[1, 1]).await, 200);
    for (first, monitors) in [(0, &[1, 2, 77][..]), (2, &[1, 1]), (0, &[1]), (9, &[1])] {
        assert_eq!(send("rack-7", first, monitors).await, 200);
    }
    assert!(site.alerted(&["down"]).await.contains("No name"));
    let counted = async || site.get("/api/v1/monitors/1/latency").await["checks"].as_u64();
    assert_eq!(eventually("three", async || counted().await.filter(|it| *it >= 3)).await, 3);
    assert_ne!(site.get("/api/v1/monitors/2").await["status"], "down");
}

#[tokio::test]
async fn a_probe_whose_token_is_replaced_is_told_nothing_more() {
    let site = Site::start(json!({ "locations": ["rack-7"] })).await;
    let probe = site.probe("rack-7").await;
    let document = std::fs::read_to_string(site.installation.folder().join("belfry.json")).unwrap();
    let document = document.replace("-at-rack-7", "-anew").replace("for-checkout", "rotated");
    site.installation.write("next.json", &document);
    let applied = site.installation.run(&["config", "apply", "next.json"], &[]).await;
    assert_eq!(applied.code, Some(0), "{}", applied.stderr);
    probe.logged("knows no location with this token").await;
    assert!(!site.world().told.contains("rotated"));
}
