//! What holds of three nodes while nothing goes wrong, and while only the database does.

use std::time::{Duration, Instant};

use belfry_testkit::eventually;
use serde_json::json;
use tokio::time::sleep;

use super::services::Services;
use super::{Cluster, crash_database, page, restart_database};

#[tokio::test]
#[ignore = "e2e/cluster/run runs it"]
async fn each_monitor_is_checked_by_one_node_and_shown_by_all() {
    let services = Services::start().await;
    let monitors = Vec::from_iter((0..60).map(|it| services.monitor(&format!("m{it}"), 2)));
    let cluster = Cluster::start(services, json!({ "monitors": monitors })).await;
    sleep(Duration::from_secs(3)).await;

    cluster.services.record().checks.clear();
    let started = Instant::now();
    sleep(Duration::from_secs(10)).await;
    let checks = std::mem::take(&mut cluster.services.record().checks);
    let turns = started.elapsed().as_secs() as usize / 2;
    assert_eq!(checks.len(), 60);
    assert!(checks.values().all(|it| it.len().abs_diff(turns) <= 1), "{checks:?}");

    for node in &cluster.nodes {
        let request = cluster.http.get(format!("{}/metrics", node.url()));
        let reply = request.bearer_auth(&cluster.token).send().await.unwrap();
        let metrics = reply.text().await.unwrap();
        let timed = metrics.lines().filter(|line| line.starts_with("monitor_response_time"));
        assert_eq!(timed.count(), 60, "{metrics}");
        let passed = metrics.lines().find(|line| line.contains("outcome=\"passed\"")).unwrap();
        assert!(!passed.ends_with(" 0"), "this node has no share");
    }
}

#[tokio::test]
#[ignore = "e2e/cluster/run runs it"]
async fn an_edit_and_a_revoked_token_reach_every_node_within_a_second() {
    let services = Services::start().await;
    let monitors = [services.monitor("api", 1)];
    let document = json!({ "monitors": monitors, "status_pages": [page("acme", &["api".into()])] });
    let cluster = Cluster::start(services, document).await;
    let title = async |node| {
        cluster.get(node, "/status/acme/api/v2/status.json").await.unwrap()["page"]["name"].take()
    };
    assert_eq!([title(1).await, title(2).await], ["acme", "acme"]);

    let api = format!("{}/api/v1", cluster.nodes[0].url());
    let edit = cluster.http.patch(format!("{api}/status-pages/1")).json(&json!({ "title": "New" }));
    edit.bearer_auth(&cluster.token).send().await.unwrap().error_for_status().unwrap();
    sleep(Duration::from_secs(1)).await;
    assert_eq!([title(1).await, title(2).await], ["New", "New"]);

    let revoke = cluster.http.delete(format!("{api}/tokens/1")).bearer_auth(&cluster.token);
    revoke.send().await.unwrap().error_for_status().unwrap();
    sleep(Duration::from_secs(1)).await;
    for node in 0..3 {
        assert_eq!(cluster.get(node, "/api/v1/monitors").await, None);
    }
}

#[tokio::test]
#[ignore = "e2e/cluster/run runs it"]
async fn while_the_database_is_away_pages_are_served_and_an_outage_is_kept_for_later() {
    let services = Services::start().await;
    let monitors = [services.monitor("api", 1)];
    let document = json!({ "monitors": monitors, "status_pages": [page("acme", &["api".into()])] });
    let cluster = Cluster::start(services, document).await;
    let until_checked = async |times: usize| {
        cluster.services.record().checks.clear();
        let count = || cluster.services.record().checks.get("api").map_or(0, Vec::len);
        eventually("more checks", async || (count() >= times).then_some(())).await;
    };
    until_checked(3).await;

    crash_database().await;
    cluster.services.record().broken.insert("api".into());
    until_checked(4).await;
    cluster.services.record().broken.clear();
    let mut pages = Vec::new();
    for node in 0..3 {
        pages.push(cluster.get(node, "/status/acme/api/v2/components.json").await);
    }
    restart_database().await;

    assert!(pages.into_iter().all(|page| page.unwrap()["components"][1]["name"] == "api"));
    cluster.until_told("api", 2).await;
    assert_eq!(cluster.services.told("api"), ["down", "up"]);
    cluster.until_whole().await;
}
