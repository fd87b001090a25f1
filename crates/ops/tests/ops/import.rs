//! Importing into an installation, new or in use.

use belfry_domain::Time;
use belfry_domain::time::{DAY, HOUR, MINUTE};
use belfry_import::{Fate, Import};
use belfry_ops::Actor;
use belfry_ops::import::{Options, Report};
use belfry_testkit::kuma::Kuma;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::Fixture;

const SETUP: &str = "
    INSERT INTO monitor (name, url) VALUES ('Shop', 'https://shop.example.com'), ('Inner', 'http://10.0.0.5');
    INSERT INTO tag VALUES (1, 'live', '#DC2626'), (2, 'odd', 'teal');
    INSERT INTO monitor_tag VALUES (1, 1, 1, NULL);
    INSERT INTO status_page (slug, title, description) VALUES ('acme', 'Acme', 'It is at 10.0.0.5');
    INSERT INTO `group` (status_page_id, name) VALUES (1, 'All');
    INSERT INTO monitor_group VALUES (1, 1, 1, 1), (2, 1, 1, 2), (3, 2, 1, 3);
    INSERT INTO incident (status_page_id, title, content, created_date, last_updated_date, pin, active) VALUES
        (1, 'Slow', 'It was.', '2020-01-01 10:00:00', '2020-01-01 11:00:00', 0, 0),
        (1, 'Leak', 'See 10.0.0.5', '2020-01-02 10:00:00', NULL, 1, 1);
    INSERT INTO maintenance (title, strategy, cron, duration) VALUES
        ('Fine', 'cron', '0 3 * * *', 600), ('Broken', 'cron', 'often', 600);";

struct Move {
    belfry: Fixture,
    kuma: Kuma,
    folder: TempDir,
}

impl Move {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let kuma = Kuma::create(&folder.path().join("kuma.db"));
        kuma.run(SETUP);
        Self { belfry: Fixture::new().await, kuma, folder }
    }

    async fn import(&self, options: Options) -> Report {
        let import = Import::read(&self.folder.path().join("kuma.db"), &|_| None).unwrap();
        self.belfry.ops.import(&Actor::local(), import, options, |_| {}).await.unwrap()
    }

    fn days_ago(&self, days: u32) -> Time {
        self.belfry.ops.clock.now().floor(DAY) - DAY * days
    }

    /// On PostgreSQL, a transaction that is undone uses ids up.
    async fn id_of(&self, name: &str) -> Value {
        self.belfry.call("list_monitors", json!({ "q": name })).await["data"][0]["id"].take()
    }

    async fn everything(&self) -> [Value; 4] {
        let id = self.id_of("Shop").await;
        [
            self.belfry.call("export_config", json!({})).await,
            self.belfry.call("list_incidents", json!({})).await,
            self.belfry.call("list_events", json!({ "id": id })).await,
            self.belfry.call("monitor_history", json!({ "id": id, "days": 20 })).await,
        ]
    }
}

fn names(report: &Report, fate: Fate) -> Vec<&str> {
    let findings = report.findings.iter().filter(|it| it.fate == fate);
    findings.flat_map(|it| &it.names).map(String::as_str).collect()
}

#[tokio::test]
async fn what_belfry_refuses_costs_only_itself_and_a_second_import_changes_nothing() {
    let it = Move::new().await;
    it.kuma.beat(it.days_ago(2), 1440, "minute >= 10");
    let preview = it.import(Options { dry_run: true, ..Options::default() }).await;
    assert_eq!(it.belfry.call("list_monitors", json!({})).await["data"], json!([]));

    let report = it.import(Options::default()).await;
    assert_eq!((report.to_string(), report.checks), (preview.to_string(), preview.checks));
    assert_eq!(names(&report, Fate::LeftOut), ["Broken", "Leak"]);
    assert_eq!(names(&report, Fate::Changed), ["odd", "acme", "acme"]);
    let first = it.everything().await;
    assert_eq!(first[0]["tags"][0], json!({ "name": "live", "color": "#dc2626" }));
    assert_eq!(first[0]["status_pages"][0]["sections"][0]["monitors"], json!(["Shop", "Inner"]));
    assert_eq!(first[1]["incidents"][0]["resolved_at"], "2020-01-01T11:00:00.000Z");

    let again = it.import(Options { muted_days: Some(1), ..Options::default() }).await;
    assert!(!again.changes_anything() && again.muted_until.is_none(), "{again:?}");
    assert_eq!(it.everything().await, first);
}

