//! Uptime from Kuma's heartbeats, and from its totals where those are gone.

use std::ops::{ControlFlow, Range};

use belfry_domain::Time;
use belfry_domain::past::Past;
use belfry_domain::time::{DAY, MINUTE};
use belfry_domain::uptime::Timeline;
use belfry_import::Import;
use belfry_testkit::kuma::Kuma;
use proptest::prelude::*;

const DAYS: u32 = 3;

fn first() -> Time {
    "2030-01-01T00:00:00Z".parse().unwrap()
}

/// `age` is how many days after its last heartbeat 2.x has the history; 1.23 has it without one.
fn history(status: &str, age: Option<u32>, within: Range<Time>) -> Vec<Past> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kuma.db");
    let kuma = Kuma::create(&path);
    kuma.run(
        "INSERT INTO monitor (name, url) VALUES ('It', 'https://example.com/?key=hunter2hunter2')",
    );
    kuma.beat(first(), u64::from(DAYS) * 1440, status);
    if let Some(age) = age {
        kuma.upgrade(first() + DAY * (DAYS + age));
        kuma.beat(first() + DAY * DAYS, 1, "1");
    }
    let mut all = Vec::new();
    let take = |past| {
        all.push(past);
        ControlFlow::Continue(())
    };
    Import::read(&path, &|_| None).unwrap().history.unwrap().read("It", within, take).unwrap();
    all
}

/// Each day's minutes down, in maintenance and without data.
fn minutes(history: &[Past]) -> Vec<[u64; 3]> {
    let spans = history.iter().flat_map(|it| &it.spans).map(|it| (it.kind, it.time.clone()));
    let timeline = Timeline::new(Some(history[0].time.start), spans);
    let days = (0..DAYS).map(|day| timeline.over(first() + DAY * day..first() + DAY * (day + 1)));
    days.map(|it| [it.down, it.maintenance, it.no_data].map(|it| (it.as_secs() + 30) / 60))
        .collect()
}

fn checks(history: &[Past]) -> u64 {
    let of =
        |it: &Past| it.checks.len() as u64 + it.tallies.iter().map(|it| it.checks()).sum::<u64>();
    history.iter().map(of).sum()
}

#[test]
fn an_outage_keeps_its_times_however_little_else_is_left() {
    let status = "CASE WHEN minute BETWEEN 1430 AND 1459 THEN 0 WHEN minute BETWEEN 3000 AND 3009 THEN 3 ELSE 1 END";
    for age in [None, Some(0), Some(5), Some(100)] {
        let history = history(status, age, Time::EPOCH..Time::MAX);
        assert_eq!(minutes(&history), [[10, 0, 0], [20, 0, 0], [0, 10, 0]], "{age:?}");
        assert_eq!(checks(&history), 4320 + u64::from(age.is_some()), "{age:?}");
        let outage = &history[0].spans[0];
        assert_eq!(outage.time, first() + MINUTE * 1430..first() + MINUTE * 1460, "{age:?}");
        assert!(outage.message.starts_with("No answer") && !outage.message.contains("hunter2"));
    }
}

#[test]
fn time_in_which_kuma_did_not_run_is_no_data() {
    let status = "iif(minute BETWEEN 1440 AND 2879, NULL, minute <> 1439)";
    for age in [None, Some(5), Some(100)] {
        let minutes = minutes(&history(status, age, Time::EPOCH..Time::MAX));
        assert!(minutes[1][2] >= 1439 && minutes[2] == [0, 0, 0], "{age:?}: {minutes:?}");
    }
}

#[test]
fn a_later_reading_goes_on_where_an_earlier_one_ended() {
    let (status, cut) = ("minute NOT BETWEEN 2000 AND 2099", first() + MINUTE * 2050);
    let mut both = history(status, None, Time::EPOCH..cut);
    both.extend(history(status, None, both[0].time.end..Time::MAX));
    assert_eq!(both[0].time.end, both[1].time.start);
    assert_eq!((minutes(&both)[1], checks(&both)), ([100, 0, 0], 4320));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn each_days_downtime_stays_close_to_kumas_count(
        age in prop::option::of(prop::sample::select(vec![0, 5, 100])),
        outage in (0..4000_u64, 1..300_u64),
        blip_every in 50..5000_u64,
    ) {
        let (start, end) = (outage.0, outage.0 + outage.1);
        let status = format!("iif(minute >= {start} AND minute < {end}, 0, iif(minute % {blip_every} = 7, 2, 1))");
        let history = history(&status, age, Time::EPOCH..Time::MAX);
        for (day, [down, ..]) in (0..).zip(minutes(&history)) {
            let has_failed = |it: &u64| (start..end).contains(it) || it % blip_every == 7;
            let counted = (day * 1440..(day + 1) * 1440).filter(has_failed).count() as u64;
            let allowed = if age.is_some() { counted / 10 + 4 } else { 1 };
            prop_assert!(down.abs_diff(counted) <= allowed, "day {}: {} for {}", day, down, counted);
        }
    }
}

#[test]
fn a_few_failures_before_a_pause_are_no_outage_of_a_whole_day() {
    for (status, down, no_data) in [
        (
            "iif(minute BETWEEN 1440 AND 2879, iif(minute BETWEEN 2000 AND 2009, 0, NULL), 1)",
            10,
            1430,
        ),
        ("iif(minute BETWEEN 1530 AND 2879, NULL, minute NOT BETWEEN 1520 AND 1529)", 10, 1350),
        ("iif(minute BETWEEN 1450 AND 2879, NULL, minute NOT BETWEEN 1400 AND 1449)", 10, 1430),
    ] {
        for age in [5, 100] {
            let minutes = minutes(&history(status, Some(age), Time::EPOCH..Time::MAX));
            let is_close =
                minutes[1][0].abs_diff(down) <= 1 && minutes[1][2].abs_diff(no_data) <= 1;
            assert!(is_close && minutes[2] == [0, 0, 0], "{status}, {age}: {minutes:?}");
        }
    }
}
