//! Monitors with probes, and the probes' own silence.

use belfry_domain::id::LocationId;
use belfry_domain::location::SILENT_AFTER;
use belfry_store::locations::Location;

use super::*;

const ID: MonitorId = MonitorId(1);
const PROBES: [&str; 2] = ["east", "west"];

fn checked_from(locations: &[&str]) -> Configured {
    Configured { locations: locations.iter().map(|it| it.to_string()).collect(), ..tcp(1, None) }
}

impl Bench {
    /// Up, from each of `locations`.
    fn located(locations: &[&str]) -> Self {
        let mut bench = Self::new([]);
        bench.see(&PROBES);
        bench.put(checked_from(locations));
        locations.iter().for_each(|location| bench.vote(location, UP));
        bench.fleet.backlog = Backlog::default();
        bench
    }

    /// These have just called.
    fn see(&mut self, called: &[&str]) {
        let location = |name: &str| Location {
            id: LocationId(0),
            name: name.into(),
            label: name.to_uppercase(),
            digest: None,
            created_at: Time::EPOCH,
            last_seen_at: Some(if called.contains(&name) { self.now } else { Time::EPOCH }),
            version: None,
        };
        self.fleet.set_locations(&PROBES.map(location));
    }

    fn vote(&mut self, location: &str, outcome: Outcome) {
        self.wait(1);
        self.deliver(location, 1, Check::new(self.now, outcome, "Seen"));
    }

    fn deliver(&mut self, location: &str, revision: i64, check: Check) {
        let finished = Finished { id: ID, revision, check, doubted: false };
        self.fleet.take_finished(location, finished, self.now);
        self.fleet.settle(self.now);
    }

    fn listen(&mut self, seconds: u64, callers: &[&str]) {
        for _ in 0..seconds {
            self.see(callers);
            self.wait(1);
        }
    }

    /// Since the last call.
    fn nudged(&mut self) -> String {
        self.fleet.backlog.nudges.drain(..).map(|(location, _)| location).join(", ")
    }

    fn status(&self) -> Status {
        self.fleet.monitors[&ID].kept.state.status
    }
}

#[test]
fn the_server_runs_only_its_own_and_believes_only_a_monitors_locations() {
    let mut bench = Bench::located(&["east"]);
    bench.vote("west", DOWN);
    bench.vote(SERVER, DOWN);
    assert_eq!((bench.changes(), bench.fleet.backlog.checks.len()), (String::new(), 0));
    bench.put(checked_from(&["west"]));
    assert_eq!(bench.orders(), "remove 1");
    bench.put(tcp(1, None));
    assert_eq!(bench.orders(), "remove 1, put 1");
    bench.vote("west", DOWN);
    assert!(bench.status() == Status::Up && bench.fleet.monitors[&ID].kept.state.poll.is_none());
}

#[test]
fn a_failure_is_diagnosed_from_where_it_happens() {
    let mut bench = Bench::located(&["east", SERVER, "west"]);
    bench.vote("east", DOWN);
    assert_eq!((bench.orders(), bench.nudged()), ("hurry 1".into(), "west".into()));
    bench.vote(SERVER, UP);
    bench.vote("west", UP);
    let change = bench.fleet.backlog.take().1.news.changes.pop().unwrap();
    let diagnosis = change.diagnosis.unwrap();
    assert_eq!((change.to, diagnosis.cause), (Status::Degraded, DOWN.cause()));
    assert_eq!(diagnosis.checked_at, bench.now - Duration::from_secs(2));
    let entries = bench.fleet.backlog.checks.iter().map(|(_, entry, _)| entry.result.status);
    assert_eq!(entries.collect_vec(), [Status::Down, Status::Up, Status::Up]);
}

#[test]
fn late_checks_and_those_of_earlier_settings_only_fill_history() {
    let mut bench = Bench::located(&["east"]);
    bench.deliver("east", 0, Check::new(bench.now, DOWN, ""));
    bench.listen(40, &PROBES);
    for ago in [35, 30] {
        bench.deliver("east", 1, Check::new(bench.now - Duration::from_secs(ago), DOWN, ""));
    }
    assert_eq!((bench.changes(), bench.fleet.backlog.checks.len()), (String::new(), 3));
    assert_eq!(bench.nudged(), "east", "a fresh check is asked for, once");
}

