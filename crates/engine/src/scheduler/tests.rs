//! The scheduler on a virtual clock, against a made-up network.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Outcome};
use itertools::Itertools;
use serde_json::json;
use tokio::time::{Instant, advance, sleep};

use super::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Mood {
    Refuses,
    Hangs,
    Panics,
}

/// A target passes at once unless it has a mood. Nothing is ever dialled.
#[derive(Clone, Default)]
struct World(Arc<Mutex<HashMap<String, Mood>>>);

impl Look for World {
    async fn look(&self, settings: &Settings, timeout: Duration, now: Time) -> Check {
        let host = settings.host().unwrap().to_string();
        let mood = self.0.lock().unwrap().get(&host).copied();
        let outcome = match mood {
            None => Outcome::Passed,
            Some(Mood::Refuses) => Outcome::Failed(Cause::ConnectionRefused),
            Some(Mood::Hangs) => {
                sleep(timeout).await;
                Outcome::Failed(Cause::ConnectTimeout)
            }
            Some(Mood::Panics) => panic!("a bug in a protocol"),
        };
        let mut check = Check::new(now, outcome, "");
        check.seen.address = host.parse().ok();
        check
    }
}

fn tcp(host: &str) -> Settings {
    let fields = json!({ "monitor_type": "tcp", "target": format!("{host}:443") });
    Settings::parse(fields.as_object().unwrap().clone()).unwrap()
}

struct Bench {
    world: World,
    scheduler: Scheduler,
    strains: BTreeSet<Trouble>,
}

impl Bench {
    fn new(capacity: usize) -> Self {
        let ((orders, to_obey), (to_hand_over, rounds)) =
            (unbounded_channel(), unbounded_channel());
        let (world, start) = (World::default(), Instant::now());
        let clock = Clock::new(move || Time::EPOCH + start.elapsed());
        tokio::spawn(Runner::new(world.clone(), clock, capacity).run(to_obey, to_hand_over));
        Self { world, scheduler: Scheduler { orders, rounds }, strains: BTreeSet::new() }
    }

    fn order(&self, order: Order) {
        assert!(self.scheduler.orders.send(vec![order]).is_ok());
    }

    /// The timeout is as long as the interval, or ten seconds.
    fn put(&self, id: i64, host: &str, seconds: u32) {
        let (id, interval, timeout) = (MonitorId(id), SECOND * seconds, SECOND * seconds.min(10));
        let job =
            Job { id, revision: 1, settings: tcp(host), interval, timeout, degraded_after: None };
        self.order(Order::Put { job, reached_at: None });
    }

    fn set(&self, hosts: &[&str], mood: Mood) {
        self.world.0.lock().unwrap().extend(hosts.iter().map(|host| (host.to_string(), mood)));
    }

    async fn run_for(&mut self, seconds: f64) -> Vec<Finished> {
        sleep(Duration::from_secs_f64(seconds)).await;
        let rounds = std::iter::from_fn(|| self.scheduler.rounds.try_recv().ok()).collect_vec();
        self.strains.extend(rounds.iter().filter_map(|round| round.strain));
        rounds.into_iter().flat_map(|round| round.finished).collect()
    }
}

fn seconds_of(finished: &[Finished], id: i64) -> Vec<i64> {
    finished.iter().filter(|it| it.id.0 == id).map(|it| it.check.at.millis() / 1000).collect()
}

fn verdicts_of(finished: &[Finished], id: i64) -> Vec<(Outcome, bool)> {
    let own = finished.iter().filter(|it| it.id.0 == id);
    own.map(|it| (it.check.outcome, it.doubted)).dedup().collect()
}

#[tokio::test(start_paused = true)]
async fn all_start_within_one_interval_spread_evenly_and_keep_their_places() {
    let mut bench = Bench::new(1000);
    (0..4000).for_each(|id| bench.put(id, "10.0.0.1", 20));
    let finished = bench.run_for(40.2).await;

    let times = finished.iter().map(|it| (it.id, it.check.at.millis())).into_group_map();
    assert_eq!(times.len(), 4000);
    assert!(times.values().all(|at| at[0] <= 20_050 && (at[1] - at[0] - 20_000).abs() <= 50));
    let busiest = finished.iter().counts_by(|it| it.check.at.millis() / 1000).into_values().max();
    assert!(busiest <= Some(210), "{busiest:?} in a second, where 200 is even");
    assert!(bench.strains.is_empty());
}

#[tokio::test(start_paused = true)]
async fn retries_and_hurried_checks_leave_the_regular_turns_alone() {
    let mut bench = Bench::new(10);
    bench.put(1, "10.0.0.1", 60);
    let mut finished = bench.run_for(1.0).await;
    bench.order(Order::Retry(MonitorId(1), SECOND * 5));
    finished.extend(bench.run_for(19.0).await);
    (0..3).for_each(|_| bench.order(Order::Hurry(MonitorId(1))));
    finished.extend(bench.run_for(50.0).await);
    bench.order(Order::Remove(MonitorId(1)));
    finished.extend(bench.run_for(100.0).await);
    assert_eq!(seconds_of(&finished, 1), [0, 5, 20, 60]);
}

#[tokio::test(start_paused = true)]
async fn a_check_of_settings_that_were_replaced_is_dropped() {
    let mut bench = Bench::new(10);
    bench.set(&["10.0.0.1"], Mood::Hangs);
    bench.put(1, "10.0.0.1", 60);
    bench.run_for(1.0).await;
    bench.put(1, "10.0.0.2", 60);
    assert_eq!(verdicts_of(&bench.run_for(30.0).await, 1), [(Outcome::Passed, false)]);
}

