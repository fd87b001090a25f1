//! With `TEST_DATABASE_URL` set, `here` is on PostgreSQL, and so data crosses between the engines.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use belfry_domain::Secret;
use belfry_domain::time::MINUTE;
use belfry_testkit::TestDatabase;

use super::restore::load;
use super::*;
use crate::migrations::migrate;

const NEW: Manner = Manner { with_key: true, overwrite: false };
const NOTES: Migration = &["CREATE TABLE notes (
    id {id}, parent_id BIGINT REFERENCES notes, words TEXT, weight DOUBLE PRECISION, picture {bytes}
);"];

struct Place {
    options: Options,
    _database: TestDatabase,
}

impl Place {
    async fn here() -> Self {
        let database = TestDatabase::new().await;
        let (data_dir, database_url) =
            (database.options.data_dir.clone(), database.options.database_url.clone());
        Self { options: Options { data_dir, database_url, secret_key: None }, _database: database }
    }

    async fn on_sqlite() -> Self {
        let mut place = Self::here().await;
        place.options.database_url = None;
        place
    }

    /// With one tag, of this name.
    async fn with_tag(name: &str) -> Self {
        let place = Self::here().await;
        let store = Store::open(&place.options).await.unwrap();
        run(&store, &format!("INSERT INTO tags (name, name_key, color) VALUES ('{name}', '', '')"))
            .await;
        place
    }

    fn file(&self, name: &str) -> PathBuf {
        self.options.data_dir.join(name)
    }

    async fn backup(&self, manner: Manner) -> PathBuf {
        take(&self.options, &self.file("backup"), manner).await.unwrap();
        self.file("backup")
    }

    async fn open(&self, migrations: &[Migration]) -> Result<Store> {
        let store = Store::attach(&self.options).await?;
        migrate(&store, migrations).await.map(|()| store)
    }

    async fn tags(&self) -> Vec<String> {
        let mut db = self.open(MIGRATIONS).await.unwrap().read().await.unwrap();
        db.all("SELECT name FROM tags", params![]).await.unwrap()
    }
}

async fn run(store: &Store, script: &str) {
    let mut tx = store.write().await.unwrap();
    tx.sql.define(script).await.unwrap();
    tx.commit().await.unwrap();
}

fn and(next: Migration) -> Vec<Migration> {
    [MIGRATIONS, &[next]].concat()
}

type Note = (i64, Option<i64>, Option<String>, Option<f64>, Option<Vec<u8>>);

async fn notes(store: &Store) -> Vec<Note> {
    store.read().await.unwrap().all("SELECT * FROM notes ORDER BY id", params![]).await.unwrap()
}

#[tokio::test]
async fn a_key_that_a_restore_replaces_is_kept() {
    let (origin, place) = (Place::here().await, Place::on_sqlite().await);
    let (store, old_key) = (origin.open(MIGRATIONS).await.unwrap(), "ab".repeat(32));
    write(&store, MIGRATIONS, &place.file("backup"), NEW).await.unwrap();
    fs::write(place.file("secret.key"), &old_key).unwrap();

    load(&place.options, MIGRATIONS, &place.file("backup"), false).await.unwrap();

    let files = fs::read_dir(&place.options.data_dir).unwrap().map(|file| file.unwrap().path());
    let kept = files.filter(|path| path.to_string_lossy().contains("secret.key.old-"));
    assert_eq!(Vec::from_iter(kept.map(|path| fs::read_to_string(path).unwrap())), [old_key]);
}

#[tokio::test]
async fn every_value_secret_and_id_goes_to_sqlite_and_back() {
    let (migrations, origin) = (and(NOTES), Place::here().await);
    let mut store = origin.open(&migrations).await.unwrap();
    let (mut tx, mut random) = (store.write().await.unwrap(), fastrand::Rng::with_seed(1));
    let mut note = |number: u32| {
        let words = random.choice([None, Some(""), Some("it's \"1\"\r\n🔔 {id}")]).unwrap();
        let picture = random.bool().then(|| vec![random.u8(..); random.usize(..6000)]);
        row![words, random.bool().then_some(f64::from(number) / 2.0), picture]
    };
    let rows = (0..1025).map(&mut note).collect();
    tx.insert_all::<(), _>("INSERT INTO notes (words, weight, picture)", rows, "").await.unwrap();
    tx.set_setting("secret", &Secret::new("hunter2")).await.unwrap();
    tx.commit().await.unwrap();
    run(
        &store,
        "UPDATE notes SET parent_id = 1000 WHERE id < 9; DELETE FROM notes WHERE id > 1024",
    )
    .await;
    let expected = notes(&store).await;

    let places = [Place::on_sqlite().await, Place::here().await];
    for place in &places {
        write(&store, &migrations, &place.file("backup"), NEW).await.unwrap();
        load(&place.options, &migrations, &place.file("backup"), false).await.unwrap();
        store = place.open(&migrations).await.unwrap();
        assert!(notes(&store).await == expected);
        let secret = store.read().await.unwrap().setting::<String>("secret").await.unwrap();
        assert_eq!(secret.as_deref(), Some("hunter2"));
    }
    let mut tx = store.write().await.unwrap();
    let add = "INSERT INTO notes (parent_id) VALUES ($1) RETURNING id";
    assert_eq!(tx.one::<i64>(add, params![1_i64]).await.unwrap(), 1026, "1025 was used once");
    assert!(tx.one::<i64>(add, params![5000_i64]).await.is_err(), "references hold again");
}