#[tokio::test]
async fn history_gives_uptime_whatever_belfry_was_doing_and_a_newer_file_extends_it() {
    let it = Move::new().await;
    let mut tx = it.belfry.ops.store.write().await.unwrap();
    tx.note_progress(it.days_ago(100), 0).await.unwrap();
    tx.commit().await.unwrap();

    // Long enough for two stretches, with an outage across every midnight.
    it.kuma.beat(it.days_ago(10), 9 * 1440, "(minute + 6) % 1440 >= 12");
    assert_eq!(it.import(Options::default()).await.checks, 2 * 9 * 1440);
    it.kuma.beat(it.days_ago(1), 60, "minute >= 6");
    assert_eq!(it.import(Options::default()).await.checks, 2 * 60);

    let [.., events, history] = it.everything().await;
    let lengths =
        events["data"].as_array().unwrap().iter().map(|it| it["duration_seconds"].clone());
    assert_eq!(
        lengths.collect::<Value>(),
        json!([720, 720, 720, 720, 720, 720, 720, 720, 720, 360])
    );
    let days = &history["uptime"]["daily"];
    assert_eq!([&days[12]["down_seconds"], &days[12]["up"], &days[12]["avg_ms"]], [720, 1428, 50]);
    assert_eq!(days[18]["no_data_seconds"], (23 * HOUR + MINUTE).as_secs() - 1);
    assert_eq!([&days[8]["uptime_pct"], &days[19]["uptime_pct"]], [&Value::Null; 2]);
    assert_eq!(history["recent_checks"][0]["message"], "200 - OK");
}

#[tokio::test]
async fn totals_of_kuma_2_give_counts_and_response_times() {
    let it = Move::new().await;
    it.kuma.beat(it.days_ago(40), 1440, "minute % 100 <> 0");
    it.kuma.beat(it.days_ago(5), 1440, "iif(minute % 100 = 50, 2, 1)");
    it.kuma.beat(it.days_ago(1), 1440, "1");
    it.kuma.upgrade(it.days_ago(0));
    it.import(Options::default()).await;
    let id = it.id_of("Shop").await;
    let days = it.belfry.call("get_uptime", json!({ "id": id, "days": 41 })).await["daily"].take();
    for (day, failed) in [(0, 15), (35, 14), (39, 0)] {
        let day = &days[day];
        assert_eq!(
            [&day["up"], &day["down"], &day["down_seconds"]],
            [1440 - failed, failed, failed * 60]
        );
        assert_eq!(day["avg_ms"], 50);
    }
    assert_eq!(days[20]["uptime_pct"], Value::Null);
}

#[tokio::test]
async fn a_monitor_that_belfry_has_is_neither_changed_nor_muted_nor_given_anothers_past() {
    let it = Move::new().await;
    it.kuma.beat(it.days_ago(2), 10, "1");
    it.belfry
        .call("create_monitor", json!({ "name": "Shop", "target": "https://mine.example.com" }))
        .await;
    let report = it.import(Options { muted_days: Some(7), ..Options::default() }).await;
    assert_eq!((names(&report, Fate::Kept), report.checks), (vec!["Shop"], 10));
    let mutes = it.belfry.call("list_mutes", json!({})).await["data"].take();
    assert_eq!((&mutes[0]["monitor_id"], &mutes[1]), (&it.id_of("Inner").await, &Value::Null));
    let target = async || it.belfry.call("get_monitor", json!({ "id": 1 })).await["target"].take();
    assert_eq!(target().await, "https://mine.example.com");

    it.import(Options { overwrite: true, ..Options::default() }).await;
    assert_eq!(target().await, "https://shop.example.com");
}

#[tokio::test]
async fn nothing_imported_refers_to_another_monitor_of_the_same_name() {
    let it = Move::new().await;
    it.kuma.run(
        "INSERT INTO monitor (id, name, type) VALUES (3, 'Site', 'group');
         UPDATE monitor SET parent = 3 WHERE name = 'Inner';
         INSERT INTO monitor_maintenance VALUES (1, 1, 1), (2, 2, 1);",
    );
    for name in ["Shop", "Site"] {
        let mine = json!({ "name": name, "target": "https://mine.example.com" });
        it.belfry.call("create_monitor", mine).await;
    }
    let report = it.import(Options::default()).await;
    let about_strangers =
        report.findings.iter().filter(|it| it.reason.contains("comes without `S"));
    let listed: Vec<_> = about_strangers.flat_map(|it| &it.names).collect();
    assert_eq!(listed, ["Inner", "acme", "Fine"], "{report:?}");
    let first = it.everything().await;
    assert_eq!(first[0]["status_pages"][0]["sections"][0]["monitors"], json!(["Inner"]));
    assert_eq!(first[0]["maintenance"][0]["monitors"], json!(["Inner"]));
    assert!(first[0]["monitors"].as_array().unwrap().iter().all(|it| it["parent"].is_null()));

    let again = it.import(Options::default()).await;
    assert!(!again.changes_anything(), "{again:?}");
    assert_eq!(names(&again, Fate::Kept), names(&report, Fate::Kept));
    assert_eq!(it.everything().await, first);
}
