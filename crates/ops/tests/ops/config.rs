use belfry_domain::access::Role;
use belfry_ops::Actor;
use serde_json::{Value, json};

use crate::fixture::Fixture;

const EVERYTHING: &str = r##"
version: 1
settings: { public_url: "https://ops.example.com/", history_days: 30 }
notification_channels:
  - { name: Ops, kind: webhook, config: { url: "https://hooks.example.com/s3cret-path" } }
tags: [{ name: prod, color: "#ff0000" }, { name: spare }]
monitors:
  - name: Checkout
    target: https://ann:hunter2@shop.example.com/health?key=k3y
    http_headers: { X-Price: "$${NOT_A_VARIABLE}" }
    parent: Shop
    depends_on: [Gateway]
    escalation_minutes: 5
    notifications: [{ channel: Ops, escalation: true }]
    tags: [prod, { name: team, value: "007" }]
  - { name: Shop, monitor_type: group }
  - { name: Gateway, monitor_type: TCP, target: "gw.example.com:443", active: false }
  - { name: Gateway, key: gateway-eu, monitor_type: tcp, target: "eu.example.com:443" }
  - { name: Backup, monitor_type: push, push_token: abcdefgh12345678 }
status_pages:
  - slug: acme
    title: Acme
    responder: off
    password: open sesame
    sections:
      - { name: Services, monitors: [Checkout, { monitor: gateway-eu, name: Europe }, { name: Support }] }
"##;

const SHOP: &str = "monitors:\n  - { name: Shop, target: 'https://example.com' }\n";

async fn apply(it: &Fixture, document: &str) -> Value {
    it.call("apply_config", json!({ "document": document })).await
}

async fn export(it: &Fixture, secrets: bool) -> Value {
    it.call("export_config", json!({ "secrets": secrets })).await
}

async fn monitor(it: &Fixture) -> Value {
    it.call("get_monitor", json!({ "id": 1 })).await
}

#[tokio::test]
async fn an_export_rebuilds_the_same_configuration_elsewhere() {
    let (first, second) = (Fixture::new().await, Fixture::new().await);
    apply(&first, EVERYTHING).await;
    let exported = export(&first, true).await;
    assert_eq!(
        exported["monitors"][0]["target"],
        "https://ann:hunter2@shop.example.com/health?key=k3y"
    );
    assert_eq!(exported["status_pages"][0]["sections"][0]["monitors"][1]["monitor"], "gateway-eu");
    apply(&second, &exported.to_string()).await;
    assert_eq!(export(&second, true).await, exported);
}

#[tokio::test]
async fn applying_the_same_again_changes_nothing_even_with_masks_or_in_a_replace() {
    let it = Fixture::new().await;
    apply(&it, EVERYTHING).await;
    let (whole, masked) =
        (export(&it, true).await.to_string(), export(&it, false).await.to_string());
    assert!(
        !masked.contains("hunter2") && !masked.contains("sesame") && !masked.contains("abcdefgh")
    );
    for document in [EVERYTHING, &whole, &masked] {
        for mode in ["merge", "replace"] {
            let plan = it.call("apply_config", json!({ "document": document, "mode": mode })).await;
            assert_eq!(plan["changes"], json!([]), "{mode} of {document}");
        }
    }
}

#[tokio::test]
async fn a_mistake_names_its_field_and_line_and_changes_nothing() {
    let it = Fixture::new().await;
    let before = export(&it, true).await;
    for (rest, expected) in [
        (
            "  - name: B\n    target: https://b.example\n    retries: 99",
            "monitors[1].retries: must be from 0 to 20 (line 5)",
        ),
        (
            "  - name: B\n    target: https://b.example\n    intervall: 5",
            "monitors[1].intervall: is not a known field (line 5)",
        ),
        ("  - target: https://b.example", "monitors[1].name: must not be empty (line 3)"),
        (
            "  - { name: B, monitor_type: push, parent: C }",
            "monitors[1].parent: there is no monitor \"C\" (line 3)",
        ),
        (
            "  - { name: Shop, monitor_type: push }",
            "monitors[1].name: is also an earlier monitor's",
        ),
        ("  - { name: B, target: '${URL}' }", "monitors[1].target: uses ${URL}, which only"),
        (
            "status_pages:\n  - slug: a\n    title: A\n    sections:\n      - monitors:\n          - Shop\n          - Shoop",
            "status_pages[0].sections[0].monitors[1]: there is no monitor \"Shoop\" (line 9)",
        ),
        ("monitor: []", "monitor: is not a known section"),
        ("version: 2", "version: must be 1, written just so (line 3)"),
        ("  - name: [B", "the document is not valid YAML or JSON"),
    ] {
        let refusal =
            it.refusal("apply_config", json!({ "document": SHOP.to_owned() + rest })).await;
        assert!(refusal.starts_with(expected), "{refusal}");
        assert_eq!(export(&it, true).await, before);
    }
}

