//! Every operation that REST or MCP offers, on a real server whose settings are full of secrets and
//! whose target echoes them back. A new operation fails this test until it has a step here.

use std::collections::BTreeSet;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::routing::post;
use belfry_domain::Time;
use belfry_domain::id::PageId;
use belfry_domain::word::Word;
use belfry_ops::{Body, Entry};
use belfry_store::Json;
use belfry_store::subscribers::{Subscriber, SubscriberKind};
use belfry_testkit::eventually;
use serde_json::{Value, json};

use crate::process::{Installation, Running};

/// Every secret starts with this.
const PLANTED: &str = "PLANTED";

struct Tour {
    server: Running,
    client: reqwest::Client,
    reader: String,
    writer: String,
    visited: BTreeSet<&'static str>,
}

#[tokio::test]
async fn no_write_takes_a_read_token_each_is_audited_and_no_reply_holds_a_secret() {
    let it = Installation::new().await;
    let (reader, writer) = (it.token("read").await, it.token("write").await);
    let server = it.start(&["serve"], &[("MCP_RATE_LIMIT", "0")]).await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let mut tour = Tour { server, client, reader, writer, visited: BTreeSet::new() };
    let routes = Router::new().route("/hook/{secret}", post(async || "ok")).fallback(echo);
    let host = belfry_testkit::serve(routes).await.to_string();

    tour.each(set_up(&host)).await;
    subscribe(&it).await;
    tour.until("list_drafts", json!({}), |drafts| drafts["data"][1].is_object()).await;
    tour.read_everything().await;
    let mut draft_on = async |page: u32| {
        tour.call("list_drafts", json!({ "status_page_id": page })).await["data"][0]["id"].take()
    };
    let drafts = [draft_on(1).await, draft_on(2).await];
    tour.each(work(drafts)).await;
    tour.each(tear_down()).await;

    let missed =
        offered().map(|entry| entry.about.name).filter(|name| !tour.visited.contains(name));
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0], "these operations have no step");
    assert!(!tour.server.log().contains(PLANTED));
    for file in std::fs::read_dir(it.folder()).unwrap().map(|file| file.unwrap().path()) {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(PLANTED),
            "{file:?}"
        );
    }
}

fn set_up(host: &str) -> Value {
    let shop = json!({
        "name": "Shop",
        "target": format!("http://ann:PLANTED-login@{host}/?key=PLANTED-query"),
        "http_method": "POST",
        "http_headers": { "X-Key": "PLANTED-header" },
        "http_body": r#"{"password": "PLANTED-body"}"#,
        "retries": 0,
    });
    let hook = json!({ "url": format!("http://{host}/hook/PLANTED-hook") });
    let sections = json!([{ "name": "Services", "monitors": ["Shop"] }]);
    json!([
        ["create_channel", { "name": "Ops", "kind": "webhook", "config": hook, "is_default": true }],
        ["create_monitor", shop],
        ["create_monitor", { "name": "Spare", "target": format!("http://PLANTED-token@{host}") }],
        ["test_monitor", shop],
        ["create_tag", { "name": "prod" }],
        ["create_location", { "name": "fra" }],
        ["create_status_page", { "slug": "one", "title": "One", "password": "PLANTED-page" }],
        ["set_sections", { "id": 1, "sections": sections }],
        ["create_status_page", { "slug": "two", "title": "Two", "sections": sections }],
        ["add_component", { "status_page_id": 1, "name": "Support" }],
        ["update_settings", { "public_url": format!("http://{host}") }],
        ["set_subscription", { "id": 1, "enabled": true, "webhooks": true }],
        ["create_incident", { "status_page_id": 1, "title": "Phones", "components": [3] }],
        ["create_alert_source", { "name": "Grafana", "kind": "grafana" }],
        ["create_user", { "username": "ann", "role": "editor", "password": "PLANTED-password" }],
        ["create_invitation", { "invitee": "bob", "role": "viewer" }],
        ["update_oidc", { "client_secret": "PLANTED-oidc" }],
        ["update_settings", { "heartbeat_url": format!("http://{host}/PLANTED-heartbeat") }],
        ["check_now", { "id": 1 }],
        // After the check, so that the first event is the shop's outage.
        ["start_maintenance", { "title": "Upgrade", "monitor_ids": [2] }],
    ])
}

