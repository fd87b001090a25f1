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
    std::fs::remove_file(database.options.data_dir.join("node")).unwrap();
    let other = database.open().await;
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
