use belfry_ops::Actor;
use serde_json::{Value, json};

use crate::acme::acme;

#[tokio::test]
async fn a_page_can_be_sent_back_as_it_came_and_never_shows_its_password() {
    let fixture = acme().await;
    let page = fixture.call("update_status_page", json!({ "id": 1, "password": "sesame" })).await;
    assert!(page["password_protected"] == true && !page.to_string().contains("sesame"));
    assert_eq!(fixture.call("update_status_page", page.clone()).await, page);
}

#[tokio::test]
async fn a_mistake_in_a_page_names_its_field() {
    let fixture = acme().await;
    for (field, value, expected) in [
        ("slug", json!("acme"), "slug: is taken"),
        ("slug", json!("a/b"), "slug: must be 1 to 63"),
        ("accent_color", json!("red;}"), "accent_color: must be a colour"),
        ("logo_url", json!("javascript:alert(1)"), "logo_url: must start with"),
        ("custom_domain", json!("https://a.test"), "custom_domain: must be a host name"),
        ("footer_text", json!("See 10.0.0.5"), "footer_text: would show the public"),
        ("sections", json!([{ "monitors": [1, 1] }]), "sections[0].monitors[1]: is on this page"),
    ] {
        let mut page = json!({ "slug": "other", "title": "Other" });
        page[field] = value;
        let refusal = fixture.refusal("create_status_page", page).await;
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[tokio::test]
async fn a_component_keeps_its_id_and_its_incidents_when_it_is_moved() {
    let fixture = acme().await;
    let incident = json!({ "status_page_id": 1, "title": "Trouble", "components": [2, 3] });
    fixture.call("create_incident", incident).await;
    let sections = json!([{ "name": "Other", "monitors": [{ "name": "Support" }, 2] }]);
    fixture.call("set_sections", json!({ "id": 1, "sections": sections })).await;
    let rename = json!({ "status_page_id": 1, "component_id": 2, "name": "Find" });
    fixture.call("update_component", rename).await;

    let incident =
        fixture.call("get_incident", json!({ "status_page_id": 1, "incident_id": 1 })).await;
    let names = incident["components"].as_array().unwrap().iter().map(|it| it["name"].clone());
    assert_eq!(names.collect::<Value>(), json!(["Support", "Find"]));
}

#[tokio::test]
async fn an_update_resolves_or_reopens_and_a_person_who_writes_one_takes_over() {
    let fixture = acme().await;
    let opening = json!({ "status_page_id": 1, "title": "Trouble" });
    fixture.call_as(&Actor::responder(), "create_incident", opening).await.unwrap();
    let change = async |field: &str, value| {
        let change = json!({ "status_page_id": 1, "incident_id": 1, field: value });
        let it = fixture.call("update_incident", change).await["incident"].take();
        json!([it["status"], it["resolved_at"].is_string(), it["automatic"]])
    };
    assert_eq!(change("pinned", json!(false)).await, json!(["investigating", false, true]));
    let update = |status| json!({ "status": status, "body": "News" });
    assert_eq!(change("update", update("resolved")).await, json!(["resolved", true, false]));
    assert_eq!(change("update", update("identified")).await, json!(["identified", false, false]));
}

#[tokio::test]
async fn text_that_has_become_private_does_not_keep_a_page_from_being_hidden() {
    let it = acme().await;
    it.call("update_status_page", json!({ "id": 1, "description": "On db.acme.lan" })).await;
    it.call("create_monitor", json!({ "name": "Base", "target": "http://db.acme.lan" })).await;
    it.call("update_status_page", json!({ "id": 1, "published": false })).await;
    let refusal = it.refusal("update_status_page", json!({ "id": 1, "published": true })).await;
    assert!(refusal.starts_with("description: would show"), "{refusal}");
}

#[tokio::test]
async fn a_component_without_a_monitor_keeps_its_id_under_another_name() {
    let it = acme().await;
    let arrange = async |components: Value| {
        let sections = json!([{ "monitors": components }]);
        let page = it.call("set_sections", json!({ "id": 1, "sections": sections })).await;
        [0, 1].map(|place| page["sections"][0]["components"][place]["id"].clone())
    };
    let [phones, _] = arrange(json!([{ "name": "Phones" }])).await;
    let [other, renamed] =
        arrange(json!([{ "name": "Phones" }, { "id": phones, "name": "Hotline" }])).await;
    assert!(renamed == phones && other != phones);
}