fn work([on_page_one, on_page_two]: [Value; 2]) -> Value {
    json!([
        ["discard_draft", { "draft_id": on_page_one }],
        ["approve_draft", { "draft_id": on_page_two }],
        ["acknowledge", { "id": 1 }],
        ["mute", { "minutes": 5 }],
        ["unmute", {}],
        ["test_channel", { "id": 1 }],
        ["update_channel", { "id": 1, "name": "On call" }],
        ["update_monitor", { "id": 1, "description": "The shop" }],
        ["replace_monitor", { "id": 2, "name": "Spare", "monitor_type": "push" }],
        ["set_monitor_tags", { "id": 1, "tags": ["prod"] }],
        ["bulk_edit", { "filter": {}, "set": { "retries": 1 } }],
        ["mark_false_outage", { "id": 1, "event_id": 1, "false_outage": true }],
        ["pause_monitor", { "id": 2 }],
        ["resume_monitor", { "id": 2 }],
        ["update_tag", { "id": 1, "color": "#ff0000" }],
        ["update_location", { "id": 2, "label": "Frankfurt" }],
        ["replace_location_token", { "id": 2 }],
        ["update_status_page", { "id": 1, "published": true }],
        ["update_component", { "status_page_id": 1, "component_id": 1, "name": "Store" }],
        ["add_incident_update", { "status_page_id": 1, "incident_id": 1, "status": "identified", "body": "Found." }],
        ["update_incident", { "status_page_id": 1, "incident_id": 1, "components": [1] }],
        ["edit_incident", { "status_page_id": 1, "incident_id": 1, "title": "The shop" }],
        ["hand_over_incident", { "status_page_id": 1, "incident_id": 1 }],
        ["take_over_incident", { "status_page_id": 1, "incident_id": 1 }],
        ["retract_incident", { "status_page_id": 1, "incident_id": 1 }],
        ["schedule_maintenance", { "title": "Move", "strategy": "manual", "monitor_ids": [2] }],
        ["update_maintenance", { "id": 1, "title": "Big upgrade" }],
        ["end_maintenance", { "id": 1 }],
        ["approve_subscriber", { "status_page_id": 1, "subscriber_id": 1 }],
        ["replace_alert_source_token", { "id": 1 }],
        ["reset_alert_source", { "id": 1 }],
        ["update_user", { "id": 1, "password": "PLANTED-another" }],
        ["create_token", { "name": "brief", "scope": "read" }],
        ["apply_config", { "document": "tags: [{ name: more }]" }],
    ])
}

fn tear_down() -> Value {
    json!([
        ["revoke_token", { "id": 3 }],
        ["revoke_invitation", { "id": 1 }],
        ["delete_user", { "id": 1 }],
        ["delete_alert_source", { "id": 1 }],
        ["delete_subscriber", { "status_page_id": 1, "subscriber_id": 1 }],
        ["delete_maintenance", { "id": 1 }],
        ["delete_incident_update", { "status_page_id": 1, "incident_id": 1, "update_id": 1 }],
        ["delete_incident", { "status_page_id": 1, "incident_id": 1 }],
        ["delete_component", { "status_page_id": 1, "component_id": 3 }],
        ["delete_status_page", { "id": 1 }],
        ["delete_tag", { "id": 1 }],
        ["delete_location", { "id": 2 }],
        ["delete_monitor", { "id": 1 }],
        ["delete_channel", { "id": 1 }],
    ])
}

