//! The client against the stand-in, over loopback.

use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::{Condition, Signal, Source, Standing};
use belfry_domain::time::MINUTE;
use belfry_domain::{Cause, Secret, Time};
use belfry_net::{Clock, Network, Policy};
use belfry_openstatus::{Client, Credentials};
use belfry_responder::Readings;
use belfry_responder::platform::{Evidence, Interest, Page, Platform, PlatformError, Publication};
use belfry_testkit::openstatus::{
    Fault, Log, Maintenance, OpenStatus, READ_KEY, WRITE_KEY, Workspace,
};
use serde_json::json;

async fn stand_in() -> OpenStatus {
    OpenStatus::start(Workspace::with_page(["API", "Web"])).await
}

fn client(url: &str, key: &str) -> Client {
    Client::new(url, &Secret::new(key), &Network::new(Policy::default()), Clock::system()).unwrap()
}

fn publication(incident: Option<i64>, stage: Stage, impacts: &[(i64, Impact)]) -> Publication {
    Publication {
        page: PageId(1),
        incident: incident.map(IncidentId),
        updates_seen: 0,
        title: "API: errors".into(),
        stage,
        message: stage.to_string(),
        impacts: impacts.iter().map(|(id, impact)| (ComponentId(*id), *impact)).collect(),
    }
}

async fn page(client: &Client, changed_since: Time, incidents: &[i64]) -> Page {
    let incidents = incidents.iter().copied().map(IncidentId).collect();
    client.page(PageId(1), &Interest { incidents, changed_since }).await.unwrap().unwrap()
}

async fn evidence(client: &Client, at: Time) -> Evidence {
    let signal = Signal::new(MonitorId(1), Condition::Down, at, Source::Webhook);
    client.evidence(&Standing::after(None, signal, at).unwrap()).await
}

#[tokio::test]
async fn a_key_is_told_from_a_read_key_and_a_wrong_one_at_any_form_of_the_url() {
    let server = stand_in().await;
    let accepted = |can_write| Credentials::Accepted { workspace: "acme".into(), can_write };
    for (ending, key, expected) in [
        ("", WRITE_KEY, accepted(true)),
        ("/rpc/", READ_KEY, accepted(false)),
        ("/", "os_wrong", Credentials::Rejected),
    ] {
        let client = client(&format!("{}{ending}", server.url), key);
        assert_eq!(client.credentials().await.unwrap(), expected);
    }
}

#[tokio::test]
async fn what_is_written_is_read_back_in_order_and_notifies_nobody() {
    let server = stand_in().await;
    let client = client(&server.url, WRITE_KEY);
    let (major, degraded) = (Impact::MajorOutage, Impact::DegradedPerformance);
    let id = client.publish(&publication(None, Stage::Investigating, &[(1, major)])).await.unwrap();
    client.publish(&publication(Some(1), Stage::Monitoring, &[(2, degraded)])).await.unwrap();
    client.retitle(id, "API and Web: errors").await.unwrap();

    let incident = page(&client, Time::MAX, &[]).await.incidents.remove(0);
    assert_eq!(
        (incident.title.as_str(), incident.stage),
        ("API and Web: errors", Stage::Monitoring)
    );
    assert_eq!(
        incident.components.into_values().collect::<Vec<_>>(),
        [Some(major), Some(degraded)]
    );
    let messages: Vec<_> = incident.updates.iter().map(|update| &update.message).collect();
    assert_eq!(messages, ["investigating", "monitoring"]);

    client.publish(&publication(Some(1), Stage::Resolved, &[])).await.unwrap();
    assert_eq!(page(&client, Time::MAX, &[]).await.incidents, []);
    assert_eq!(page(&client, Time::EPOCH, &[]).await.incidents.len(), 1);
    assert_eq!(page(&client, Time::MAX, &[1, 99]).await.incidents.len(), 1, "99 was deleted");
    assert_eq!(server.workspace().notified, 0);
}

