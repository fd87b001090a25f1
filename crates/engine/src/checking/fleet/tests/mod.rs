//! How monitors bear on each other, with the time turned by hand.

mod locations;

use std::time::Duration;

use belfry_domain::check::{Blindness, Detail, Outcome};
use belfry_domain::history::SERVER;
use belfry_domain::status::{Report, Trouble};
use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::scheduler::Finished;

const DOWN: Outcome = Outcome::Failed(Cause::ConnectionRefused);
const UP: Outcome = Outcome::Passed;

struct Bench {
    fleet: Fleet,
    now: Time,
}

fn monitor(id: i64, parent: Option<i64>, settings: Value) -> Configured {
    Configured {
        id: MonitorId(id),
        revision: 1,
        name: format!("m{id}"),
        parent_id: parent.map(MonitorId),
        depends_on: Vec::new(),
        locations: Box::default(),
        active: true,
        rules: Rules { retries: 0, ..Rules::default() },
        settings: Settings::parse(settings.as_object().unwrap().clone()).ok(),
        edited_at: None,
    }
}

fn tcp(id: i64, parent: Option<i64>) -> Configured {
    monitor(id, parent, json!({ "monitor_type": "tcp", "target": "db.example.com:1" }))
}

fn of_type(id: i64, parent: Option<i64>, monitor_type: &str) -> Configured {
    monitor(id, parent, json!({ "monitor_type": monitor_type }))
}

impl Bench {
    fn new(monitors: impl IntoIterator<Item = Configured>) -> Self {
        let now = "2030-01-10T12:00:00Z".parse().unwrap();
        let mut bench = Self { fleet: Fleet::new(0, Vec::new(), Failing::default(), now), now };
        monitors.into_iter().for_each(|monitor| bench.put(monitor));
        bench.fleet.backlog = Backlog::default();
        bench
    }

    fn put(&mut self, monitor: Configured) {
        self.fleet.put(monitor, None, self.now);
        self.fleet.settle(self.now);
    }

    fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.fleet.wake(self.now);
        self.fleet.settle(self.now);
    }

    fn check(&mut self, ids: &[i64], outcome: Outcome) {
        self.check_with(ids, outcome, false);
    }

    fn check_with(&mut self, ids: &[i64], outcome: Outcome, doubted: bool) {
        self.wait(1);
        for &id in ids {
            let detail = Some(Detail::default().into());
            let check = Check { detail, ..Check::new(self.now, outcome, "Seen") };
            self.fleet.take_finished(
                SERVER,
                Finished { id: MonitorId(id), revision: 1, check, doubted },
                self.now,
            );
        }
        self.fleet.settle(self.now);
    }

    fn tell(&mut self, id: i64, outcome: Outcome, at: Time) {
        self.fleet.take_report(
            MonitorId(id),
            Report::Told(Check::new(at, outcome, "Told")),
            self.now,
        );
        self.fleet.settle(self.now);
    }

    fn maintain(&mut self, ids: &[i64]) {
        self.fleet.set_maintenance(ids.iter().copied().map(MonitorId).collect(), self.now);
        self.fleet.settle(self.now);
    }

    /// Since the last call.
    fn changes(&mut self) -> String {
        let changes = self.fleet.backlog.take().1.news.changes;
        changes.iter().map(|it| format!("{} {}", it.monitor_id, it.to)).join(", ")
    }

    /// Since the last call.
    fn orders(&mut self) -> String {
        let describe = |order| match order {
            Order::Put { job, .. } => format!("put {}", job.id),
            Order::Remove(id) => format!("remove {id}"),
            Order::Hurry(id) => format!("hurry {id}"),
            Order::Retry(id, after) => format!("retry {id} in {after:?}"),
            Order::Canary(_) => "canary".into(),
        };
        self.fleet.backlog.orders.drain(..).map(describe).join(", ")
    }

    fn troubles(&mut self) -> Vec<(Trouble, bool)> {
        self.fleet
            .backlog
            .take()
            .1
            .news
            .troubles
            .iter()
            .map(|it| (it.trouble, it.ongoing))
            .collect()
    }
}

fn nested_groups() -> Bench {
    Bench::new([
        of_type(1, None, "group"),
        of_type(2, Some(1), "group"),
        tcp(3, Some(2)),
        tcp(4, Some(1)),
    ])
}

#[test]
fn groups_follow_their_members_in_the_same_commit() {
    let mut bench = nested_groups();
    bench.check(&[3], UP);
    assert_eq!(bench.changes(), "3 up, 2 up");
    bench.check(&[4], UP);
    assert_eq!(bench.changes(), "4 up, 1 up");
    bench.check(&[3], DOWN);
    assert_eq!(bench.changes(), "3 down, 2 down, 1 down");
    bench.put(tcp(3, None));
    assert_eq!(bench.changes(), "2 unknown, 1 unknown");
    bench.fleet.keep_only(|id| id != MonitorId(2));
    bench.wait(1);
    assert_eq!(bench.changes(), "1 up");
}

