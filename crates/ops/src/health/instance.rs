//! The whole installation at a glance, for people and for Prometheus.

use std::collections::{BTreeMap, HashSet};

use belfry_domain::id::MonitorId;
use belfry_domain::location::Presence;
use belfry_domain::monitor::Status;
use belfry_store::alerts::ChannelHealth;
use belfry_store::dashboard::Census;
use belfry_store::locations::Location;
use belfry_store::monitors::{Monitor, TagLink};
use belfry_store::states::{Listed, OpenTrouble};
use belfry_store::{Db, Slice};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::runtime::{Latest, LatestThere, LoopHealth, Vitals};
use crate::{About, Actor, Operation, Ops, Query, Reading, Result};

const MOST_NAMED: usize = 25;

/// Start here: how many monitors have each status, which are in trouble now, and whether Belfry
/// itself is.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct InstanceSummary {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub health: Health,
    pub monitors: MonitorCounts,
    pub status_pages: usize,
    /// How many locations there are besides the server.
    pub agents: usize,
    /// Up to 25 of each.
    pub down_now: Vec<MonitorInBrief>,
    pub pending_now: Vec<MonitorInBrief>,
    pub degraded_now: Vec<MonitorInBrief>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MonitorCounts {
    pub total: u64,
    /// Of the statuses that any monitor has.
    pub by_status: BTreeMap<String, u64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MonitorInBrief {
    pub id: MonitorId,
    pub name: String,
    pub monitor_type: String,
    pub target: String,
    pub status: Status,
}

impl MonitorInBrief {
    pub(super) fn new(
        Monitor { id, name, monitor_type, target, .. }: Monitor,
        status: Status,
    ) -> Self {
        Self { id, name, monitor_type, target, status }
    }

    async fn having(db: &mut Db, census: &Census, status: Status) -> Result<Vec<Self>> {
        let all = census.not_up.iter().filter(|line| line.status == status);
        let ids = all.map(|line| line.id).k_smallest(MOST_NAMED).collect_vec();
        Ok(db.monitors(&ids).await?.into_iter().map(|it| Self::new(it, status)).collect())
    }
}

impl Operation for InstanceSummary {
    const ABOUT: About = About::viewer("instance_summary").get("/summary").tool();
    type Output = Summary;
}

impl Query for InstanceSummary {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Summary> {
        let census = cx.db.census().await?;
        let by_status = census.counts().map(|(status, count)| (status.to_string(), count as u64));
        Ok(Summary {
            health: GetHealth {}.run(cx).await?,
            monitors: MonitorCounts { total: census.total as u64, by_status: by_status.collect() },
            status_pages: cx.db.pages(Slice::ALL).await?.len(),
            agents: cx.db.locations().await?.iter().filter(|it| !it.is_server()).count(),
            down_now: MonitorInBrief::having(&mut cx.db, &census, Status::Down).await?,
            pending_now: MonitorInBrief::having(&mut cx.db, &census, Status::Pending).await?,
            degraded_now: MonitorInBrief::having(&mut cx.db, &census, Status::Degraded).await?,
        })
    }
}

/// Get how Belfry itself is doing.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetHealth {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Health {
    pub version: &'static str,
    /// Of this process.
    pub uptime_seconds: u64,
    /// The name of the node that answered.
    pub node: String,
    /// All that take a share of the checks.
    pub nodes: Vec<String>,
    /// This node decides statuses. One does at a time.
    pub is_recording: bool,
    pub loops: Vec<LoopHealth>,
    /// What keeps Belfry from checking properly now.
    pub troubles: Vec<OpenTrouble>,
}

impl Operation for GetHealth {
    const ABOUT: About = About::viewer("get_health").get("/health");
    type Output = Health;
}

impl Query for GetHealth {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Health> {
        let Vitals { started_at, is_recording, loops, .. } = cx.ops.runtime.vitals();
        let node = cx.ops.store.node().to_owned();
        let mut nodes = cx.db.sharing_nodes(cx.now).await?;
        nodes.extend((!cx.ops.store.is_shared()).then(|| node.clone()));
        Ok(Health {
            node,
            nodes,
            version: env!("CARGO_PKG_VERSION"),
            uptime_seconds: cx.now.since(started_at.unwrap_or(cx.now)).as_secs(),
            is_recording,
            loops,
            troubles: cx.db.troubles().await?,
        })
    }
}

/// What `/metrics` is made from.
#[derive(Debug)]
pub struct Measures {
    pub vitals: Vitals,
    pub troubles: Vec<OpenTrouble>,
    pub channels: Vec<ChannelHealth>,
    pub locations: Vec<Location>,
    pub monitors: Vec<Measure>,
}

#[derive(Debug)]
pub struct Measure {
    pub monitor: Listed,
    pub tags: Vec<TagLink>,
    pub latest: Option<Latest>,
    /// Of its locations that are online, once a probe has checked it.
    pub by_location: BTreeMap<String, LatestThere>,
}

impl Ops {
    pub async fn measures(&self, actor: &Actor) -> Result<Measures> {
        actor.require(GetHealth::ABOUT.role)?;
        let (mut db, mut latest) = (self.store.read().await?, self.runtime.latest());
        let mut by_location = self.runtime.latest_by_location().0;
        let (monitors, locations) = (db.all_statuses().await?, db.locations().await?);
        let mut links = db.links(&monitors.iter().map(|it| it.id).collect::<Vec<_>>()).await?;
        let online =
            locations.iter().filter(|it| it.presence(self.clock.now()) == Presence::Online);
        let online: HashSet<_> = online.map(|it| &it.name).collect();
        let measure = |monitor: Listed| {
            let links = links.remove(&monitor.id).unwrap_or_default();
            let is_active = monitor.status != Status::Paused;
            let mut by_location = by_location.remove(&monitor.id).unwrap_or_default();
            by_location
                .retain(|it, _| is_active && links.locations.contains(it) && online.contains(it));
            let latest = latest.remove(&monitor.id).filter(|_| is_active);
            Measure { monitor, tags: links.tags, latest, by_location }
        };
        Ok(Measures {
            vitals: self.runtime.vitals(),
            troubles: db.troubles().await?,
            channels: db.channel_health().await?,
            monitors: monitors.into_iter().map(measure).collect(),
            locations,
        })
    }
}