#[tokio::test]
async fn a_failed_write_is_an_error_that_says_whether_it_may_have_happened() {
    let server = stand_in().await;
    let opening = publication(None, Stage::Investigating, &[]);
    let refused = client(&server.url, READ_KEY).publish(&opening).await;
    assert!(matches!(refused, Err(PlatformError::NotDone(text)) if text.contains("not found")));

    server.set_fault(Some(Fault::LosesReplies));
    let lost = client(&server.url, WRITE_KEY).publish(&opening).await;
    assert!(matches!(lost, Err(PlatformError::Uncertain(_))), "{lost:?}");
    assert_eq!(server.workspace().reports.len(), 1);
}

#[tokio::test]
async fn only_maintenance_that_is_under_way_counts_and_a_failed_read_ends_none() {
    let server = stand_in().await;
    let now = Clock::system().now();
    server.workspace().maintenances = vec![
        Maintenance { page: 1, components: vec![1], from: now - MINUTE, to: now + MINUTE * 9 },
        Maintenance { page: 1, components: vec![2], from: now - MINUTE * 9, to: now - MINUTE },
    ];
    let client = client(&server.url, READ_KEY);
    for broken_tool in [None, Some("list_maintenances")] {
        server.workspace().broken_tool = broken_tool;
        let page = page(&client, now, &[]).await;
        let until: Vec<_> = page.components.iter().map(|it| it.maintenance_until).collect();
        assert_eq!(until, [Some(now + MINUTE * 9), None]);
    }
}

#[tokio::test]
async fn evidence_finds_the_cause_in_a_logs_detail_and_does_without_logs() {
    let server = stand_in().await;
    let (client, tick) = (client(&server.url, READ_KEY), Clock::system().now());
    {
        let mut workspace = server.workspace();
        let monitor = workspace.monitor(1).unwrap();
        monitor.url = "https://api.example.com/?key=k3y-k3y".into();
        monitor.states = [("ams", "error"), ("iad", "active"), ("gone", "error")].into();
        monitor.summary[3] = 140;
        let message = Some("k3y-k3y: connect: connection refused".into());
        let (region, status) = ("ams", "error");
        monitor.logs = vec![Log { region, status, status_code: None, latency: 3, tick, message }];
    }

    let found = evidence(&client, tick).await;
    let conditions: Vec<_> = found.finding.locations.iter().map(|it| it.condition).collect();
    assert_eq!(conditions, [Condition::Down, Condition::Well, Condition::Unobserved]);
    assert_eq!(found.finding.symptom.unwrap().cause, Some(Cause::ConnectionRefused));
    assert_eq!(found.finding.typical_latency_ms, Some(140));
    assert!(!format!("{found:?}").contains("k3y"), "{found:?}");
    let of_a_later_failure = evidence(&client, tick + MINUTE).await;
    assert_eq!(of_a_later_failure.finding.symptom, None);

    server.workspace().is_on_free_plan = true;
    let thinner = evidence(&client, tick).await.finding;
    assert_eq!((thinner.symptom, thinner.locations), (None, found.finding.locations));
}

#[tokio::test]
async fn a_reading_is_given_only_when_the_vote_is_clear() {
    let server = OpenStatus::start(Workspace::with_page(["Service"; 60])).await;
    {
        let mut workspace = server.workspace();
        for (id, states) in [
            (1, ["error", "error", "active"]),
            (2, ["degraded", "degraded", "error"]),
            (3, ["error", "degraded", "active"]),
            (4, ["active"; 3]),
            (60, ["error", "active", "active"]),
        ] {
            workspace.monitor(id).unwrap().set_states(states);
        }
        workspace.monitor(4).unwrap().private_locations = vec![1];
        workspace.monitor(5).unwrap().active = false;
    }
    // Monitor 6 has no data, and 61 has been deleted.
    let asked = [1, 2, 3, 4, 5, 6, 60, 61];
    let beliefs = asked.iter().map(|id| (MonitorId(*id), Some(Condition::Down))).collect();
    let read = client(&server.url, READ_KEY).read(&beliefs).await.unwrap();
    let expected = json!({ "1": "down", "2": "degraded", "5": "unobserved", "60": "well", "61": "unobserved" });
    assert_eq!(json!(read), expected);

    let no_beliefs = [4, 6].map(|id| (MonitorId(id), None)).into();
    let read = client(&server.url, READ_KEY).read(&no_beliefs).await.unwrap();
    assert_eq!(json!(read), json!({ "6": "well" }));
}