#[tokio::test]
async fn a_backup_is_one_moment_of_data_that_is_being_written() {
    let (origin, copy) = (Place::with_tag("first").await, Place::here().await);
    let store = origin.open(MIGRATIONS).await.unwrap();
    // The two tables are far apart in the file, and each edit adds one to both.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let options = origin.options.clone();
    let writer = std::thread::spawn(move || {
        runtime.block_on(async {
            let store = Store::open(&options).await.unwrap();
            for _ in 0..100 {
                let mut tx = store.edit().await.unwrap();
                let sql = "INSERT INTO reports (monitor_id, report) VALUES (1, '')";
                tx.execute(sql, params![]).await.unwrap();
                tx.commit().await.unwrap();
            }
        });
    });
    let mut is_last = false;
    while !std::mem::replace(&mut is_last, writer.is_finished()) {
        let overwrite = Manner { overwrite: true, ..NEW };
        write(&store, MIGRATIONS, &origin.file("backup"), overwrite).await.unwrap();
        restore(&copy.options, &origin.file("backup"), true).await.unwrap();
        let sql = "SELECT edits, (SELECT COUNT(*) FROM reports) FROM change_sequence";
        let mut db = copy.open(MIGRATIONS).await.unwrap().read().await.unwrap();
        let (edits, reports): (i64, i64) = db.one(sql, params![]).await.unwrap();
        assert_eq!(edits, reports);
    }
    writer.join().unwrap();
}

#[tokio::test]
async fn a_backup_is_private_and_replaces_only_a_backup_and_only_when_asked() {
    let place = Place::with_tag("kept").await;
    let (file, overwrite) = (place.backup(NEW).await, Manner { overwrite: true, ..NEW });
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(matches!(take(&place.options, &file, NEW).await, Err(Error::BackupExists(_))));
    take(&place.options, &file, overwrite).await.unwrap();
    let over_the_key = take(&place.options, &place.file("secret.key"), overwrite).await;
    assert!(matches!(over_the_key, Err(Error::InTheWay(_))));

    let empty = Place::here().await;
    assert!(matches!(take(&empty.options, &empty.file("backup"), NEW).await, Err(Error::NoData)));
}

#[tokio::test]
async fn a_backup_that_is_cut_or_changed_anywhere_is_refused() {
    let (origin, target) = (Place::with_tag("new").await, Place::with_tag("old").await);
    let file = origin.backup(NEW).await;
    let (whole, intact) = (fs::read(&file).unwrap(), verify(&file).unwrap());
    let verdict = |bytes: &[u8]| fs::write(&file, bytes).map(|()| verify(&file).ok()).unwrap();
    for place in (0..whole.len()).step_by(7).chain([whole.len() - 1]) {
        assert_eq!(verdict(&whole[..place]), None, "cut at {place}");
        let mut changed = whole.clone();
        changed[place] ^= 0x55;
        // A few bits, such as those of the window's size, say nothing about the data.
        assert!(verdict(&changed).is_none_or(|it| it == intact), "changed at {place}");
    }
    assert_eq!(verdict(&[&whole[..], b"more"].concat()), None);

    fs::write(&file, &whole[..whole.len() - 1]).unwrap();
    assert!(matches!(
        restore(&target.options, &file, true).await,
        Err(Error::DamagedBackup { .. })
    ));
    // As when the file changes after it was verified.
    assert!(load(&target.options, MIGRATIONS, &file, true).await.is_err());
    assert_eq!(target.tags().await, ["old"]);
}

