//! A platform in memory, on the paused clock: two pages, three monitors, and a network that can be
//! told to misbehave. Like OpenStatus, it dates updates to the second and takes any write twice.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::incident::{Impact, Language, ResponderMode, Stage};
use belfry_domain::signal::{Condition, Standing};
use belfry_net::Clock;
use belfry_responder::platform::{
    Component, Evidence, Finding, Incident, Interest, Location, Page, Platform, PlatformError,
    Publication, Update,
};
use belfry_responder::words::ReadTools;
use belfry_responder::{Beliefs, Notice, Operator, Readings};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

pub const SLOWEST_WRITE: Duration = Duration::from_secs(10);
const LATENCY: Duration = Duration::from_millis(20);
const REGIONS: [&str; 3] = ["ams", "iad", "syd"];

/// Each component's id, name, page and monitor. Monitor 3 is on both pages, and 4 on neither.
pub const COMPONENTS: [(i64, &str, i64, i64); 4] =
    [(1, "API", 1, 1), (2, "Web", 1, 2), (3, "Auth", 1, 3), (4, "Partner login", 2, 3)];

#[derive(Clone)]
pub struct World {
    pub clock: Clock,
    /// Rings when a call has chosen this moment for the responder to die.
    pub crash: Arc<Notify>,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub mode: ResponderMode,
    pub components: Vec<(PageId, Component)>,
    pub incidents: BTreeMap<IncidentId, (PageId, Incident)>,
    /// What reading the platform shows. A monitor that is not here is unclear.
    pub truth: BTreeMap<MonitorId, Condition>,
    pub regions: BTreeMap<MonitorId, [Condition; 3]>,
    pub evidence_takes: Duration,
    pub is_down: bool,
    /// What befalls the next reads, and the next writes.
    pub read_faults: VecDeque<Fault>,
    pub write_faults: VecDeque<Fault>,
    pub writes: Vec<Write>,
    pub retitled: Vec<(Time, IncidentId)>,
    pub notices: Vec<Notice>,
    pub calls: Vec<Time>,
    /// Until then, a write that was sent may still arrive.
    pub busy_until: Time,
    last_incident: i64,
}

/// A write by the responder that took effect, and what it found.
pub struct Write {
    pub at: Time,
    pub publication: Publication,
    pub before: Option<Incident>,
    /// The page's other open incidents.
    pub also_open: Vec<IncidentId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    Refused,
    RequestLost,
    ReplyLost,
    /// The call times out, and takes effect afterwards.
    Late,
    CrashBefore,
    CrashDuring,
    CrashAfter,
}

