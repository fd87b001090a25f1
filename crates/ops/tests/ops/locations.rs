use belfry_domain::access::Role;
use belfry_domain::id::{LocationId, MonitorId};
use belfry_net::random;
use belfry_ops::Actor;
use serde_json::{Value, json};

use crate::fixture::Fixture;

const FRA: LocationId = LocationId(2);
const TOKEN: &str = "a-token-that-a-document-chose";

/// With the locations `fra` and `nyc`.
pub async fn with_probes() -> Fixture {
    let it = Fixture::new().await;
    it.call("create_location", json!({ "name": "fra", "label": "Frankfurt" })).await;
    it.call("create_location", json!({ "name": "nyc" })).await;
    it
}

pub fn shop(mut fields: Value) -> Value {
    fields["name"] = "Shop".into();
    fields["target"] = "https://example.com".into();
    fields
}

async fn locations_of(it: &Fixture, id: u32) -> Value {
    it.call("get_monitor", json!({ "id": id })).await["locations"].take()
}

async fn holder(it: &Fixture, token: &str) -> Option<String> {
    let mut db = it.ops.store.read().await.unwrap();
    db.location_by_digest(random::digest(token)).await.unwrap().map(|location| location.name)
}

async fn assigned(it: &Fixture, probe: &str) -> Vec<(MonitorId, i64)> {
    it.ops.store.read().await.unwrap().active_monitors_at(probe).await.unwrap()
}

#[tokio::test]
async fn a_token_is_shown_once_and_a_new_one_ends_it() {
    let it = Fixture::new().await;
    let made = it.call("create_location", json!({ "name": " FRA ", "label": "A\n B" })).await;
    let token = made["token"].as_str().unwrap();
    assert_eq!((&made["label"], &made["state"]), (&json!("A B"), &json!("waiting")));
    assert!(made["command"].as_str().unwrap().contains(token));
    assert!(!it.call("list_locations", json!({})).await.to_string().contains(token));
    assert_eq!(holder(&it, token).await.unwrap(), "fra");

    let renewed = it.call("replace_location_token", json!({ "id": FRA })).await;
    assert_eq!(holder(&it, token).await, None);
    assert_eq!(holder(&it, renewed["token"].as_str().unwrap()).await.unwrap(), "fra");
}

#[test]
fn the_servers_address_stays_one_word_of_the_command() {
    let command = belfry_ops::locations::command("http://[::1]/it's;here", "bfp_a");
    assert!(command.ends_with(" --server 'http://[::1]/it%27s;here'"), "{command}");
}

#[tokio::test]
async fn a_location_is_online_until_its_probe_goes_unheard() {
    let it = with_probes().await;
    let state = async |seen_at| {
        let mut tx = it.ops.store.write_routine().await.unwrap();
        assert!(tx.note_location_seen(FRA, "1.2.3", seen_at).await.unwrap());
        tx.commit().await.unwrap();
        let view = it.call("get_location", json!({ "id": FRA })).await;
        json!([view["state"], view["version"]])
    };
    let now = it.ops.clock.now();
    assert_eq!(state(now).await, json!(["online", "1.2.3"]));
    assert_eq!(state(now - belfry_domain::time::HOUR).await, json!(["silent", "1.2.3"]));
}

#[tokio::test]
async fn each_mistake_says_what_is_wrong() {
    let it = with_probes().await;
    let push = json!({ "name": "Job", "monitor_type": "push", "locations": ["fra"] });
    for (operation, input, expected) in [
        ("create_location", json!({ "name": "eu west" }), "name: must be 1 to 40 letters"),
        ("create_location", json!({ "name": "Server" }), "there is already a location"),
        ("delete_location", json!({ "id": 1 }), "the server is built in"),
        ("replace_location_token", json!({ "id": 1 }), "the server is built in"),
        ("update_location", json!({ "id": 9, "label": "" }), "there is no location 9"),
        ("delete_location", json!({ "id": FRA, "move_to": "fra" }), "move_to: there is no"),
        ("create_monitor", push, "locations: must be left out: a monitor of type push"),
        ("create_monitor", shop(json!({ "locations": [] })), "locations: must name from 1 to 32"),
        (
            "create_monitor",
            shop(json!({ "locations": ["ams"] })),
            "locations: there is no location \"ams\"; choose from server, fra, nyc",
        ),
        (
            "create_monitor",
            shop(json!({ "locations": ["fra", "FRA"], "quorum": 2 })),
            "quorum: must not be more than the number of its locations, 1",
        ),
    ] {
        let refusal = it.refusal(operation, input).await;
        assert!(refusal.starts_with(expected), "{refusal}");
    }
    let editor = Actor { role: Role::Editor, ..Actor::local() };
    assert!(it.call_as(&editor, "create_location", json!({ "name": "ams" })).await.is_err());
}