#[test]
fn maintenance_ends_on_a_fresh_check_for_a_monitor_that_was_failing() {
    let mut bench = nested_groups();
    bench.check(&[3, 4], UP);
    bench.maintain(&[1, 2, 3, 4]);
    bench.check(&[4], DOWN);
    bench.changes();

    bench.maintain(&[]);
    assert_eq!((bench.changes(), bench.orders()), ("3 up, 2 up, 1 up".into(), "hurry 4".into()));
    bench.check(&[4], UP);
    assert_eq!(bench.changes(), "4 up");
}

#[test]
fn a_group_does_not_recover_because_its_failing_member_drops_out_of_sight() {
    let hide: [fn(&mut Bench); 2] = [
        |bench| bench.maintain(&[2]),
        |bench| bench.put(Configured { active: false, ..tcp(2, Some(1)) }),
    ];
    for hide in hide {
        let mut bench = Bench::new([of_type(1, None, "group"), tcp(2, Some(1)), tcp(3, Some(1))]);
        bench.check(&[2], DOWN);
        bench.check(&[3], UP);
        bench.changes();
        hide(&mut bench);
        bench.check(&[3], DOWN);
        bench.check(&[3], UP);
        let changes = bench.changes();
        assert!(changes.ends_with("3 up, 1 unknown") && !changes.contains("1 up"), "{changes}");

        bench.maintain(&[]);
        bench.put(tcp(2, Some(1)));
        bench.check(&[2], UP);
        assert!(bench.changes().ends_with("2 up, 1 up"));
    }
}

#[test]
fn pausing_a_member_that_is_well_does_not_keep_its_group_from_recovering() {
    let mut bench = Bench::new([of_type(1, None, "group"), tcp(2, Some(1)), tcp(3, Some(1))]);
    bench.check(&[3], UP);
    bench.check(&[2], DOWN);
    bench.put(Configured { active: false, ..tcp(3, Some(1)) });
    bench.changes();
    bench.check(&[2], UP);
    assert_eq!(bench.changes(), "2 up, 1 up");
}

#[test]
fn a_failure_that_began_in_maintenance_and_ends_after_it_is_checked_again() {
    for (in_the_window, changes) in [(DOWN, ""), (UP, "1 up")] {
        let mut bench = Bench::new([tcp(1, None)]);
        bench.maintain(&[1]);
        bench.check(&[1], in_the_window);
        bench.wait(1);
        let check = Check::new(bench.now, DOWN, "Timed out");
        bench.wait(1);
        bench.changes();
        bench.maintain(&[]);
        bench.orders();

        let finished = Finished { id: MonitorId(1), revision: 1, check, doubted: false };
        bench.fleet.take_finished(SERVER, finished, bench.now);
        assert_eq!((bench.changes(), bench.orders()), (changes.into(), "hurry 1".into()));
        bench.check(&[1], DOWN);
        assert_eq!(bench.changes(), "1 down");
    }
}

#[test]
fn maintenance_covers_a_push_monitor_too() {
    let mut bench = Bench::new([of_type(1, None, "push")]);
    bench.maintain(&[1]);
    bench.wait(600);
    assert_eq!(bench.changes(), "1 maintenance");
    bench.maintain(&[]);
    assert_eq!(bench.changes(), "1 down");
}

#[test]
fn a_failure_brings_forward_the_checks_of_all_that_it_depends_on() {
    let depending = |(id, on): (i64, &[i64])| Configured {
        depends_on: on.iter().copied().map(MonitorId).collect(),
        ..tcp(id, None)
    };
    let mut bench = Bench::new([(1, &[2, 4][..]), (2, &[3]), (3, &[]), (4, &[])].map(depending));
    bench.check(&[4], DOWN);
    bench.changes();
    bench.check(&[1], DOWN);

    assert_eq!(bench.orders(), "hurry 2, hurry 3");
    let change = bench.fleet.backlog.take().1.news.changes.remove(0);
    let summary = "Seen. It depends on m4, which is failing too. Also failing: m4 (same host).";
    assert_eq!(change.diagnosis.unwrap().summary, summary);
}

#[test]
fn a_retry_has_its_own_interval_and_its_count_is_stored_at_once() {
    let rules = Rules { retries: 2, retry_interval_seconds: Some(5), ..Rules::default() };
    let mut bench = Bench::new([Configured { rules, ..tcp(1, None) }]);
    let steps = [DOWN, DOWN, DOWN, DOWN].map(|outcome| {
        bench.check(&[1], outcome);
        (bench.fleet.backlog.is_urgent, bench.orders(), bench.changes())
    });
    let steps =
        steps.each_ref().map(|(is_urgent, orders, changes)| (*is_urgent, &**orders, &**changes));
    let retry = "retry 1 in 5s";
    assert_eq!(
        steps,
        [(true, retry, "1 pending"), (true, retry, ""), (true, "", "1 down"), (false, "", "")]
    );
}