impl World {
    pub fn new() -> Self {
        let (began, noon): (_, Time) = (Instant::now(), "2030-01-01T12:00:00Z".parse().unwrap());
        let components = COMPONENTS.map(|(id, name, page, monitor)| {
            let (id, monitor) = (ComponentId(id), Some(MonitorId(monitor)));
            (PageId(page), Component { id, name: name.into(), monitor, maintenance_until: None })
        });
        let state = State {
            mode: ResponderMode::Publish,
            components: components.into(),
            incidents: BTreeMap::new(),
            truth: BTreeMap::new(),
            regions: BTreeMap::new(),
            evidence_takes: LATENCY,
            is_down: false,
            read_faults: VecDeque::new(),
            write_faults: VecDeque::new(),
            writes: Vec::new(),
            retitled: Vec::new(),
            notices: Vec::new(),
            calls: Vec::new(),
            busy_until: noon,
            last_incident: 0,
        };
        let clock = Clock::new(move || noon + began.elapsed());
        Self { clock, crash: Arc::default(), state: Arc::new(state.into()) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A person opens an incident on page 1, or with an id writes into one.
    pub fn person_writes(
        &self,
        incident: Option<IncidentId>,
        stage: Stage,
        components: &[(i64, Option<Impact>)],
    ) -> IncidentId {
        let components = components.iter().map(|(id, impact)| (ComponentId(*id), *impact));
        let update = self.update(stage, "We are on it.");
        self.state().write(PageId(1), incident, "By a person", update, components.collect())
    }

    fn update(&self, stage: Stage, message: &str) -> Update {
        let written_at = self.clock.now().floor(Duration::from_secs(1));
        Update { stage, message: message.into(), written_at }
    }

    fn apply(&self, publication: &Publication) -> IncidentId {
        let Publication { page, incident, title, stage, message, impacts, .. } = publication;
        let (update, mut state) = (self.update(*stage, message), self.state());
        let before = incident.and_then(|id| state.incidents.get(&id)).map(|(_, it)| it.clone());
        let open = state.incidents.values().filter(|(on, it)| on == page && it.is_open());
        let also_open = open.map(|(_, it)| it.id).filter(|id| Some(*id) != *incident).collect();
        let (at, publication) = (self.clock.now(), publication.clone());
        state.writes.push(Write { at, publication, before, also_open });
        let impacts = impacts.iter().map(|(id, impact)| (*id, Some(*impact))).collect();
        state.write(*page, *incident, title, update, impacts)
    }

    async fn reach(&self) -> Result<(), PlatformError> {
        sleep(LATENCY).await;
        let mut state = self.state();
        state.calls.push(self.clock.now());
        if state.is_down { Err(PlatformError::NotDone("down".into())) } else { Ok(()) }
    }

    async fn reach_to_read(&self) -> Result<(), PlatformError> {
        self.reach().await?;
        let fault = self.state().read_faults.pop_front().unwrap_or(Fault::None);
        match fault {
            Fault::None => Ok(()),
            Fault::CrashBefore | Fault::CrashDuring | Fault::CrashAfter => self.die().await,
            _ => Err(PlatformError::Uncertain("lost".into())),
        }
    }

    async fn die<T>(&self) -> T {
        self.crash.notify_one();
        std::future::pending().await
    }

    fn apply_later(&self, publication: &Publication, delay: Duration) {
        self.state().busy_until = self.clock.now() + delay;
        let (world, publication) = (self.clone(), publication.clone());
        tokio::spawn(async move {
            sleep(delay).await;
            world.apply(&publication)
        });
    }
}

impl State {
    fn write(
        &mut self,
        page: PageId,
        id: Option<IncidentId>,
        title: &str,
        update: Update,
        impacts: BTreeMap<ComponentId, Option<Impact>>,
    ) -> IncidentId {
        let id = id.unwrap_or_else(|| {
            self.last_incident += 1;
            IncidentId(self.last_incident)
        });
        let (title, stage, components, updates) = (title.into(), update.stage, [].into(), vec![]);
        let opened = (page, Incident { id, title, stage, components, updates, is_automatic: None });
        let (_, incident) = self.incidents.entry(id).or_insert(opened);
        incident.stage = stage;
        incident.updates.push(update);
        incident.components.extend(impacts);
        if stage == Stage::Resolved {
            incident.components.values_mut().flatten().for_each(|it| *it = Impact::Operational);
        }
        id
    }
}

#[async_trait]
impl Platform for World {
    async fn placements(&self) -> Result<Vec<(PageId, MonitorId)>, PlatformError> {
        self.reach_to_read().await?;
        let state = self.state();
        Ok(state.components.iter().filter_map(|(page, it)| Some((*page, it.monitor?))).collect())
    }

    async fn page(&self, id: PageId, interest: &Interest) -> Result<Option<Page>, PlatformError> {
        self.reach_to_read().await?;
        let state = self.state();
        let components = state.components.iter().filter(|(page, _)| *page == id);
        let incidents = state.incidents.values().filter(|(page, it)| {
            let is_recent = it.updates.iter().any(|it| it.written_at >= interest.changed_since);
            *page == id && (it.is_open() || is_recent || interest.incidents.contains(&it.id))
        });
        Ok(Some(Page {
            id,
            title: format!("Page {id}"),
            language: Language::English,
            mode: state.mode,
            components: components.map(|(_, component)| component.clone()).collect(),
            incidents: incidents.map(|(_, incident)| incident.clone()).collect(),
        }))
    }

    async fn evidence(&self, standing: &Standing) -> Evidence {
        let takes = self.state().evidence_takes;
        sleep(takes).await;
        let conditions = self.state().regions.get(&standing.signal.monitor).copied();
        let locations = REGIONS.iter().zip(conditions.into_iter().flatten());
        let locations =
            locations.map(|(name, condition)| Location { name: name.to_string(), condition });
        let finding = Finding { locations: locations.collect(), ..Finding::default() };
        Evidence { finding, ..Evidence::default() }
    }

    async fn publish(&self, publication: &Publication) -> Result<IncidentId, PlatformError> {
        self.reach().await?;
        let fault = self.state().write_faults.pop_front().unwrap_or(Fault::None);
        let lost = PlatformError::Uncertain("lost".into());
        match fault {
            Fault::None => Ok(self.apply(publication)),
            Fault::Refused => Err(PlatformError::NotDone("refused".into())),
            Fault::RequestLost => Err(lost),
            Fault::ReplyLost => {
                self.apply(publication);
                Err(lost)
            }
            Fault::Late => {
                self.apply_later(publication, SLOWEST_WRITE * 9 / 10);
                sleep(SLOWEST_WRITE / 2).await;
                Err(PlatformError::Unanswered("timed out".into()))
            }
            Fault::CrashBefore => self.die().await,
            Fault::CrashDuring => {
                self.apply_later(publication, SLOWEST_WRITE / 2);
                self.die().await
            }
            Fault::CrashAfter => {
                self.apply(publication);
                self.die().await
            }
        }
    }

    async fn retitle(&self, incident: IncidentId, title: &str) -> Result<(), PlatformError> {
        self.reach_to_read().await?;
        {
            let mut state = self.state();
            state.retitled.push((self.clock.now(), incident));
            state.incidents.entry(incident).and_modify(|(_, it)| it.title = title.into());
        }
        self.reach_to_read().await
    }

    fn slowest_write(&self) -> Duration {
        SLOWEST_WRITE
    }

    fn tools(&self) -> Option<&dyn ReadTools> {
        None
    }
}

#[async_trait]
impl Readings for World {
    async fn read(&self, of: &Beliefs) -> Result<BTreeMap<MonitorId, Condition>, PlatformError> {
        self.reach_to_read().await?;
        let state = self.state();
        Ok(of.keys().filter_map(|id| Some((*id, *state.truth.get(id)?))).collect())
    }
}

#[async_trait]
impl Operator for World {
    async fn tell(&self, _: &Page, notice: &Notice) -> Result<(), String> {
        self.state().notices.push(notice.clone());
        Ok(())
    }
}
