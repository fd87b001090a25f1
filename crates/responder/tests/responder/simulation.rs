//! Seeded random timelines through the real responder: events repeated, lost and reordered, crashes
//! at any call, a wiped disk, lost replies, people editing and monitors paused.
//!
//! `TIMELINES` sets how many run, and `FIRST_TIMELINE` the seed to start from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::Condition::{self, Degraded, Down, Unobserved, Well};
use belfry_domain::signal::Signal;
use belfry_domain::time::MINUTE;
use belfry_responder::Settings;
use belfry_responder::platform::Incident;
use belfry_responder::writer::is_signed;
use fastrand::Rng;
use tokio::time::sleep;

use crate::rig::{Disk, Rig};
use crate::world::{COMPONENTS, Fault, Write};

const SECOND: Duration = Duration::from_secs(1);
/// Long enough to find a lost event, wait out the pace of updates, and pass ten quiet minutes.
const SETTLING: u64 = 18 * 60;

#[tokio::test(start_paused = true)]
async fn every_timeline_ends_with_true_pages_and_nothing_said_twice() {
    let setting = |name, or| std::env::var(name).map_or(or, |value| value.parse().unwrap());
    let (first, count): (u64, u64) = (setting("FIRST_TIMELINE", 0), setting("TIMELINES", 200));
    let (disk, mut writes) = (Disk::new().await, 0);
    for seed in first..first + count {
        let mut timeline = Timeline::new(disk.clone(), seed);
        timeline.play().await;
        if let Err(fault) = timeline.judge().await {
            let (log, published) = (timeline.log.join("\n"), timeline.rig.published());
            panic!("timeline {seed}: {fault}\n{log}\n{published:#?}");
        }
        writes += timeline.rig.world.state().writes.len();
    }
    println!("{count} timelines, {writes} writes");
}

struct Timeline {
    rig: Rig,
    rng: Rng,
    log: Vec<String>,
    /// Events on their way, in no order.
    in_transit: Vec<Signal>,
    has_recovered: BTreeSet<MonitorId>,
    /// When a person first wrote in each incident, and last spoke of each component.
    touched: BTreeMap<IncidentId, Time>,
    spoken_for: BTreeMap<ComponentId, Time>,
}

