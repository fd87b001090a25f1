//! Checks on their way from the journal to packs and totals.

use std::ops::Range;
use std::time::Duration;

use belfry_domain::check::Detail;
use belfry_domain::history::{ByLocation, Entry, EntryResult, SERVER, Totals};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_domain::{Cause, Time};
use belfry_store::Store;
use belfry_testkit::TestDatabase;
use fastrand::Rng;
use itertools::Itertools;

use crate::states::{midnight, watched};

const ALWAYS: Range<Time> = Time::EPOCH..Time::MAX;

/// Timings with a long tail around typical figures for the internet, and one failure in a hundred.
fn entry(rng: &mut Rng, due: Time) -> Entry {
    let timing = [8.0, 30.0, 60.0, 180.0, 6.0].map(|median: f64| {
        let normal: f64 = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
        (median * (normal * 0.4).exp()) as u32
    });
    let failed = rng.u8(..100) == 0;
    let status = if failed { Status::Pending } else { Status::Up };
    let result = EntryResult {
        location: SERVER.into(),
        status,
        raw_status: status,
        cause: failed.then_some(Cause::ServerError),
        answered: true,
        status_code: Some(if failed { 503 } else { 200 }),
        address: "192.0.2.1".parse().ok(),
        message: if failed { "HTTP 503 Service Unavailable" } else { "" }.into(),
    };
    let detail =
        failed.then(|| Detail { body: Some("Try later".into()), ..Detail::default() }.into());
    Entry { at: due + Duration::from_millis(rng.u64(..50)), timing: timing.into(), result, detail }
}

/// Checks each monitor at each of `times`, and returns the first monitor's checks, newest first.
async fn record(store: &Store, ids: &[MonitorId], times: impl Iterator<Item = Time>) -> Vec<Entry> {
    let (mut rng, mut firsts) = (Rng::with_seed(1), Vec::new());
    let mut tx = store.write_routine().await.unwrap();
    for due in times {
        let checks = ids.iter().map(|id| (*id, entry(&mut rng, due))).collect_vec();
        tx.append_checks(&checks, due + Duration::from_secs(1)).await.unwrap();
        firsts.insert(0, checks[0].1.clone());
    }
    tx.commit().await.unwrap();
    firsts
}

fn every(gap: Duration, count: u32) -> impl Iterator<Item = Time> {
    (0..count).map(move |number| midnight() + gap * number)
}

async fn pack(store: &Store, now: Time) {
    while store.pack_checks(now).await.unwrap() {}
}

async fn checks(store: &Store, id: MonitorId, within: Range<Time>, limit: usize) -> Vec<Entry> {
    store.snapshot().await.unwrap().checks(id, within, limit).await.unwrap()
}

async fn counts_by_day(store: &Store, id: MonitorId) -> Vec<u64> {
    let days = store.snapshot().await.unwrap().daily_totals(id, Time::EPOCH).await.unwrap();
    days.values().map(Totals::checks).collect()
}

#[tokio::test]
async fn packing_changes_no_answer() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 3).await;
    let written = record(&store, &ids, every(MINUTE * 5, 12 * 26)).await;
    assert!(written.iter().any(|entry| entry.detail.is_some()));
    let (id, end, whole) = (ids[0], written[0].at, written.iter().collect::<Totals>());

    for now in [midnight(), end, end + HOUR] {
        if now > midnight() {
            pack(&store, now).await;
        }
        assert_eq!(checks(&store, id, ALWAYS, 1000).await, written);
        assert_eq!(checks(&store, id, ALWAYS, 20).await, written[..20]);
        assert_eq!(checks(&store, id, Time::EPOCH..written[9].at, 30).await, written[10..40]);
        assert_eq!(
            checks(&store, id, written[200].at..written[190].at, 30).await,
            written[191..201]
        );
        assert_eq!(counts_by_day(&store, id).await, [12 * 24, 12 * 2]);

        let mut db = store.snapshot().await.unwrap();
        let mut merged = Totals::default();
        db.hourly_totals(id, midnight(), end)
            .await
            .unwrap()
            .values()
            .for_each(|it| merged.merge(it));
        let figures = |it: &Totals| (it.up, it.pending, it.mean_timing(), it.quantile_ms(0.95));
        assert_eq!(figures(&merged), figures(&whole));
        let today = written[..24].iter().collect::<Totals>().mean_ms();
        assert_eq!(db.days(&ids, 2, end).await.unwrap()[&id][1].mean_ms, today);
    }
}

