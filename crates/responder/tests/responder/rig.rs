//! The real responder on a real store, running against the [`World`] until it is killed.

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::id::{IncidentId, MonitorId};
use belfry_domain::signal::{Condition, Signal, Source, Symptom};
use belfry_domain::{Cause, Time};
use belfry_responder::facts::PublicFacts;
use belfry_responder::platform::Incident;
use belfry_responder::words::Author;
use belfry_responder::{Responder, Settings};
use belfry_store::responder::Run;
use belfry_store::{Options, Slice, Store};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::world::World;

/// Always SQLite: a paused clock leaps ahead while a task waits for PostgreSQL's socket.
pub struct Disk {
    store: Store,
    _folder: TempDir,
}

impl Disk {
    pub async fn new() -> Arc<Self> {
        let folder = TempDir::new().unwrap();
        let options =
            Options { data_dir: folder.path().into(), database_url: None, secret_key: None };
        Arc::new(Self { store: Store::open(&options).await.unwrap(), _folder: folder })
    }
}

pub struct Rig {
    pub world: World,
    pub responder: Responder,
    process: Option<JoinHandle<()>>,
    /// How many of the world's writes [`Self::published`] has reported.
    seen: usize,
    _disk: Arc<Disk>,
}

impl Rig {
    pub async fn new() -> Self {
        Self::with(Settings::default()).await
    }

    pub async fn with(settings: Settings) -> Self {
        Self::on(Disk::new().await, "world", settings)
    }

    /// Rigs that share a disk are kept apart by their `key`.
    pub fn on(disk: Arc<Disk>, key: &str, settings: Settings) -> Self {
        let world = World::new();
        let responder = Responder {
            key: key.into(),
            store: disk.store.clone(),
            clock: world.clock.clone(),
            platform: Arc::new(world.clone()),
            operator: Arc::new(world.clone()),
            author: Author::default(),
            settings,
            status: Arc::default(),
        };
        let mut rig = Self { world, responder, process: None, seen: 0, _disk: disk };
        rig.start();
        rig
    }

    /// Starts a process that remembers nothing but the store, and restarts whenever it crashes.
    pub fn start(&mut self) {
        self.kill();
        let (world, mut responder) = (self.world.clone(), self.responder.clone());
        self.process = Some(tokio::spawn(async move {
            loop {
                responder.status = Arc::default();
                tokio::select! {
                    biased;
                    () = world.crash.notified() => {}
                    () = responder.run(CancellationToken::new()) => {}
                    () = responder.find_lost_events(&world) => {}
                }
                sleep(Duration::from_millis(500)).await;
            }
        }));
    }

    pub fn kill(&mut self) {
        if let Some(process) = self.process.take() {
            process.abort();
        }
    }

    /// Comes back a little later with an empty disk.
    pub async fn wipe(&mut self) {
        self.kill();
        self.wait(20).await;
        self.responder.key = format!("{} wiped", self.responder.key).into();
        self.start();
    }

    pub fn now(&self) -> Time {
        self.world.clock.now()
    }

    pub async fn wait(&self, seconds: u64) {
        sleep(Duration::from_secs(seconds)).await;
    }

    /// A webhook that arrives at once, and time enough to act on it.
    pub async fn event(&self, monitor: i64, condition: Condition) {
        self.deliver(self.signal(monitor, condition)).await;
        self.wait(2).await;
    }

    pub fn signal(&self, monitor: i64, condition: Condition) -> Signal {
        let (cause, http_status) = match condition {
            Condition::Down => (Some(Cause::ServerError), Some(503)),
            Condition::Degraded => (Some(Cause::Slow), None),
            Condition::Well | Condition::Unobserved => (None, None),
        };
        let symptom = Symptom { cause, http_status, latency_ms: None };
        Signal {
            symptom,
            ..Signal::new(MonitorId(monitor), condition, self.now(), Source::Webhook)
        }
    }

    pub async fn deliver(&self, signal: Signal) {
        let mut tx = self.responder.store.event().await.unwrap();
        tx.record_signals(&self.responder.key, vec![signal], self.now()).await.unwrap();
        tx.commit().await.unwrap();
    }

    /// Each write since this was last asked, as `incident stage component=impact…`.
    pub fn published(&mut self) -> Vec<String> {
        let state = self.world.state();
        let lines = state.writes[self.seen..].iter().map(|it| &it.publication).map(|write| {
            let incident = write.incident.map_or("new".into(), |id| format!("#{id}"));
            let impacts = write.impacts.iter().map(|(id, impact)| {
                let impact = impact.to_string();
                format!(" {id}={}", impact.split('_').next().unwrap())
            });
            format!("{incident} {}{}", write.stage, impacts.collect::<String>())
        });
        let lines = lines.collect();
        self.seen = state.writes.len();
        lines
    }

    pub fn incident(&self, id: i64) -> Incident {
        self.world.state().incidents[&IncidentId(id)].1.clone()
    }

    /// Each run as `step outcome`, oldest first.
    pub async fn runs(&self) -> Vec<String> {
        let runs = self.stored_runs().await.into_iter().rev();
        runs.map(|run| format!("{} {}", run.step, run.outcome)).collect()
    }

    /// The public facts of the latest run.
    pub async fn facts(&self) -> PublicFacts {
        let latest = self.stored_runs().await[0].id;
        let mut db = self.responder.store.read().await.unwrap();
        let (_, workings) = db.run(&self.responder.key, latest).await.unwrap().unwrap();
        serde_json::from_value(workings["facts"].clone()).unwrap()
    }

    async fn stored_runs(&self) -> Vec<Run> {
        let mut db = self.responder.store.read().await.unwrap();
        db.runs(&self.responder.key, None, Slice::ALL).await.unwrap()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.kill();
    }
}

pub const NOTHING: [&str; 0] = [];
