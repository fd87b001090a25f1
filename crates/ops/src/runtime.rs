//! What operations ask of the running engine. All that lasts goes through the store instead, so
//! that any node, or a command with no server running, can do it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::check::{Certificate, Outcome};
use belfry_domain::history::{Entry, EntryResult, SERVER};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};
use belfry_store::Fault;
use schemars::JsonSchema;
use serde::Serialize;

/// The default of each method is the answer when no engine runs.
#[async_trait]
pub trait Runtime: Send + Sync {
    /// Waits briefly until the reports committed so far show in their monitors' statuses.
    async fn take_reports(&self) {}

    /// Returns once the engine has stopped, so that no request that waits holds up a shutdown.
    async fn stopped(&self) {
        std::future::pending().await
    }

    /// A job has said that it is well, with the token of this digest. Its deadline moves even if
    /// the push cannot be stored now.
    fn hear_push(&self, _: [u8; 32], _: Time) {}

    /// That push is stored, or was for no monitor.
    fn forget_push(&self, _: [u8; 32]) {}

    /// The last few seconds' checks. Some may be in the store by the time it is read.
    fn unsaved_checks(&self, _: MonitorId) -> Vec<Entry> {
        Vec::new()
    }

    /// Of the monitors that have been checked since this node started.
    fn latest(&self) -> HashMap<MonitorId, Latest> {
        HashMap::new()
    }

    /// Of one monitor's latest check.
    fn response_ms(&self, _: MonitorId) -> Option<u32> {
        None
    }

    /// [`Self::latest`] for each location, of the monitors that a probe has checked.
    fn latest_by_location(&self) -> LatestByLocation {
        LatestByLocation::default()
    }

    fn vitals(&self) -> Vitals {
        Vitals::default()
    }
}

/// Stands in for the engine when a command works on the data with no server running.
pub struct Stopped;

impl Runtime for Stopped {}

/// What a monitor's latest check measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Latest {
    pub response_ms: Option<u32>,
    pub cause: Option<Cause>,
    pub certificate: Option<Arc<Certificate>>,
}

#[derive(Debug, Clone, Default)]
pub struct LatestByLocation(pub HashMap<MonitorId, BTreeMap<String, LatestThere>>);

#[derive(Debug, Clone, Copy)]
pub struct LatestThere {
    pub at: Time,
    pub status: Status,
    pub response_ms: Option<u32>,
}

impl LatestByLocation {
    pub fn note(&mut self, monitor: MonitorId, entry: &Entry) {
        let EntryResult { location, status, .. } = &entry.result;
        if location == SERVER && !self.0.contains_key(&monitor) {
            return;
        }
        let all = self.0.entry(monitor).or_default();
        if all.get(location).is_none_or(|known| known.at <= entry.at) {
            let (at, response_ms) = (entry.at, entry.response_ms());
            all.insert(location.clone(), LatestThere { at, status: *status, response_ms });
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Vitals {
    pub started_at: Option<Time>,
    /// This node decides statuses; any other stands by.
    pub is_recording: bool,
    pub loops: Vec<LoopHealth>,
    /// How the database has lately failed them.
    pub fault: Option<Fault>,
    pub throughput: Throughput,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LoopHealth {
    pub name: &'static str,
    /// False when it has stalled, or keeps failing.
    pub is_healthy: bool,
    pub restarts: u64,
}

/// Scheduled checks since this process started.
#[derive(Debug, Clone, Default)]
pub struct Throughput {
    pub passed: u64,
    pub failed: u64,
    pub blind: u64,
    pub running: usize,
    /// By each of [`Self::DELAYS`], how many started at most that late and later than the one before.
    pub delays: BTreeMap<Duration, u64>,
    pub total_delay: Duration,
}

impl Throughput {
    pub const DELAYS: [Duration; 6] = [
        Duration::from_millis(100),
        Duration::from_millis(250),
        Duration::from_secs(1),
        Duration::from_secs(5),
        Duration::from_secs(30),
        Duration::MAX,
    ];

    pub fn add(
        &mut self,
        delays: &[Duration],
        outcomes: impl Iterator<Item = Outcome>,
        running: usize,
    ) {
        for &delay in delays {
            let bound = Self::DELAYS[Self::DELAYS.partition_point(|bound| *bound < delay)];
            *self.delays.entry(bound).or_default() += 1;
            self.total_delay += delay;
        }
        for outcome in outcomes {
            *match outcome {
                Outcome::Passed => &mut self.passed,
                Outcome::Failed(_) => &mut self.failed,
                Outcome::Blind(_) => &mut self.blind,
            } += 1;
        }
        self.running = running;
    }
}
