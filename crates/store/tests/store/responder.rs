use belfry_domain::Time;
use belfry_domain::id::{IncidentId, MonitorId, PageId};
use belfry_domain::signal::{Condition, Signal, Source};
use belfry_store::Slice;
use belfry_store::responder::{NewRun, RunOutcome};
use belfry_testkit::TestDatabase;
use serde_json::json;

#[tokio::test]
async fn a_signal_is_kept_only_if_it_is_news_and_only_for_its_platform() {
    let database = TestDatabase::new().await;
    let store = database.open().await;
    let record = async |platform, events: &[(i64, Condition, i64)]| {
        let signals = events.iter().map(|&(monitor, condition, at)| {
            Signal::new(MonitorId(monitor), condition, Time::from_millis(at), Source::Webhook)
        });
        let mut tx = store.event().await.unwrap();
        let news = tx.record_signals(platform, signals.collect(), Time::from_millis(9)).await;
        tx.commit().await.unwrap();
        news.unwrap()
    };
    let (down, well) = (Condition::Down, Condition::Well);

    assert_eq!(record("a", &[(1, down, 1), (1, well, 3), (2, down, 3)]).await, [true; 3]);
    assert_eq!(
        record("a", &[(1, down, 2), (2, down, 3), (2, well, 4)]).await,
        [false, false, true]
    );
    assert_eq!(record("b", &[(1, down, 2)]).await, [true]);

    let mut db = store.read().await.unwrap();
    assert_eq!(db.signals("a", &[MonitorId(1)]).await.unwrap()[&MonitorId(1)].condition(), well);
    assert_eq!(db.all_signals("a").await.unwrap().len(), 2);
    let since_the_first = db.arrivals("a", 1).await.unwrap();
    assert_eq!(since_the_first.iter().map(|it| it.monitor_id.0).collect::<Vec<_>>(), [2]);
}

#[tokio::test]
async fn a_ledger_is_not_saved_over_one_that_was_not_read() {
    let database = TestDatabase::new().await;
    let (store, page) = (database.open().await, PageId(1));
    let mut tx = store.write().await.unwrap();

    assert_eq!(tx.ledger("a", page).await.unwrap(), (String::new(), 0));
    for (text, version, is_saved) in [("one", 0, true), ("stale", 0, false), ("two", 1, true)] {
        assert_eq!(tx.save_ledger("a", page, &text, version).await.unwrap(), is_saved);
    }
    assert_eq!(tx.ledger("a", page).await.unwrap(), ("two".to_owned(), 2));
    assert_eq!(tx.pages_with_ledgers("a").await.unwrap(), [page]);
    tx.delete_ledger("a", page).await.unwrap();
    assert_eq!(tx.pages_with_ledgers("a").await.unwrap(), []);
}

#[tokio::test]
async fn a_platform_keeps_its_latest_thousand_runs() {
    let database = TestDatabase::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let run = |page| NewRun {
        page: PageId(page),
        incident: None,
        at: Time::EPOCH,
        step: "opened",
        title: "API: errors",
        message: "It fails.",
        outcome: RunOutcome::Pending,
        workings: json!({ "evidence": [] }),
    };
    let other = tx.add_run("b", run(1)).await.unwrap();
    let mut ids = Vec::new();
    for page in 0..1002 {
        ids.push(tx.add_run("a", run(page)).await.unwrap());
    }

    let kept = tx.runs("a", None, Slice::ALL).await.unwrap();
    assert_eq!((kept.len(), kept[0].id, kept[999].id), (1000, ids[1001], ids[2]));
    assert_eq!(tx.runs("a", Some(PageId(7)), Slice::ALL).await.unwrap().len(), 1);
    tx.mark_run(other, RunOutcome::Failed, Some("refused")).await.unwrap();
    tx.mark_run_published(other, IncidentId(4)).await.unwrap();
    let (run, workings) = tx.run("b", other).await.unwrap().unwrap();
    assert_eq!((run.outcome, run.incident_id), (RunOutcome::Published, Some(IncidentId(4))));
    assert_eq!((run.error, workings), (None, json!({ "evidence": [] })));
}
