//! Three nodes and three probes. In each round some services fail, a fault strikes while Belfry is
//! dealing with that, and the services recover as the fault is mended.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use belfry_testkit::eventually;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::link::Link;
use super::services::Services;
use super::{Cluster, Node, crash_database, page, restart_database};
use crate::process::{Installation, Running};

const PROBES: [&str; 3] = ["fra", "nyc", "sin"];
const STEADY_MONITORS: usize = 24;
const INTERVAL: u32 = 2;
const TAKEOVER: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Kill,
    Pause,
    Cut,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Victim {
    Recorder,
    OtherNode,
    Database,
}

struct Probe {
    installation: Installation,
    token: String,
    /// To the nodes.
    link: Link,
    running: Option<Running>,
}

/// `CHAOS_SEED` gives the faults another order and other moments.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "e2e/cluster/run runs it"]
async fn no_outage_is_lost_and_none_is_told_or_published_twice() {
    let seed = std::env::var("CHAOS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let faults = [Fault::Kill, Fault::Pause, Fault::Cut];
    let mut rounds = vec![(Fault::Kill, Victim::Database)];
    rounds.extend(faults.iter().flat_map(|&it| [(it, Victim::Recorder), (it, Victim::OtherNode)]));
    random.shuffle(&mut rounds);

    let services = Services::start().await;
    let document = document(&services, rounds.len());
    let mut cluster = Cluster::start(services, document).await;
    let mut probes = Vec::new();
    for name in PROBES {
        probes.push(Probe::start(name, &cluster).await);
    }

    for (round, &(fault, victim)) in rounds.iter().enumerate() {
        let recorder = cluster.until_whole().await;
        let node = (recorder + if victim == Victim::Recorder { 0 } else { random.usize(1..3) }) % 3;
        let witness = (node + 1) % 3;
        let (probe, probes_fault) = (random.usize(..3), random.choice(faults).unwrap());
        eprintln!("round {round}: {fault:?} {victim:?} {node}, and {probes_fault:?} probe {probe}");

        cluster.services.record().broken.extend(failing_in(round));
        sleep(Duration::from_millis(random.u64(..4500))).await;
        let struck_at = Instant::now();
        probes[probe].strike(probes_fault).await;
        if victim == Victim::Database {
            crash_database().await;
            sleep(Duration::from_secs(3)).await;
            restart_database().await;
        } else {
            balance(&probes, &cluster, Some(node));
            cluster.nodes[node].strike(fault).await;
        }
        until_taken_over(&cluster, struck_at).await;
        until_known(&cluster, witness, round, (1, "investigating")).await;

        cluster.services.record().broken.clear();
        sleep(Duration::from_millis(random.u64(..2500))).await;
        if victim != Victim::Database {
            cluster.nodes[node].mend(fault).await;
        }
        balance(&probes, &cluster, None);
        probes[probe].mend(probes_fault).await;
        until_known(&cluster, witness, round, (2, "resolved")).await;
    }

    cluster.until_whole().await;
    sleep(Duration::from_secs(3)).await;
    for round in 0..rounds.len() {
        assert_eq!(incidents(&cluster, 0, round).await.unwrap().len(), 1, "in round {round}");
    }
    let monitors = cluster.get(0, "/api/v1/monitors?limit=200").await.unwrap()["data"].take();
    for monitor in monitors.as_array().unwrap() {
        audit(&cluster, monitor).await;
    }
}

/// Three that the servers check, so that the victim's share is likely among them, and one that the
/// probes do.
fn failing_in(round: usize) -> [String; 4] {
    ["a", "b", "c", "remote"].map(|name| format!("round-{round}-{name}"))
}

fn document(services: &Services, rounds: usize) -> Value {
    let steady = (0..STEADY_MONITORS).map(|it| format!("steady-{it}"));
    let names = steady.chain(["well-remote".into()]).chain((0..rounds).flat_map(failing_in));
    let monitor = |name: String| {
        let mut monitor = services.monitor(&name, INTERVAL);
        if name.ends_with("remote") {
            monitor["locations"] = json!(PROBES);
        }
        monitor
    };
    let pages = (0..rounds).map(|round| page(&format!("round-{round}"), &failing_in(round)));
    json!({
        "locations": PROBES.map(|name| json!({ "name": name, "token": name.repeat(10) })),
        "monitors": Vec::from_iter(names.map(monitor)),
        "status_pages": Vec::from_iter(pages),
    })
}

/// As a load balancer does once a node fails its health check.
fn balance(probes: &[Probe], cluster: &Cluster, without: Option<usize>) {
    let nodes = cluster.nodes.iter().enumerate().filter(|(it, _)| Some(*it) != without);
    let ends = Vec::from_iter(nodes.map(|(_, node)| node.address()));
    probes.iter().for_each(|probe| probe.link.lead_to(ends.clone()));
}

async fn until_taken_over(cluster: &Cluster, struck_at: Instant) {
    let is_checked = |checks: &Vec<Instant>| checks.last() > Some(&(struck_at + TAKEOVER / 10));
    let all_are = async || {
        let record = cluster.services.record();
        let mut steady = record.checks.iter().filter(|(name, _)| name.starts_with("steady"));
        steady.all(|(_, checks)| is_checked(checks)).then_some(())
    };
    eventually("every monitor to be checked again", all_are).await;
    eprintln!("every monitor was checked again after {:?}", struck_at.elapsed());
    assert!(struck_at.elapsed() < TAKEOVER);
}

async fn until_known(cluster: &Cluster, node: usize, round: usize, (told, stage): (usize, &str)) {
    for monitor in failing_in(round) {
        cluster.until_told(&monitor, told).await;
    }
    let has_stage =
        async || (incidents(cluster, node, round).await?.first()?["status"] == stage).then_some(());
    eventually(&format!("the incident of round {round} to be {stage}"), has_stage).await;
}

async fn incidents(cluster: &Cluster, node: usize, round: usize) -> Option<Vec<Value>> {
    let path = format!("/status/round-{round}/api/v2/incidents.json");
    cluster.get(node, &path).await?["incidents"].as_array().cloned()
}

/// One outage, told once and ended once, or none at all; and no check stored twice.
async fn audit(cluster: &Cluster, monitor: &Value) {
    let (name, id) = (monitor["name"].as_str().unwrap(), &monitor["id"]);
    let list = async |what: &str| {
        let path = format!("/api/v1/monitors/{id}/{what}?limit=200");
        cluster.get(0, &path).await.unwrap()["data"].as_array().unwrap().clone()
    };
    let outages = usize::from(name.starts_with("round"));
    assert_eq!(cluster.services.told(name), ["down", "up"][..2 * outages], "about {name}");
    let events = list("events").await;
    assert_eq!(events.iter().filter(|it| it["kind"] == "down").count(), outages, "{events:?}");

    let checks = list("heartbeats").await;
    let made = cluster.services.record().checks[name].len();
    let distinct = BTreeSet::from_iter(checks.iter().map(Value::to_string));
    assert!((1..=made).contains(&checks.len()) && distinct.len() == checks.len(), "{checks:?}");
}

impl Node {
    async fn strike(&mut self, fault: Fault) {
        strike(fault, &mut self.running, &self.link).await;
    }

    async fn mend(&mut self, fault: Fault) {
        match fault {
            Fault::Kill => self.start().await,
            Fault::Pause => self.running().signal(Signal::CONT),
            Fault::Cut => self.link.mend(),
        }
    }
}

impl Probe {
    async fn start(name: &str, cluster: &Cluster) -> Self {
        let link = Link::to(cluster.nodes.iter().map(Node::address).collect()).await;
        let (installation, token) = (Installation::new().await, name.repeat(10));
        let mut probe = Self { installation, token, link, running: None };
        probe.mend(Fault::Kill).await;
        probe
    }

    async fn strike(&mut self, fault: Fault) {
        strike(fault, &mut self.running, &self.link).await;
    }

    async fn mend(&mut self, fault: Fault) {
        match fault {
            Fault::Kill => {
                let server = format!("http://{}", self.link.address);
                let token = [("BELFRY_PROBE_TOKEN", self.token.as_str())];
                let mut command =
                    self.installation.command(&["probe", "--server", &server], &token);
                self.running = Some(Running::spawn(&mut command));
            }
            Fault::Pause => self.running.as_ref().unwrap().signal(Signal::CONT),
            Fault::Cut => self.link.mend(),
        }
    }
}

async fn strike(fault: Fault, running: &mut Option<Running>, link: &Link) {
    match fault {
        Fault::Kill => running.take().unwrap().kill().await,
        Fault::Pause => running.as_ref().unwrap().signal(Signal::STOP),
        Fault::Cut => link.cut(),
    }
}
