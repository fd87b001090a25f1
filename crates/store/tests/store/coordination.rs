use std::time::Duration;

use belfry_domain::time::MINUTE;
use belfry_domain::{Secret, Time};
use belfry_store::{Error, Options, Sequence, Store};
use belfry_testkit::{TestDatabase, eventually};

#[tokio::test]
async fn an_edit_is_seen_here_at_once_and_by_another_process_soon() {
    let database = TestDatabase::new().await;
    let (here, there) = (database.open().await, database.open().await);
    let seen_there = there.changes();
    tokio::spawn(async move { there.follow().await });

    drop(here.edit().await.unwrap());
    here.edit().await.unwrap().commit().await.unwrap();

    let expected = Sequence { edits: 1, events: 0 };
    assert_eq!(*here.changes().borrow(), expected);
    eventually("the edit", async || (*seen_there.borrow() == expected).then_some(())).await;
}

#[tokio::test]
async fn a_lease_passes_on_when_it_runs_out_and_fences_its_old_holder() {
    let database = TestDatabase::new().await;
    let (first, restarted) = (database.open().await, database.open().await);
    let other = another(&database).await;
    let at = |minutes| Time::EPOCH + MINUTE * minutes;

    first.claim("work", at(0), at(2)).await.unwrap().expect("it is free");
    let lease = restarted.claim("work", at(0), at(2)).await.unwrap().expect("it is its own");
    assert_eq!(other.claim("work", at(1), at(3)).await.unwrap(), None);
    other.claim("work", at(2), at(4)).await.unwrap().expect("it has run out");

    let late = restarted.write().await.unwrap().renew(&lease, at(5)).await;
    assert!(matches!(late, Err(Error::LeaseLost(_))));
}

#[tokio::test]
async fn only_one_process_occupies_a_data_directory() {
    let database = TestDatabase::new().await;
    let _held = database.open().await.occupy().unwrap();
    assert!(matches!(database.open().await.occupy(), Err(Error::InUse(_))));
}

#[tokio::test]
async fn secrets_open_only_with_the_key_that_sealed_them() {
    let database = TestDatabase::new().await;
    let sealed = database.open().await.seal(&Secret::new("hunter2"));
    assert_eq!(database.open().await.unseal::<String>(&sealed).unwrap(), "hunter2");

    let secret_key = Some(Secret::new("ab".repeat(32)));
    let opened = Store::open(&Options { secret_key, ..database.options.clone() }).await;
    assert!(matches!(opened, Err(Error::WrongKey)));
}

/// Another node on the same database.
async fn another(database: &TestDatabase) -> Store {
    std::fs::remove_file(database.options.data_dir.join("node")).unwrap();
    database.open().await
}

#[tokio::test]
async fn a_silent_node_loses_all_its_leases_at_once() {
    let database = TestDatabase::new().await;
    let (silent, other) = (database.open().await, another(&database).await);
    let at = |seconds| Time::EPOCH + Duration::from_secs(seconds);
    silent.be_present(at(0)).await.unwrap();
    let lease = silent.claim("work", at(0), at(60)).await.unwrap().unwrap();

    other.evict_the_absent(at(4)).await.unwrap();
    assert_eq!(other.claim("work", at(4), at(60)).await.unwrap(), None);
    other.evict_the_absent(at(5)).await.unwrap();
    other.claim("work", at(5), at(60)).await.unwrap().expect("its holder was evicted");

    let mut late = silent.write().await.unwrap();
    assert!(matches!(late.renew(&lease, at(60)).await, Err(Error::LeaseLost(_))));
    assert!(matches!(late.require_lease("work", at(6)).await, Err(Error::LeaseLost(_))));
}

#[tokio::test]
async fn a_node_stopped_inside_a_write_holds_nobody_up_once_it_is_evicted() {
    let database = TestDatabase::new().await;
    let (stopped, other) = (database.open().await, another(&database).await);
    stopped.be_present(Time::EPOCH).await.unwrap();
    // SQLite has one node, so nobody is there to be held up.
    let unfinished = if stopped.is_shared() { Some(stopped.edit().await.unwrap()) } else { None };

    other.evict_the_absent(Time::EPOCH + MINUTE).await.unwrap();
    other.event().await.unwrap().commit().await.unwrap();

    if let Some(unfinished) = unfinished {
        unfinished.commit().await.unwrap_err();
    }
    assert_eq!(*other.changes().borrow(), Sequence { edits: 0, events: 1 });
}