impl Timeline {
    fn new(disk: Arc<Disk>, seed: u64) -> Self {
        let rig = Rig::on(disk, &format!("timeline {seed}"), Settings::default());
        rig.world.state().truth = (1..=3).map(|id| (MonitorId(id), Well)).collect();
        let (log, in_transit, has_recovered, touched, spoken_for) = <_>::default();
        Self { rig, rng: Rng::with_seed(seed), log, in_transit, has_recovered, touched, spoken_for }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    async fn play(&mut self) {
        for _ in 0..self.rng.usize(3..14) {
            let happened = match self.rng.u8(..20) {
                0..11 => self.monitor_changes().await,
                11..13 => self.old_event_arrives().await,
                13..16 => self.person_acts().await,
                16 => self.responder_dies().await,
                _ => self.faults_gather(),
            };
            self.log.push(format!("{} {happened}", self.rig.now()));
            let longest = self.pick(&[200, 1500, 1500, 20_000, 20_000, 200_000]);
            sleep(Duration::from_millis(self.rng.u64(1..longest))).await;
        }
        while !self.in_transit.is_empty() {
            self.old_event_arrives().await;
        }
        self.rig.wait(60).await;
        self.rig.world.state().read_faults.clear();
        self.rig.world.state().write_faults.clear();
        self.rig.wait(SETTLING).await;
    }

    async fn monitor_changes(&mut self) -> String {
        let id = MonitorId(self.rng.i64(1..=3));
        let was = self.rig.world.state().truth[&id];
        let choices = [Well, Well, Well, Degraded, Degraded, Down, Down, Down, Unobserved];
        let now = self.pick(&choices.into_iter().filter(|it| *it != was).collect::<Vec<_>>());
        let regions = [now, now, self.pick(&[now, Well])];
        self.rig.world.state().truth.insert(id, now);
        self.rig.world.state().regions.insert(id, regions);
        if now == Well {
            self.has_recovered.insert(id);
        }
        // Pausing a monitor sends no event.
        let fates = ["delivered", "delivered", "delivered", "repeated", "delayed", "lost"];
        let fate = if now == Unobserved { "paused" } else { self.pick(&fates) };
        let signal = self.rig.signal(id.0, now);
        if matches!(fate, "repeated" | "delayed") {
            self.in_transit.push(signal.clone());
        }
        if matches!(fate, "repeated" | "delivered") {
            self.rig.deliver(signal).await;
        }
        format!("monitor {id} is {regions:?}: {fate}")
    }

    async fn old_event_arrives(&mut self) -> String {
        if self.in_transit.is_empty() {
            return self.faults_gather();
        }
        let signal = self.in_transit.swap_remove(self.rng.usize(..self.in_transit.len()));
        self.rig.deliver(signal.clone()).await;
        format!("arrives: monitor {} was {} at {}", signal.monitor, signal.condition, signal.at)
    }

    fn faults_gather(&mut self) -> String {
        use Fault::*;
        let write = self.pick(&[
            Refused,
            RequestLost,
            ReplyLost,
            Late,
            CrashBefore,
            CrashDuring,
            CrashAfter,
        ]);
        let (spared, read) = (self.rng.usize(..8), self.pick(&[None, ReplyLost, CrashBefore]));
        let mut state = self.rig.world.state();
        state.write_faults.push_back(write);
        state.read_faults.extend([None].repeat(spared).into_iter().chain([read]));
        format!("next write: {write:?}; after {spared} reads: {read:?}")
    }

    async fn responder_dies(&mut self) -> String {
        if self.rng.bool() {
            self.rig.wipe().await;
            return "disk wiped".into();
        }
        self.rig.kill();
        self.rig.wait(self.rng.u64(..120)).await;
        self.rig.start();
        "killed and started".into()
    }

    /// A platform without conditional writes cannot protect a person who writes between the
    /// responder's last look and its write, so people here wait for that moment to pass.
    async fn person_acts(&mut self) -> String {
        loop {
            let busy_until = {
                let state = self.rig.world.state();
                state.busy_until.max(state.calls.last().copied().unwrap_or_default())
            };
            if self.rig.now() > busy_until + SECOND / 5 {
                break;
            }
            sleep(SECOND / 4).await;
        }
        let open: Vec<_> =
            self.incidents().iter().filter(|it| it.is_open()).map(|it| it.id).collect();
        let target = self.rng.choice(open).filter(|_| self.rng.u8(..4) > 0);
        let impact =
            self.pick(&[None, Some(Impact::DegradedPerformance), Some(Impact::MajorOutage)]);
        let (stage, components) = match target {
            None => (Stage::Investigating, vec![(self.rng.i64(1..=3), impact)]),
            Some(_) => (self.pick(&[Stage::Identified, Stage::Resolved]), Vec::new()),
        };
        let (id, now) = (self.rig.world.person_writes(target, stage, &components), self.rig.now());
        self.touched.entry(id).or_insert(now);
        self.spoken_for.extend(self.rig.incident(id.0).components.keys().map(|it| (*it, now)));
        format!("a person writes {stage} {components:?} in #{id}")
    }

    fn incidents(&self) -> Vec<Incident> {
        self.rig.world.state().incidents.values().map(|(_, incident)| incident.clone()).collect()
    }

    async fn judge(&mut self) -> Result<(), String> {
        self.judge_writes()?;
        self.judge_pages().await?;

        let settled = self.rig.world.state().writes.len();
        self.rig.start();
        self.rig.wait(50).await;
        let state = self.rig.world.state();
        let is_reminder = |at: Time, before: &Incident| {
            at.since(before.updates.last().unwrap().written_at) >= MINUTE * 30
        };
        let mut more = state.writes[settled..].iter();
        let is_settled =
            more.all(|it| it.before.as_ref().is_some_and(|was| is_reminder(it.at, was)));
        ensure(is_settled, "planning again changed something")
    }

    fn judge_writes(&self) -> Result<(), String> {
        let state = self.rig.world.state();
        let is_theirs = |id, at| self.touched.get(&id).is_some_and(|touched| *touched < at);
        for (at, id) in &state.retitled {
            ensure(!is_theirs(*id, *at), "retitled a person's incident")?;
        }
        for Write { at, publication: write, before, also_open } in &state.writes {
            for (component, _) in write.impacts.iter().filter(|it| *it.1 == Impact::Operational) {
                let has_recovered = self.has_recovered.contains(&monitor_of(*component));
                ensure(has_recovered, "announced a recovery that never was")?;
            }
            let is_second = also_open.iter().any(|other| !is_theirs(*other, *at));
            ensure(!is_second, "has two incidents open on a page")?;

            let Some(before) = before else { continue };
            ensure(!is_theirs(before.id, *at), "wrote into a person's incident")?;
            let last = before.updates.last().unwrap();
            let is_repeat = (last.stage, &last.message) == (write.stage, &write.message)
                && write
                    .impacts
                    .iter()
                    .all(|(id, it)| before.components.get(id) == Some(&Some(*it)))
                && at.since(last.written_at) < MINUTE * 5;
            ensure(!is_repeat, "published an update twice")?;
        }
        Ok(())
    }

    async fn judge_pages(&self) -> Result<(), String> {
        let responder = &self.rig.responder;
        let heard =
            responder.store.read().await.unwrap().all_signals(&responder.key).await.unwrap();
        let truth = self.rig.world.state().truth.clone();
        let open: Vec<_> = self.incidents().into_iter().filter(Incident::is_open).collect();
        let (theirs, ours): (Vec<_>, Vec<_>) =
            open.iter().partition(|incident| self.touched.contains_key(&incident.id));

        for incident in &ours {
            ensure(
                incident.updates.iter().all(|it| is_signed(&it.message)),
                "left a line unsigned",
            )?;
            let is_needed = incident.components.keys().any(|it| truth[&monitor_of(*it)] != Well);
            ensure(is_needed, "left an incident open though all is well")?;
        }
        for component in COMPONENTS.map(|(id, ..)| ComponentId(id)) {
            let stated_in = |incidents: &[&Incident]| -> Vec<_> {
                incidents.iter().filter_map(|it| it.components.get(&component).copied()).collect()
            };
            let condition = truth[&monitor_of(component)];
            let said = stated_in(&ours).into_iter().flatten().max().unwrap_or(Impact::Operational);
            // A monitor of which no event has ever arrived is, by design, not looked for.
            let Some(standing) = heard.get(&monitor_of(component)) else {
                ensure(said == Impact::Operational, "does not read a monitor of its incident")?;
                continue;
            };
            ensure(standing.condition() == condition, "never found a lost event")?;
            let is_theirs = self
                .spoken_for
                .get(&component)
                .is_some_and(|at| *at >= standing.changed_at)
                || stated_in(&theirs).iter().any(|it| it.is_none_or(|it| shows(it) >= condition));
            let is_true = shows(said) == condition
                || condition == Unobserved
                || (condition.is_failing() && is_theirs);
            ensure(is_true, &format!("component {component} is {condition} and shows {said}"))?;
        }
        Ok(())
    }
}

fn monitor_of(component: ComponentId) -> MonitorId {
    MonitorId(COMPONENTS[component.0 as usize - 1].3)
}

fn shows(impact: Impact) -> Condition {
    match impact {
        Impact::Operational => Well,
        Impact::DegradedPerformance => Degraded,
        Impact::PartialOutage | Impact::MajorOutage => Down,
    }
}

fn ensure(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}