/// Fails, and repeats all that it was sent.
async fn echo(request: Request) -> (StatusCode, [(&'static str, String); 1], String) {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let said = format!("{} {:?} {}", head.uri, head.headers, String::from_utf8_lossy(&body));
    (StatusCode::SERVICE_UNAVAILABLE, [("x-asked-for", head.uri.to_string())], said)
}

/// Signing up is a visitor's deed, not an operation.
async fn subscribe(it: &Installation) {
    let store = it.database.open().await;
    let subscriber = Subscriber {
        page_id: PageId(1),
        kind: SubscriberKind::Webhook,
        address_digest: [1; 32],
        token_digest: [2; 32],
        sealed: store.seal(&json!({ "address": "http://127.0.0.1:9/?key=PLANTED-subscriber", "token": "PLANTED-link", "secret": "PLANTED-key" })),
        component_ids: Json(Vec::new()),
        created_at: Time::MAX,
        confirmed_at: None,
    };
    let mut tx = store.edit().await.unwrap();
    tx.add_subscriber(&subscriber).await.unwrap();
    tx.commit().await.unwrap();
}

fn offered() -> impl Iterator<Item = &'static Entry> {
    belfry_ops::entries().filter(|entry| entry.about.route.is_some() || entry.about.tool.is_some())
}

impl Tour {
    async fn each(&mut self, steps: Value) {
        for (name, input) in serde_json::from_value::<Vec<(String, Value)>>(steps).unwrap() {
            let refusal = self.send(&self.reader, &name, &input).await.unwrap_err();
            assert!(refusal.contains("acts as viewer"), "{name}: {refusal}");
            let audited = async |tour: &mut Self| {
                tour.call("list_audit", json!({ "operation": name })).await["data"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|row| row["token_id"] == 2)
                    .count()
            };
            let before = audited(self).await;
            self.call(&name, input).await;
            assert_eq!(audited(self).await, before + 1, "{name} is audited once");
        }
    }

    /// The first of everything exists by now, so 1 will do for any id but a check's.
    async fn read_everything(&mut self) {
        let checks = self.call("list_heartbeats", json!({ "id": 1 })).await;
        let input = json!({ "heartbeat_id": checks["data"][0]["id"] });
        for entry in offered().filter(|entry| !entry.writes) {
            let mut input = input.clone();
            let path = entry.about.route.map_or("", |route| route.path);
            for name in path.split(['{', '}']).skip(1).step_by(2).filter(|it| *it != "heartbeat_id")
            {
                input[name] = 1.into();
            }
            self.call(entry.about.name, input).await;
        }
    }

    async fn until(&mut self, name: &str, input: Value, holds: impl Fn(&Value) -> bool) {
        eventually(name, async || holds(&self.call(name, input.clone()).await).then_some(())).await;
    }

    async fn call(&mut self, name: &str, input: Value) -> Value {
        self.visited.extend(offered().map(|entry| entry.about.name).find(|it| *it == name));
        // The responder works on the same pages meanwhile, and may ask for a moment.
        let answered = async || match self.send(&self.writer, name, &input).await {
            Err(error) if error.contains("is writing on that page") => None,
            reply => Some(reply.unwrap_or_else(|error| panic!("{name}: {error}"))),
        };
        serde_json::from_str(&eventually(name, answered).await).unwrap_or_default()
    }

    /// Over REST, or over MCP if there is no route.
    async fn send(&self, token: &str, name: &str, input: &Value) -> Result<String, String> {
        let entry = offered().find(|entry| entry.about.name == name).expect(name);
        let request = match entry.about.route {
            None => {
                let params = json!({ "name": name, "arguments": input });
                let call =
                    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
                self.client.post(format!("{}/mcp", self.server.url)).json(&call)
            }
            Some(route) => {
                let fill = |path: String, (name, id): (&String, &Value)| {
                    path.replace(&format!("{{{name}}}"), &id.to_string())
                };
                let path = input.as_object().unwrap().iter().fold(route.path.to_owned(), fill);
                let method = route.method.as_str().parse().unwrap();
                let request =
                    self.client.request(method, format!("{}/api/v1{path}", self.server.url));
                match route.body {
                    Body::None => request.query(input),
                    Body::Fields => request.json(input),
                    Body::Field(name) => request.json(&input[name]),
                    Body::Text(name) => request.body(input[name].as_str().unwrap().to_owned()),
                }
            }
        };
        let response = request.bearer_auth(token).send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(!text.contains(PLANTED), "{name} gave a secret away: {text}");
        if status.is_success() && !text.contains(r#""isError":true"#) {
            Ok(text)
        } else {
            Err(text)
        }
    }
}
