use belfry_domain::access::Door;
use belfry_domain::time::{DAY, HOUR};
use belfry_ops::Error;
use belfry_testkit::assert_current;
use serde_json::{Value, json};

use super::{Api, shop};

const NONE: Value = Value::Null;

#[tokio::test]
async fn a_monitor_is_created_read_changed_and_deleted() {
    let api = Api::new().await;
    assert_eq!(api.rest("POST /monitors", shop()).await.status, 201);
    let changed = api.rest("PATCH /monitors/1", json!({ "id": 7, "retries": 5 })).await;
    assert_eq!(
        (changed.status, &changed.json["id"], &changed.json["retries"]),
        (200, &json!(1), &json!(5))
    );
    assert_eq!(
        api.rest("PUT /monitors/1/tags", json!(["2024"])).await.json["tags"][0]["name"],
        "2024"
    );
    let found = api.rest("GET /monitors?tag=2024&limit=1&status=&_=9", NONE).await;
    assert_eq!(found.json["data"][0]["name"], "Shop");
    assert_eq!(api.rest("DELETE /monitors/1", NONE).await.status, 204);
    assert_eq!(api.rest("GET /monitors/1", NONE).await.status, 404);
}

#[tokio::test]
async fn every_error_has_the_same_shape() {
    let api = Api::new().await;
    for (line, body, status, code) in [
        ("POST /api/v1/monitors", "{", 400, "bad_request"),
        ("POST /api/v1/monitors", "[]", 400, "bad_request"),
        ("POST /api/v1/monitors", &" ".repeat(3 << 20), 413, "bad_request"),
        ("POST /api/v1/tags", r#"{"name": "a", "colour": "red"}"#, 422, "validation_failed"),
        ("GET /api/v1/monitors?limit=many", "", 422, "validation_failed"),
        ("GET /api/v1/nothing", "", 404, "not_found"),
        ("DELETE /api/v1/monitors", "", 405, "bad_request"),
    ] {
        let reply = api.send(&api.token, line, &[], body.to_owned()).await;
        assert_eq!((reply.status, &reply.json["error"]["code"]), (status, &json!(code)), "{line}");
    }
    let invalid = api.rest("POST /tags", json!({})).await;
    assert_eq!(invalid.json["error"]["fields"], json!({ "name": "is required" }));
}

#[tokio::test]
async fn an_unchanged_reply_is_not_sent_again() {
    let api = Api::new().await;
    let first = api.rest("GET /tags", NONE).await;
    let known = [("if-none-match", first.headers["etag"].to_str().unwrap())];
    assert_eq!(api.send(&api.token, "GET /api/v1/tags", &known, String::new()).await.status, 304);
    api.rest("POST /tags", json!({ "name": "new" })).await;
    assert_eq!(api.send(&api.token, "GET /api/v1/tags", &known, String::new()).await.status, 200);
}

#[tokio::test]
async fn a_token_follows_its_owners_role_and_ends_when_revoked_or_expired() {
    let api = Api::new().await;
    api.rest("POST /users", json!({ "username": "ann", "role": "editor" })).await;
    let token = api.new_token(json!({ "scope": "write", "user_id": 1 })).await;
    let brief =
        api.new_token(json!({ "scope": "read", "expires_at": api.clock.now() + HOUR })).await;
    let status = async |token: &str, line| api.rest_as(token, line, shop()).await.status;

    assert_eq!(
        [status(&token, "POST /monitors").await, status(&token, "GET /users").await],
        [201, 403]
    );
    api.rest("PATCH /users/1", json!({ "role": "viewer" })).await;
    assert_eq!(
        [status(&token, "POST /monitors").await, status(&token, "GET /me").await],
        [403, 200]
    );
    api.rest("DELETE /tokens/2", NONE).await;
    assert_eq!([status(&token, "GET /me").await, status(&brief, "GET /me").await], [401, 200]);
    api.clock.advance(DAY);
    assert_eq!(status(&brief, "GET /me").await, 401);
}

#[tokio::test]
async fn the_last_admin_stays_and_a_token_cannot_grant_what_it_lacks() {
    let api = Api::new().await;
    api.rest("POST /users", json!({ "username": "Ann", "role": "admin" })).await;
    assert_eq!(
        api.rest("POST /users", json!({ "username": "ANN", "role": "viewer" })).await.status,
        409
    );
    assert_eq!(api.rest("PATCH /users/1", json!({ "role": "viewer" })).await.status, 409);
    assert_eq!(api.rest("DELETE /users/1", NONE).await.status, 409);
    let grant = json!({ "name": "more", "scope": "write", "may_notify": true });
    assert_eq!(api.rest("POST /tokens", grant).await.status, 403);
}

#[tokio::test]
async fn the_audit_log_names_the_actor_and_the_door_and_skips_what_failed() {
    let api = Api::new().await;
    api.rest("POST /monitors", shop()).await;
    api.rest("POST /monitors", json!({ "name": "No target" })).await;
    api.tool_as(&api.token, "pause_monitor", json!({ "id": 1 })).await;
    let log = api.rest("GET /audit", NONE).await.json;
    let line =
        |row: &Value| ["actor", "door", "summary"].map(|it| row[it].as_str().unwrap()).join(", ");
    assert_eq!(
        log["data"].as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
        [
            "token \"test\", mcp, changed active of \"Shop\"",
            "token \"test\", rest, added \"Shop\"",
            "command line, cli, made the write token \"test\"",
        ]
    );
}

#[tokio::test]
async fn the_configuration_travels_as_yaml() {
    let api = Api::new().await;
    let document = "monitors:\n  - { name: Shop, target: 'https://example.com' }\n";
    let plan = api.send(&api.token, "POST /api/v1/config?dry_run=True", &[], document.into()).await;
    assert_eq!(plan.json["changes"][0]["action"], "create");
    assert_eq!(api.rest("GET /monitors", NONE).await.json["data"], json!([]));

    api.send(&api.token, "POST /api/v1/config", &[], document.into()).await;
    let export = api.rest("GET /config?format=yaml&download=true", NONE).await;
    assert_eq!(export.headers["content-disposition"], "attachment; filename=\"belfry.yaml\"");
    assert!(export.text.contains("- name: Shop\n"), "{}", export.text);
}

#[tokio::test]
async fn the_published_references_are_current() {
    let api = Api::new().await;
    let get = async |path| api.send("", &format!("GET {path}"), &[], String::new()).await;
    assert_current("docs/reference/api.md", &get("/api-docs.md").await.text);
    assert_current(
        "docs/reference/config.schema.json",
        &format!("{:#}\n", get("/api/v1/config/schema.json").await.json),
    );

    let openapi = get("/api/v1/openapi.json").await;
    let page = get("/api-docs").await.text;
    for about in belfry_ops::entries().map(|entry| entry.about) {
        assert!(page.contains(&format!("<h3 id=\"{}\">", about.name)), "{}", about.name);
        let described = openapi.text.contains(&format!("\"operationId\":\"{}\"", about.name));
        assert_eq!(described, about.route.is_some(), "{}", about.name);
    }
}

#[tokio::test]
async fn no_write_admits_a_read_token_whatever_door_it_has() {
    let api = Api::new().await;
    let token = api.new_token(json!({ "scope": "read" })).await;
    let reader = api.ops.authenticate(&token, Door::Rest).await.unwrap();
    for entry in belfry_ops::entries().filter(|entry| entry.writes) {
        let outcome = entry.call(&api.ops, &reader, <_>::default()).await;
        assert!(matches!(outcome, Err(Error::Forbidden(_))), "{}", entry.about.name);
    }
}