#[tokio::test]
async fn data_is_replaced_only_when_asked_and_never_under_a_server() {
    let (origin, target) = (Place::with_tag("new").await, Place::with_tag("old").await);
    let (file, server) = (origin.backup(NEW).await, target.open(MIGRATIONS).await.unwrap());
    run(&server, "CREATE TABLE strangers (name TEXT); INSERT INTO strangers VALUES ('kept')").await;
    assert!(matches!(restore(&target.options, &file, false).await, Err(Error::HasData)));

    let occupied = server.occupy().unwrap();
    assert!(matches!(restore(&target.options, &file, true).await, Err(Error::InUse(_))));
    drop(occupied);
    let until = (now() + MINUTE).millis();
    let lease = "INSERT INTO leases (name, node, fence, expires_at) VALUES ('work', 'another', 1";
    run(&server, &format!("{lease}, {until})")).await;
    assert!(matches!(restore(&target.options, &file, true).await, Err(Error::Served)));
    assert_eq!(target.tags().await, ["old"]);

    run(&server, "UPDATE leases SET expires_at = 0").await;
    restore(&target.options, &file, true).await.unwrap();
    assert_eq!(target.tags().await, ["new"]);
    let mut db = server.read().await.unwrap();
    assert_eq!(db.one::<String>("SELECT name FROM strangers", params![]).await.unwrap(), "kept");
}

#[tokio::test]
async fn a_backup_is_restored_only_with_the_key_that_opens_it() {
    let (origin, mut target) = (Place::with_tag("new").await, Place::here().await);
    let file = origin.backup(Manner { with_key: false, ..NEW }).await;
    let wrong = Secret::new("ab".repeat(32));
    for key in [None, Some(wrong)] {
        target.options.secret_key = key;
        assert!(matches!(restore(&target.options, &file, false).await, Err(Error::BackupKey)));
    }
    target.options.secret_key = DataDir::key_in(&origin.options.data_dir);
    restore(&target.options, &file, false).await.unwrap();
    assert_eq!(target.tags().await, ["new"]);
    assert!(!target.file("secret.key").exists());
}

#[tokio::test]
async fn a_snapshot_precedes_a_migration_and_takes_an_older_version_back() {
    let place = Place::with_tag("before").await;
    let snapshot = place.file(&format!("format-{}.backup", MIGRATIONS.len()));
    assert!(!snapshot.exists());
    let newer = and(&["CREATE TABLE notes (id {id}); UPDATE tags SET name = 'after';"]);
    place.open(&newer).await.unwrap();
    let refusal = Store::open(&place.options).await.err().unwrap();
    assert!(matches!(refusal, Error::NewerFormat { .. }), "{refusal}");
    assert!(!verify(&snapshot).unwrap().has_key);

    restore(&place.options, &snapshot, true).await.unwrap();
    assert_eq!(place.tags().await, ["before"]);
    // Nothing of the newer format is left to stand in its way.
    let store = place.open(&newer).await.unwrap();
    write(&store, &newer, &place.file("newer"), NEW).await.unwrap();
    assert!(matches!(verify(&place.file("newer")), Err(Error::NewerFormat { .. })));
}

#[tokio::test]
async fn an_older_backup_is_migrated_as_it_is_restored() {
    let (origin, target) = (Place::with_tag("before").await, Place::here().await);
    let newer = and(&["ALTER TABLE tags ADD shade TEXT; UPDATE tags SET shade = name;"]);
    load(&target.options, &newer, &origin.backup(NEW).await, false).await.unwrap();
    let mut db = Store::attach(&target.options).await.unwrap().read().await.unwrap();
    assert_eq!(db.one::<String>("SELECT shade FROM tags", params![]).await.unwrap(), "before");
}

#[tokio::test]
async fn nothing_is_migrated_in_part_or_without_its_snapshot_or_under_a_server() {
    let place = Place::with_tag("before").await;
    assert!(place.open(&and(&["UPDATE tags SET name = 'after'; NONSENSE;"])).await.is_err());

    let newer = and(&["UPDATE tags SET name = 'after';"]);
    let occupied = place.open(MIGRATIONS).await.unwrap().occupy().unwrap();
    assert!(matches!(place.open(&newer).await, Err(Error::InUse(_))));
    drop(occupied);

    fs::write(place.file(&format!("format-{}.backup", MIGRATIONS.len())), "in the way").unwrap();
    assert!(matches!(place.open(&newer).await, Err(Error::NoSnapshot(_))));
    assert_eq!(place.tags().await, ["before"]);
}
