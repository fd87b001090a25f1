//! Data of each format, kept in `tests/fixtures` as a backup beside what it must read as.
//!
//! `UPDATE_FIXTURE=1 cargo test --test binary fixture` writes this format's anew. Once a format is
//! released, its backup is never written again.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belfry_domain::Time;
use belfry_domain::access::Door;
use belfry_domain::id::MonitorId;
use belfry_domain::time::HOUR;
use belfry_net::{Clock, Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::{Actor, Entry, Ops};
use belfry_store::Store;
use belfry_store::backup::{self, Manner};
use belfry_testkit::TestDatabase;
use belfry_tour::{Caller, Tour, operation, send};
use serde_json::{Map, Value, json};

use crate::process::Installation;

const OVERWRITE: Manner = Manner { with_key: true, overwrite: true };
const ABOUT_THE_PROCESS: [&str; 3] = ["node", "nodes", "version"];

fn fixture(format: usize) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}.backup"))
}

#[tokio::test]
async fn the_fixture_of_every_format_reads_as_it_did() {
    let empty = TestDatabase::new().await;
    empty.open().await;
    let scratch = empty.options.data_dir.join("backup");
    let latest = backup::take(&empty.options, &scratch, OVERWRITE).await.unwrap().format;
    if std::env::var_os("UPDATE_FIXTURE").is_some() {
        write(&fixture(latest)).await;
    }
    for file in (1..=latest).map(fixture) {
        let expected = fs::read_to_string(file.with_extension("json")).expect("it has a fixture");
        let expected: Value = serde_json::from_str(&expected).unwrap();
        let calls = serde_json::from_value(expected["calls"].clone()).unwrap();
        assert_holds(&read(&file, calls).await, &expected, &file.display().to_string());
    }
}

/// A later version may say more than `expected` does, and nothing else.
fn assert_holds(actual: &Value, expected: &Value, place: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, expected) in fields {
                assert_holds(&actual[name], expected, &format!("{place}/{name}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_holds(actual, expected, &format!("{place}/{index}"));
            }
        }
        // Through text, since that is how the expected number came.
        _ => assert_eq!(&actual.to_string().parse::<Value>().unwrap(), expected, "{place}"),
    }
}

/// Restores the file, and makes these calls at the moment when it was taken.
async fn read(file: &Path, calls: Vec<(String, Map<String, Value>)>) -> Value {
    let database = TestDatabase::new().await;
    let restored = backup::restore(&database.options, file, false).await;
    let now = restored.expect("a new schema needs a migration, or UPDATE_FIXTURE=1").taken_at;
    let (store, network) = (database.open().await, Network::new(Policy::default()));
    let ops = Ops { store, clock: Clock::new(move || now), network, runtime: Arc::new(Stopped) };
    let mut replies = Map::new();
    for (name, input) in &calls {
        let reply = operation(name).call(&ops, &Actor::local(), input.clone()).await;
        let mut reply = reply.expect(name).value();
        if let Some(fields) = reply.as_object_mut() {
            fields.retain(|name, _| !ABOUT_THE_PROCESS.contains(&name.as_str()));
        }
        replies.insert(format!("{name} {}", json!(input)), reply);
    }
    json!({ "calls": calls, "replies": replies, "monitors": innards(&ops.store).await })
}

/// What the engine starts from, and no operation shows whole.
async fn innards(store: &Store) -> Vec<Value> {
    let (mut db, mut all) = (store.snapshot().await.unwrap(), Vec::new());
    for (id, _) in db.monitor_revisions().await.unwrap() {
        let sealed = db.monitors(&[id]).await.unwrap().remove(0).sealed;
        let private: belfry_ops::monitors::Private = store.unseal(&sealed).unwrap();
        let watch = db.watches(&[id]).await.unwrap().pop().map(|watched| watched.watch.0);
        let state = db.kept(&[id]).await.unwrap().remove(&id);
        let private = belfry_domain::secret::reveal(&private);
        all.push(json!({ "private": private, "state": state, "watch": watch }));
    }
    all
}

/// A real server makes one of everything, with history both packed and not.
async fn write(file: &Path) {
    let it = Installation::on_sqlite().await;
    let (token, store) = (it.token("write").await, it.database.open().await);
    let server = it.start(&["serve"], &[]).await;
    let api = Caller::new(&server.url, token);
    let call = async |entry: &'static Entry, input: &Value| {
        send(api.request(entry, Door::Rest, input)).await
    };
    Tour::begin(&store, call).await;
    let job = json!({ "name": "Nächtlich 🔔", "monitor_type": "push", "depends_on": [1], "tags": ["prod"] });
    let job = api.get("create_monitor", job).await;
    let push = format!("{}/api/push/{}?ping=12", server.url, job["push_token"].as_str().unwrap());
    send(api.client.get(push)).await.unwrap();
    let draft = api.get("list_drafts", json!({ "status_page_id": 2 })).await["data"][0].take();
    let update =
        json!({ "status_page_id": 1, "incident_id": 1, "status": "identified", "body": "Found." });
    let weekly = json!({ "title": "Weekly", "strategy": "manual", "status_page_ids": [2], "monitor_ids": [2] });
    let afar = json!({ "name": "Afar", "monitor_type": "tcp", "target": "127.0.0.1:9", "locations": ["server", "fra"] });
    for (name, input) in [
        ("approve_draft", json!({ "draft_id": draft["id"] })),
        ("add_incident_update", update),
        ("schedule_maintenance", weekly),
        ("create_monitor", afar),
        ("acknowledge", json!({ "id": 1 })),
        ("mute", json!({ "minutes": 5 })),
    ] {
        let done =
            async || call(operation(name), &input).await.map_err(|it| eprintln!("{it}")).ok();
        belfry_testkit::eventually(name, done).await;
    }
    // That one describes the program, and not the data.
    let reads = belfry_tour::reads(&api).await.filter(|it| it.0.about.name != "list_providers");
    let mut calls: Vec<_> = reads.map(|(entry, input)| json!([entry.about.name, input])).collect();
    calls.push(json!(["export_config", { "secrets": true }]));
    calls.push(json!(["list_incidents", { "status_page_id": 2 }]));
    server.stop().await;
    add_history(&store).await;

    backup::take(&it.database.options, file, OVERWRITE).await.unwrap();
    let expected = read(file, serde_json::from_value(calls.into()).unwrap()).await;
    fs::write(file.with_extension("json"), format!("{expected:#}\n")).unwrap();
}

/// Packs what there is, with a probe's checks from an earlier hour, and leaves one more unpacked.
async fn add_history(store: &Store) {
    let (shop, now) = (MonitorId(1), Clock::system().now());
    let checks = store.snapshot().await.unwrap().checks(shop, Time::EPOCH..now, 1).await;
    let mut entry = checks.unwrap().remove(0);
    entry.result.location = "fra".into();
    for (at, is_packed) in [(now - HOUR * 2, true), (now, false)] {
        entry.at = at;
        let mut tx = store.write().await.unwrap();
        tx.append_checks(&[(shop, entry.clone())], now).await.unwrap();
        tx.commit().await.unwrap();
        while is_packed && store.pack_checks(now + HOUR).await.unwrap() {}
    }
}