#[tokio::test(start_paused = true)]
async fn stuck_targets_never_delay_the_rest() {
    let mut bench = Bench::new(1000);
    bench.set(&["10.0.0.2"], Mood::Hangs);
    bench.put(1, "10.0.0.1", 1);
    (2..700).for_each(|id| bench.put(id, "10.0.0.2", 10));
    assert_eq!(seconds_of(&bench.run_for(59.5).await, 1), (0..60).collect_vec());
    assert!(bench.strains.is_empty());
}

#[tokio::test(start_paused = true)]
async fn short_of_sockets_it_says_so_and_still_checks_what_answers() {
    let mut bench = Bench::new(8);
    bench.set(&["10.0.0.2"], Mood::Hangs);
    (2..40).for_each(|id| bench.put(id, "10.0.0.2", 10));
    bench.put(1, "10.0.0.1", 1);
    bench.run_for(120.5).await;

    let finished = bench.run_for(30.0).await;
    assert_eq!(seconds_of(&finished, 1).len(), 30);
    assert_eq!(verdicts_of(&finished, 1), [(Outcome::Passed, false)]);
    assert!(finished.iter().any(|it| it.check.outcome == Outcome::Blind(Blindness::Sockets)));
    assert_eq!(bench.strains, [Trouble::Sockets].into());
}

#[tokio::test(start_paused = true)]
async fn a_timeout_while_belfry_was_frozen_is_not_the_targets() {
    let mut bench = Bench::new(10);
    bench.set(&["10.0.0.1"], Mood::Hangs);
    bench.put(1, "10.0.0.1", 30);
    bench.run_for(1.0).await;
    advance(SECOND * 12).await;
    let outcomes = [Outcome::Blind(Blindness::Overloaded), Outcome::Failed(Cause::ConnectTimeout)];
    assert_eq!(verdicts_of(&bench.run_for(30.0).await, 1), outcomes.map(|it| (it, false)));
}

#[tokio::test(start_paused = true)]
async fn a_check_that_panics_harms_only_itself() {
    let mut bench = Bench::new(10);
    bench.set(&["10.0.0.1"], Mood::Panics);
    bench.put(1, "10.0.0.1", 1);
    let finished = bench.run_for(2.5).await;
    assert_eq!(verdicts_of(&finished, 1), [(Outcome::Blind(Blindness::Fault), false)]);
    assert_eq!(seconds_of(&finished, 1), [0, 1, 2]);
}

const PUBLIC: [&str; 3] = ["11.1.0.1", "11.2.0.1", "11.3.0.1"];
const REFUSED: Outcome = Outcome::Failed(Cause::ConnectionRefused);

/// Monitor 1 is public and 9 is private. The others are checked too seldom to notice anything.
async fn after_all_passed(public: &[&str]) -> Bench {
    let mut bench = Bench::new(10);
    bench.put(9, "10.0.0.1", 5);
    for (id, host) in (1..).zip(public) {
        bench.put(id, host, if id == 1 { 5 } else { 3600 });
    }
    bench.run_for(1.0).await;
    bench.set(&["10.0.0.1"], Mood::Refuses);
    bench
}

#[tokio::test(start_paused = true)]
async fn the_first_to_notice_a_mass_failure_is_doubted_until_another_network_answers() {
    let mut bench = after_all_passed(&PUBLIC).await;
    bench.set(&PUBLIC, Mood::Refuses);
    let mut finished = bench.run_for(12.0).await;
    bench.world.0.lock().unwrap().remove(PUBLIC[2]);
    finished.extend(bench.run_for(12.0).await);
    assert_eq!(verdicts_of(&finished, 1), [(REFUSED, true), (REFUSED, false)]);
    assert_eq!(verdicts_of(&finished, 9), [(REFUSED, false)]);
}

#[tokio::test(start_paused = true)]
async fn fewer_than_three_networks_failing_together_are_believed() {
    let hosts = [PUBLIC[0], PUBLIC[1], "11.2.9.9"];
    let mut bench = after_all_passed(&hosts).await;
    bench.set(&hosts, Mood::Refuses);
    assert_eq!(verdicts_of(&bench.run_for(12.0).await, 1), [(REFUSED, false)]);
}

#[tokio::test(start_paused = true)]
async fn a_witness_that_panics_does_not_end_the_checks_of_the_monitor_that_asked() {
    let mut bench = after_all_passed(&PUBLIC).await;
    bench.set(&PUBLIC[..1], Mood::Refuses);
    bench.set(&PUBLIC[1..], Mood::Panics);
    assert_eq!(seconds_of(&bench.run_for(20.0).await, 1), [5, 10, 15, 20]);
}

#[tokio::test(start_paused = true)]
async fn the_canary_settles_whose_fault_it_is() {
    let blind = Outcome::Blind(Blindness::Link);
    for (canary, is_silent, public, private) in [
        ("11.9.0.1", false, REFUSED, REFUSED),
        ("11.9.0.1", true, blind, REFUSED),
        ("10.9.0.1", true, blind, blind),
    ] {
        let mut bench = after_all_passed(&PUBLIC).await;
        bench.order(Order::Canary(Some(tcp(canary))));
        bench.set(&PUBLIC, Mood::Refuses);
        if is_silent {
            bench.set(&[canary], Mood::Hangs);
        }
        let finished = bench.run_for(20.0).await;
        assert_eq!(
            [1, 9].map(|id| verdicts_of(&finished, id)),
            [[(public, false)], [(private, false)]]
        );
    }
}