#[test]
fn an_edit_keeps_the_state_and_restarts_checks_only_if_they_differ() {
    let mut bench = Bench::new([tcp(1, None)]);
    bench.check(&[1], DOWN);
    bench.changes();
    bench.put(Configured { revision: 2, name: "Renamed".into(), ..tcp(1, None) });
    assert_eq!(bench.orders(), "");

    let elsewhere = monitor(1, None, json!({ "monitor_type": "tcp", "target": "other:1" }));
    bench.put(Configured { revision: 3, ..elsewhere });
    bench.check(&[1], UP);
    assert_eq!((bench.orders(), bench.changes()), ("remove 1, put 1".into(), String::new()));
}

#[test]
fn a_missed_push_is_down_at_its_deadline_whatever_the_retries() {
    let mut bench =
        Bench::new([Configured { rules: Rules::default(), ..of_type(1, None, "push") }]);
    bench.wait(30);
    bench.tell(1, UP, bench.now);
    bench.wait(65);
    assert_eq!(bench.changes(), "1 up");
    bench.wait(1);
    assert_eq!(bench.changes(), "1 down");

    let on_its_way = bench.now - Duration::from_millis(5);
    bench.tell(1, UP, on_its_way);
    assert_eq!(bench.changes(), "1 up");
}

#[test]
fn a_paused_push_monitor_misses_nothing_and_starts_afresh() {
    let mut bench = Bench::new([of_type(1, None, "push")]);
    bench.put(Configured { active: false, ..of_type(1, None, "push") });
    bench.wait(600);
    bench.put(of_type(1, None, "push"));
    bench.wait(65);
    assert_eq!(bench.changes(), "1 paused, 1 unknown");
}

#[test]
fn an_external_monitor_keeps_its_status_and_files_what_comes_late() {
    let mut bench = Bench::new([of_type(1, None, "external")]);
    let earlier = bench.now;
    bench.wait(10);
    bench.tell(1, Outcome::Failed(Cause::Slow), bench.now);
    bench.tell(1, UP, earlier);
    bench.wait(86_400);
    assert_eq!(bench.changes(), "1 degraded");
    let filed = bench.fleet.backlog.checks.iter().map(|(_, entry, _)| entry.result.status);
    assert_eq!(filed.collect_vec(), [Status::Degraded, Status::Up]);
}

#[test]
fn many_blind_monitors_are_one_trouble_that_ends_after_a_calm() {
    let mut bench = Bench::new((1..=3).map(|id| tcp(id, None)));
    for ids in [&[1][..], &[2, 3]] {
        bench.check(ids, Outcome::Blind(Blindness::Resolver));
    }
    bench.check(&[1, 2], UP);
    bench.wait(60);
    assert_eq!(bench.troubles(), [(Trouble::Resolver, true)]);
    bench.check(&[3], UP);
    assert_eq!(bench.troubles(), []);
    bench.wait(10);
    assert_eq!(bench.troubles(), [(Trouble::Resolver, false)]);
}

#[test]
fn a_mass_failure_is_one_trouble_and_doubt_reaches_the_groups() {
    let mut bench = nested_groups();
    bench.check_with(&[3, 4], DOWN, true);
    let news = bench.fleet.backlog.take().1.news;
    assert_eq!(news.changes.iter().map(|it| it.doubted).collect_vec(), [true; 4]);
    assert_eq!(news.troubles.iter().map(|it| it.trouble).collect_vec(), [Trouble::MassFailure]);
}

#[test]
fn a_check_on_demand_proves_no_outage_while_belfry_is_cut_off() {
    let mut bench = Bench::new([tcp(1, None)]);
    bench.check(&[1], Outcome::Blind(Blindness::Link));
    let report = Report::Checked(Check::new(bench.now, DOWN, "Refused"));
    bench.fleet.take_report(MonitorId(1), report, bench.now);
    assert!(bench.fleet.backlog.take().1.news.changes[0].doubted);
}

#[test]
fn unreadable_settings_leave_one_monitor_unknown_and_say_so() {
    let mut bench = Bench::new([tcp(1, None)]);
    bench.check(&[1], UP);
    bench.put(Configured { settings: None, ..tcp(1, None) });
    assert_eq!(bench.fleet.monitors[&MonitorId(1)].kept.state.status, Status::Unknown);
    assert_eq!(bench.troubles(), [(Trouble::Fault, true)]);
}

#[test]
fn a_long_outage_stops_keeping_detail_until_its_cause_changes() {
    let mut bench = Bench::new([tcp(1, None)]);
    (0..40).for_each(|_| bench.check(&[1], DOWN));
    bench.check(&[1], Outcome::Failed(Cause::Dns));
    let kept = bench.fleet.backlog.checks.iter().map(|(_, entry, _)| entry.detail.is_some());
    assert_eq!(kept.dedup_with_count().collect_vec(), [(30, true), (10, false), (1, true)]);
}