#[test]
fn failures_held_up_until_after_the_recovery_reopen_nothing() {
    let mut bench = Bench::located(&[SERVER, "east", "west"]);
    for location in [SERVER, "east"].repeat(3) {
        bench.vote(location, DOWN);
    }
    let (failed_at, was) = (bench.now, bench.status());
    for location in [SERVER, "east"] {
        bench.vote(location, UP);
    }
    assert_eq!((was, bench.status()), (Status::Down, Status::Up));
    bench.changes();

    for ago in [2, 1, 0] {
        bench.deliver("west", 1, Check::new(failed_at - Duration::from_secs(ago), DOWN, ""));
    }
    assert_eq!((bench.changes(), bench.status()), (String::new(), Status::Up));
}

#[test]
fn a_probe_that_calls_and_sends_no_checks_is_told_of() {
    let mut bench = Bench::located(&["east"]);
    bench.listen(300, &PROBES);
    assert_eq!((bench.status(), bench.troubles()), (Status::Unknown, vec![(Trouble::Fault, true)]));
    bench.vote("east", UP);
    bench.listen(15, &PROBES);
    assert_eq!((bench.status(), bench.troubles()), (Status::Up, vec![(Trouble::Fault, false)]));
}

#[test]
fn silence_is_told_once_and_a_probe_that_returns_is_asked() {
    let mut bench = Bench::located(&["east"]);
    bench.listen(SILENT_AFTER.as_secs() * 3, &["west"]);
    assert_eq!(bench.status(), Status::Unknown);
    assert_eq!(bench.troubles(), [(Trouble::Silent, true)]);
    bench.listen(15, &PROBES);
    assert_eq!((bench.troubles(), bench.nudged()), (vec![(Trouble::Silent, false)], "east".into()));
}

#[test]
fn time_in_which_belfry_did_not_listen_is_no_silence() {
    let mut bench = Bench::located(&PROBES);
    bench.now += Duration::from_secs(3600);
    bench.deliver("east", 1, Check::new(bench.now, DOWN, ""));
    bench.listen(SILENT_AFTER.as_secs() - 1, &[]);
    assert_eq!((bench.status(), bench.troubles()), (Status::Pending, vec![]));
}

#[test]
fn a_successor_neither_ends_nor_repeats_a_silence() {
    let mut bench = Bench::located(&["east"]);
    bench.vote("east", DOWN);
    bench.listen(SILENT_AFTER.as_secs() + 2, &["west"]);
    let kept = bench.fleet.monitors[&ID].kept.clone();
    let (probe, since) = (Some("east".into()), bench.now);
    let told = OpenTrouble { kind: Trouble::Silent, probe, since, message: String::new() };
    bench.fleet = Fleet::new(9, vec![told], Failing::default(), bench.now);
    bench.see(&["west"]);
    bench.fleet.put(checked_from(&["east"]), Some(kept), bench.now);
    bench.listen(SILENT_AFTER.as_secs() * 2, &["west"]);
    assert!(bench.fleet.backlog.decisions.news.is_empty());
    assert!(bench.fleet.monitors[&ID].kept.state.outage.is_some());
}

#[test]
fn a_probes_blindness_is_its_own_trouble() {
    let mut bench = Bench::located(&PROBES);
    bench.vote("east", Outcome::Blind(Blindness::Link));
    let news = bench.fleet.backlog.take().1.news;
    let [trouble] = &news.troubles[..] else { panic!("{news:?}") };
    assert_eq!(trouble.trouble.title(trouble.probe.as_deref()), "Probe east has no network");
    assert!(news.changes.is_empty() && !bench.fleet.troubles.is_cut_off());
    bench.vote("east", UP);
    bench.listen(11, &PROBES);
    assert_eq!(bench.troubles(), [(Trouble::Link, false)]);
}

#[test]
fn maintenance_ends_when_every_location_has_looked_again() {
    let mut bench = Bench::located(&PROBES);
    bench.maintain(&[1]);
    PROBES.iter().for_each(|location| bench.vote(location, DOWN));
    bench.maintain(&[]);
    PROBES.iter().for_each(|location| bench.vote(location, UP));
    assert_eq!(bench.changes(), "1 maintenance, 1 up");
}