#[tokio::test]
async fn each_location_keeps_its_own_checks_and_totals_even_at_one_instant() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let (id, mut rng) = (watched(&store, 1).await[0], Rng::with_seed(4));
    let mut written = Vec::new();
    // Each location's checks arrive after the others' have been packed.
    for (location, packed_at) in [("tokyo", 3), (SERVER, 4), ("fra", 5)] {
        let mut tx = store.write().await.unwrap();
        for at in every(MINUTE * 10, 12) {
            let mut entry = Entry { at, ..entry(&mut rng, at) };
            entry.result.location = location.into();
            tx.append_checks(&[(id, entry.clone())], at).await.unwrap();
            written.push(entry);
        }
        tx.commit().await.unwrap();
        written.sort_by(Entry::newest_first);
        assert_eq!(checks(&store, id, ALWAYS, 2).await, written[..2]);
        pack(&store, midnight() + HOUR * packed_at).await;
    }
    assert!(written.iter().map(Entry::id).all_unique());
    assert_eq!(checks(&store, id, ALWAYS, 100).await, written);
    assert_eq!(counts_by_day(&store, id).await, [36]);

    let mut db = store.snapshot().await.unwrap();
    let days = db.daily_totals_by_location(id, midnight()).await.unwrap();
    let hours = db.hourly_totals_by_location(id, midnight(), midnight() + DAY).await.unwrap();
    for location in ["fra", SERVER, "tokyo"] {
        let own = written.iter().filter(|it| it.result.location == location).cloned().collect_vec();
        assert_eq!(db.checks_at(id, Some(location), ALWAYS, 7).await.unwrap(), own[..7]);
        let figures = |it: Totals| (it.checks(), it.mean_timing(), it.quantile_ms(0.95));
        for periods in [&days, &hours] {
            let kept = periods.values().collect::<ByLocation>().into_totals(Some(location));
            assert_eq!(figures(kept), figures(own.iter().collect()));
        }
    }
}

#[test]
fn percentiles_are_within_one_percent() {
    let mut rng = Rng::with_seed(2);
    let entries = every(MINUTE, 1001).map(|due| entry(&mut rng, due)).collect_vec();
    let exact = entries.iter().map(|entry| entry.timing.total()).sorted().collect_vec();
    let totals: Totals = entries.iter().collect();
    for rank in [0, 500, 950, 990, 1000] {
        let estimate = totals.quantile_ms(rank as f64 / 1000.0).unwrap();
        assert!(estimate.abs_diff(exact[rank]) <= exact[rank].div_ceil(100), "at {rank}");
    }
    let few: Totals = entries[..5].iter().collect();
    assert_eq!(few.quantile_ms(0.95), few.quantile_ms(1.0), "the slowest of a few is not hidden");
}

#[tokio::test]
async fn a_late_check_joins_its_own_hour_and_is_counted_once() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let id = watched(&store, 1).await[0];
    let mut written = record(&store, &[id], every(MINUTE * 20, 3)).await;
    pack(&store, midnight() + DAY).await;
    written.insert(1, entry(&mut Rng::with_seed(3), midnight() + MINUTE * 30));
    let mut tx = store.write().await.unwrap();
    tx.append_checks(&[(id, written[1].clone())], midnight() + DAY).await.unwrap();
    tx.commit().await.unwrap();

    assert_eq!(checks(&store, id, ALWAYS, 1).await, written[..1]);
    let now = midnight() + DAY + HOUR;
    tokio::join!(pack(&store, now), pack(&store, now));
    assert_eq!(checks(&store, id, ALWAYS, 9).await, written);
    assert_eq!(counts_by_day(&store, id).await, [4]);
}

#[tokio::test]
async fn pruning_takes_old_checks_and_leaves_their_totals() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 30).await;
    let written = record(&store, &ids, every(HOUR, 30)).await;
    pack(&store, midnight() + DAY * 2).await;

    let mut batches = 0;
    while store.prune_checks(midnight() + DAY + MINUTE).await.unwrap() {
        batches += 1;
    }
    assert_eq!(batches, 2);
    assert_eq!(checks(&store, ids[0], ALWAYS, 100).await, written[..6]);
    assert_eq!(counts_by_day(&store, ids[0]).await, [24, 6]);
}

#[tokio::test]
async fn a_deleted_monitor_loses_its_history_and_no_other_does() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 2).await;
    let written = record(&store, &ids, every(DAY, 25)).await;
    let end = midnight() + DAY * 25;
    pack(&store, end).await;
    let mut tx = store.edit().await.unwrap();
    tx.delete_monitors(&ids[1..]).await.unwrap();
    tx.commit().await.unwrap();

    assert_eq!(store.orphaned_histories().await.unwrap(), ids[1..]);
    while store.prune_history_of(ids[1]).await.unwrap() {}
    assert_eq!(store.orphaned_histories().await.unwrap(), []);
    let hours = store.read().await.unwrap().hourly_totals(ids[1], midnight(), end).await.unwrap();
    assert!(hours.is_empty() && counts_by_day(&store, ids[1]).await.is_empty());
    assert_eq!(checks(&store, ids[0], ALWAYS, 100).await, written);
}

/// The growth of the SQLite file from one day to the next, so totals and half-full pages count.
#[tokio::test]
async fn a_packed_check_takes_at_most_14_bytes() {
    const MONITORS: usize = 20;
    let mut database = TestDatabase::new().await;
    database.options.database_url = None;
    let ids = watched(&database.open().await, MONITORS).await;
    let mut sizes = Vec::new();
    for day in 0..2 {
        let store = database.open().await;
        for hour in 0..24 {
            let start = DAY * day + HOUR * hour;
            record(&store, &ids, every(MINUTE, 60).map(|due| due + start)).await;
            pack(&store, midnight() + start + HOUR).await;
        }
        drop(store);
        let files = std::fs::read_dir(&database.options.data_dir).unwrap();
        sizes.push(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>());
    }
    let each = (sizes[1] - sizes[0]) as f64 / (MONITORS * 24 * 60) as f64;
    println!("{each:.1} bytes for each check");
    assert!((4.0..=14.0).contains(&each), "{each}");
}
