//! States, events and Belfry's own absences.

use std::collections::HashMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::monitor::{Rules, Source, Status};
use belfry_domain::status::{Event, EventKind, Report, State};
use belfry_domain::time::{DAY, HOUR};
use belfry_store::monitors::Entry;
use belfry_store::states::Kept;
use belfry_store::{Slice, Store};
use belfry_testkit::TestDatabase;

pub fn midnight() -> Time {
    "2030-01-10T00:00:00Z".parse().unwrap()
}

/// Monitors that have been watched since [`midnight`].
pub async fn watched(store: &Store, count: usize) -> Vec<MonitorId> {
    let entry = |number| Entry {
        key: format!("monitor {number}"),
        name: format!("monitor {number}"),
        description: String::new(),
        monitor_type: "http",
        target: String::new(),
        active: true,
        paused_by_document: false,
        sort_order: 0,
        source: Source::Manual,
        rules: Rules::default(),
        shown: <_>::default(),
        sealed: store.seal(&()),
        push_digest: None,
        private_words: Vec::new(),
    };
    let mut tx = store.edit().await.unwrap();
    let ids =
        tx.add_monitors(&(0..count).map(entry).collect::<Vec<_>>(), midnight()).await.unwrap();
    let mut kept =
        Kept { state: State::new(midnight()), memory: <_>::default(), expectation: None };
    (kept.state.status, kept.state.watched_since) = (Status::Up, Some(midnight()));
    tx.put_states(&ids.iter().map(|id| (*id, &kept, None)).collect::<Vec<_>>()).await.unwrap();
    tx.commit().await.unwrap();
    ids
}

fn down(monitor_id: MonitorId, id: i64, hours: (u32, Option<u32>), message: &str) -> Event {
    let [started_at, ended_at] =
        [Some(hours.0), hours.1].map(|it| it.map(|it| midnight() + HOUR * it));
    let (id, kind, started_at) = (OutageId(id), EventKind::Down, started_at.unwrap());
    Event { id, monitor_id, kind, started_at, ended_at, cause: None, message: message.into() }
}

async fn put(store: &Store, events: &[Event]) {
    let mut tx = store.write().await.unwrap();
    tx.put_events(events, &HashMap::new()).await.unwrap();
    tx.commit().await.unwrap();
}

#[tokio::test]
async fn an_event_keeps_its_first_message_and_takes_its_last_end() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let id = watched(&store, 1).await[0];
    put(
        &store,
        &[
            down(id, 1, (1, None), "first"),
            down(id, 1, (1, Some(2)), "ok"),
            down(id, 2, (3, None), "second"),
        ],
    )
    .await;
    put(&store, &[down(id, 2, (3, Some(4)), "ok"), down(id, 3, (5, None), "third")]).await;

    let events = store.read().await.unwrap().events(id, Slice::ALL).await.unwrap();
    let events: Vec<_> = events.iter().map(|it| (it.message.as_str(), it.ended_at())).collect();
    let hour = |hour| Some(midnight() + HOUR * hour);
    assert_eq!(events, [("third", None), ("second", hour(4)), ("first", hour(2))]);
}

#[tokio::test]
async fn days_divide_outages_at_midnight_and_leave_out_false_ones() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 2).await;
    put(
        &store,
        &[
            down(ids[0], 1, (2, Some(5)), ""),
            down(ids[0], 2, (18, Some(27)), ""),
            down(ids[1], 3, (35, None), ""),
        ],
    )
    .await;
    let mut tx = store.write().await.unwrap();
    tx.mark_outage(OutageId(1), true).await.unwrap();

    let days = tx.days(&ids, 3, midnight() + DAY + HOUR * 12).await.unwrap();
    let percents = |id| days[id].iter().map(|day| day.uptime.percent()).collect::<Vec<_>>();
    assert_eq!(percents(&ids[0]), [None, Some(75.0), Some(75.0)]);
    assert_eq!(percents(&ids[1]), [None, Some(100.0), Some(91.666)]);
}

#[tokio::test]
async fn time_when_no_engine_ran_is_no_data_even_within_an_outage() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 1).await;
    put(&store, &[down(ids[0], 1, (0, None), "")]).await;
    let at = |seconds| midnight() + Duration::from_secs(seconds);
    let mut tx = store.write().await.unwrap();
    for seconds in [0, 4, 8, 108, 112] {
        tx.note_progress(at(seconds), 1).await.unwrap();
    }
    for (now, down, no_data) in [(115, 15, 100), (200, 12, 188)] {
        let uptime =
            tx.timelines(&ids, at(0), at(now)).await.unwrap()[&ids[0]].over(at(0)..at(now));
        assert_eq!((uptime.down.as_secs(), uptime.no_data.as_secs()), (down, no_data));
    }
}

#[tokio::test]
async fn what_ended_while_the_clock_was_ahead_does_not_cover_the_time_after_it_is_set_right() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let ids = watched(&store, 1).await;
    put(&store, &[down(ids[0], 1, (0, Some(24)), "")]).await;
    let at = |seconds| midnight() + Duration::from_secs(seconds);
    let mut tx = store.write().await.unwrap();
    for seconds in [0, 86_400, 8, 12] {
        tx.note_progress(at(seconds), 1).await.unwrap();
    }
    let uptime = tx.timelines(&ids, at(0), at(15)).await.unwrap()[&ids[0]].over(at(0)..at(15));
    assert_eq!([uptime.down, uptime.up, uptime.no_data].map(|it| it.as_secs()), [8, 7, 0]);
}

#[tokio::test]
async fn reports_wait_in_order_until_they_are_forgotten() {
    let database = TestDatabase::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let reports = [3, 1, 2].map(|id| (MonitorId(id), Report::Started(midnight())));
    tx.report(&reports).await.unwrap();
    let first = tx.reports(2).await.unwrap();
    assert_eq!(first.iter().map(|it| it.monitor_id.0).collect::<Vec<_>>(), [3, 1]);

    tx.forget_reports(&[first[0].id, first[1].id]).await.unwrap();
    let last = tx.reports(2).await.unwrap().remove(0).id;
    assert_eq!(tx.waiting_reports().await.unwrap(), Some((last, last)));
}
