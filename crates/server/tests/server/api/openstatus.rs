//! What guards OpenStatus's dialect. Its methods and shapes are tested with real clients, in e2e.

use belfry_server::MCP_RATE_LIMIT;
use serde_json::{Value, json};

use super::{Api, Reply, shop};

const REPORTS: &str = "/openstatus/rpc/openstatus.status_report.v1.StatusReportService";
const JSON: (&str, &str) = ("content-type", "application/json");

impl Api {
    async fn dialect(&self, key: &str, line: &str, headers: &[(&str, &str)], body: Value) -> Reply {
        let headers = [&[("x-openstatus-key", key)], headers].concat();
        self.send("", line, &headers, body.to_string()).await
    }

    async fn their_tool(&self, key: &str, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let message =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        self.dialect(key, "POST /openstatus/mcp", &[], message).await.json["result"].take()
    }
}

fn failure(result: &Value) -> &str {
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap()
}

#[tokio::test]
async fn both_mcp_endpoints_share_the_origin_rule_and_one_allowance() {
    let api = Api::new().await;
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    let send = async |headers| {
        api.dialect(&api.token, "POST /openstatus/mcp", headers, ping.clone()).await
    };
    assert_eq!(send(&[("origin", "https://elsewhere.example")]).await.status, 403);
    for _ in 1..MCP_RATE_LIMIT {
        api.mcp_as(&api.token, "ping", json!({})).await;
    }
    assert_eq!([send(&[]).await.status, send(&[]).await.status], [200, 429]);
}

#[tokio::test]
async fn tools_mask_secrets_and_keep_the_audit_log_for_admins() {
    let api = Api::new().await;
    let reader = api.new_token(json!({ "scope": "read" })).await;
    api.rest("POST /monitors", shop()).await;
    let monitor = api.their_tool(&reader, "get_monitor", json!({ "monitorId": 1 })).await;
    assert_eq!(monitor["structuredContent"]["url"], "http://10.0.0.5/health?key=••••••");
    for tool in ["list_audit_logs", "get_audit_log"] {
        let refused = api.their_tool(&reader, tool, json!({ "id": 1 })).await;
        assert!(failure(&refused).contains("needs the admin role"));
    }
}

#[tokio::test]
async fn a_refused_report_leaves_nothing_behind_and_an_accepted_one_is_audited_when_written() {
    let api = Api::new().await;
    api.rest("POST /monitors", shop()).await;
    api.rest("POST /status-pages", json!({ "slug": "acme", "title": "Acme" })).await;
    let create = async |message: &str, notify: Option<bool>| {
        let report = json!({
            "title": "Errors", "status": "identified", "message": message, "pageId": 1,
            "date": "2020-01-01T00:00:00Z", "notify": notify,
        });
        api.their_tool(&api.token, "create_status_report", report).await
    };
    assert!(failure(&create("Found.", Some(true)).await).contains("may not notify"));
    assert!(failure(&create("It is 10.0.0.5.", None).await).contains("message: would show"));
    assert_eq!(api.rest("GET /incidents", Value::Null).await.json["incidents"], json!([]));

    let created = create("Found.", None).await["structuredContent"].take();
    assert_eq!(created["notified"], false);
    assert_eq!(created["statusReport"]["createdAt"], "2020-01-01T00:00:00.000Z");
    let audit = api.rest("GET /audit?operation=create_incident", Value::Null).await.json;
    assert_eq!(audit["data"][0]["at"], json!(api.ops.clock.now()));
}

#[tokio::test]
async fn a_report_that_is_written_up_afterwards_claims_no_investigation_and_no_duration() {
    let api = Api::new().await;
    let page = json!({ "slug": "acme", "title": "Acme", "published": true });
    api.rest("POST /status-pages", page).await;
    let report =
        json!({ "title": "Errors", "status": "resolved", "message": "Over.", "pageId": 1 });
    api.their_tool(&api.token, "create_status_report", report).await;

    let page = api.send("", "GET /status/acme/incidents/1", &[], String::new()).await.text;
    assert!(page.contains("Over."), "{page}");
    assert!(!page.contains("Investigating") && !page.contains("Resolved after"), "{page}");
}

#[tokio::test]
async fn connect_names_what_it_cannot_take() {
    let api = Api::new().await;
    let (list, delete) =
        (format!("POST {REPORTS}/ListStatusReports"), format!("GET {REPORTS}/DeleteStatusReport"));
    let other =
        "POST /openstatus/rpc/openstatus.notification.v1.NotificationService/GetNotification";
    for (line, headers, body, status, text) in [
        (other, &[JSON][..], json!({}), 501, "use /api/v1/notification-channels"),
        (&delete, &[JSON], json!({}), 405, "needs a POST"),
        (&list, &[("content-type", "application/grpc")], json!({}), 415, "Content-Type must be"),
        (&list, &[JSON, ("content-encoding", "gzip")], json!({}), 501, "uncompressed"),
        (&list, &[JSON], json!({ "limit": 101 }), 400, "limit: must be from 1 to 100"),
        (&list, &[JSON], json!({ "pageId": "1" }), 400, "pageId"),
        (&list, &[JSON], json!("x".repeat(300_000)), 429, "at most 256 KiB"),
    ] {
        let reply = api.dialect(&api.token, line, headers, body).await;
        assert!(reply.status == status && reply.text.contains(text), "{reply:?}");
    }
}