#[tokio::test]
async fn a_merge_keeps_what_it_leaves_out_and_a_replace_deletes_it_once_confirmed() {
    let it = Fixture::new().await;
    apply(&it, SHOP).await;
    let other = SHOP.replace("Shop", "Other");
    apply(&it, &other).await;
    assert_eq!(monitor(&it).await["name"], "Shop");

    let replace = |flag: &str| json!({ "document": other, "mode": "replace", flag: true });
    assert!(it.refusal("apply_config", replace("nothing")).await.contains("would delete 1"));
    let plan = it.call("apply_config", replace("dry_run")).await;
    assert_eq!(
        plan["changes"],
        json!([{ "action": "delete", "section": "monitors", "name": "Shop", "fields": [] }])
    );
    assert_eq!(monitor(&it).await["name"], "Shop");
    it.call("apply_config", replace("confirm")).await;
    assert_eq!(it.refusal("get_monitor", json!({ "id": 1 })).await, "there is no monitor 1");
}

#[tokio::test]
async fn a_key_carries_a_monitor_through_a_rename() {
    let it = Fixture::new().await;
    apply(&it, SHOP).await;
    apply(&it, &SHOP.replace("name: Shop", "name: Shop, key: shop")).await;
    let plan = apply(&it, &SHOP.replace("name: Shop", "name: Store, key: shop")).await;
    assert_eq!(plan["changes"][0]["fields"], json!(["name"]));
    assert_eq!(monitor(&it).await["name"], "Store");
}

#[tokio::test]
async fn a_name_typed_another_way_is_the_same_monitor() {
    let it = Fixture::new().await;
    apply(&it, &SHOP.replace("Shop", "Caf\u{e9} shop")).await;
    let dependent = "  - { name: Till, monitor_type: push, depends_on: [CAFÉ\u{a0}Shop] }";
    let plan = apply(&it, &(SHOP.replace("Shop", "Cafe\u{301} shop") + dependent)).await;
    assert_eq!(plan["changes"][0]["action"], "update");
    assert_eq!(it.call("get_monitor", json!({ "id": 2 })).await["depends_on"], json!([1]));
}

#[tokio::test]
async fn a_document_lifts_its_own_pause_but_not_a_persons() {
    let it = Fixture::new().await;
    apply(&it, &SHOP.replace("name: Shop", "name: Shop, active: false")).await;
    apply(&it, SHOP).await;
    assert_eq!(monitor(&it).await["active"], true);
    it.call("pause_monitor", json!({ "id": 1 })).await;
    apply(&it, SHOP).await;
    assert_eq!(monitor(&it).await["active"], false);
}

#[tokio::test]
async fn only_an_admin_exports_secrets() {
    let editor = Actor { role: Role::Editor, ..Actor::local() };
    let it = Fixture::new().await;
    assert!(it.call_as(&editor, "export_config", json!({ "secrets": true })).await.is_err());
    assert!(
        it.call_as(&editor, "export_config", json!({})).await.unwrap().get("settings").is_none()
    );
}

#[tokio::test]
async fn an_export_is_audited_only_when_it_reveals_secrets() {
    let it = Fixture::new().await;
    for (secrets, expected) in [(false, 0), (true, 1)] {
        export(&it, secrets).await;
        let audit = it.call("list_audit", json!({ "operation": "export_config" })).await;
        assert_eq!(audit["data"].as_array().unwrap().len(), expected);
    }
}

#[tokio::test]
async fn an_alert_source_keeps_the_token_that_a_document_chose() {
    const TOKEN: &str = "a-token-that-a-document-chose";
    let it = Fixture::new().await;
    let document = format!("alert_sources: [{{ name: Graphs, kind: grafana, token: {TOKEN} }}]");
    apply(&it, &document).await;
    let exported = export(&it, true).await;
    assert_eq!(exported["alert_sources"], json!([{ "name": "Graphs", "kind": "grafana" }]));
    for again in [document, exported.to_string()] {
        assert_eq!(apply(&it, &again).await["changes"], json!([]));
    }
    let digest = belfry_net::random::digest(TOKEN);
    assert!(it.ops.store.read().await.unwrap().source_by_digest(digest).await.unwrap().is_some());

    let replace = json!({ "document": SHOP, "mode": "replace", "confirm": true });
    it.call("apply_config", replace).await;
    assert_eq!(export(&it, false).await["alert_sources"], json!([]));
}