#[tokio::test]
async fn a_probe_has_its_own_active_monitors_and_sees_each_edit() {
    let it = with_probes().await;
    it.call("create_monitor", shop(json!({ "locations": ["server", "Fra"] }))).await;
    it.call("create_monitor", shop(json!({}))).await;
    assert_eq!(locations_of(&it, 1).await, json!(["fra", "server"]));
    assert_eq!(locations_of(&it, 2).await, json!(["server"]));
    let listed = it.call("list_locations", json!({})).await;
    assert_eq!([0, 1, 2].map(|index| &listed["data"][index]["monitors"]), [2, 1, 0]);

    let mut before = assigned(&it, "fra").await;
    for edit in [json!({ "id": 1, "quorum": 1 }), json!({ "id": 1, "locations": ["fra"] })] {
        it.call("update_monitor", edit).await;
        let after = assigned(&it, "fra").await;
        assert!(after.len() == 1 && after[0].1 > before[0].1, "{before:?} then {after:?}");
        before = after;
    }
    it.call("pause_monitor", json!({ "id": 1 })).await;
    assert_eq!((assigned(&it, "fra").await, locations_of(&it, 1).await), (vec![], json!(["fra"])));
}

#[tokio::test]
async fn deleting_a_location_leaves_no_monitor_unwatched() {
    let it = with_probes().await;
    it.call("create_monitor", shop(json!({ "locations": ["fra", "server"] }))).await;
    it.call("create_monitor", shop(json!({ "locations": ["fra"] }))).await;
    let refusal = it.refusal("delete_location", json!({ "id": FRA })).await;
    assert!(refusal.contains("\"Shop\" would have no location"), "{refusal}");
    assert_eq!(locations_of(&it, 1).await, json!(["fra", "server"]));

    it.call("delete_location", json!({ "id": FRA, "move_to": "nyc" })).await;
    assert_eq!(locations_of(&it, 1).await, json!(["nyc", "server"]));
    assert_eq!(locations_of(&it, 2).await, json!(["nyc"]));
}

#[tokio::test]
async fn a_bulk_edit_skips_the_monitors_that_locations_do_not_suit() {
    let it = with_probes().await;
    it.call("create_monitor", shop(json!({ "locations": ["fra", "server"] }))).await;
    it.call("create_monitor", shop(json!({}))).await;
    it.call("create_monitor", json!({ "name": "Job", "monitor_type": "push" })).await;
    let set = json!({ "locations": { "remove": ["Server"], "add": ["nyc"] }, "quorum": 2 });
    let skipped = json!([
        { "id": 2, "reason": "wrong_number_of_locations" },
        { "id": 3, "reason": "locations_unsupported" },
    ]);
    assert_eq!(
        it.call("bulk_edit", json!({ "filter": {}, "set": set })).await,
        json!({ "updated": 1, "skipped": skipped })
    );
    assert_eq!(locations_of(&it, 1).await, json!(["fra", "nyc"]));
}

#[tokio::test]
async fn a_document_sets_locations_and_its_export_holds_no_token() {
    let (it, other) = (Fixture::new().await, Fixture::new().await);
    let apply = async |to: &Fixture, document: &Value| {
        to.call("apply_config", json!({ "document": document.to_string() })).await
    };
    let document = json!({
        "locations": [{ "name": "server", "label": "London" }, { "name": "fra", "token": TOKEN }],
        "monitors": [shop(json!({ "locations": ["server", "fra"], "quorum": 1 }))],
    });
    apply(&it, &document).await;
    let exported = it.call("export_config", json!({ "secrets": true })).await;
    assert!(!exported.to_string().contains(TOKEN));
    for again in [&document, &exported] {
        assert_eq!(apply(&it, again).await["changes"], json!([]));
    }
    assert_eq!(holder(&it, TOKEN).await.unwrap(), "fra");
    apply(&other, &exported).await;
    assert_eq!(other.call("export_config", json!({ "secrets": true })).await, exported);

    let replacing = |monitor| {
        let document = json!({ "monitors": [monitor] }).to_string();
        json!({ "document": document, "mode": "replace", "confirm": true })
    };
    let refusal = it.refusal("apply_config", replacing(document["monitors"][0].clone())).await;
    assert!(refusal.contains("there is no location \"fra\""), "{refusal}");
    it.call("apply_config", replacing(shop(json!({})))).await;
    assert_eq!((holder(&it, TOKEN).await, locations_of(&it, 1).await), (None, json!(["server"])));
}
