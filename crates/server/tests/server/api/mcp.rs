use belfry_domain::time::MINUTE;
use belfry_server::MCP_RATE_LIMIT;
use serde_json::{Value, json};

use super::{Api, Reply, shop};

const PING: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
const MODERN: &str = "2026-07-28";

/// The tools of Vigilant Vole, whose users' assistants keep working.
const READ_TOOLS: &str = "instance_summary list_monitors get_monitor monitor_history list_events \
    why_is_it_down list_status_pages list_incidents list_maintenance";
const WRITE_TOOLS: &str = "create_monitor update_monitor pause_monitor resume_monitor check_now \
    bulk_edit create_incident update_incident start_maintenance end_maintenance";

fn outcome(reply: &Reply) -> (u16, Option<i64>) {
    (reply.status, reply.json["error"]["code"].as_i64())
}

async fn tools(api: &Api, token: &str) -> Vec<Value> {
    serde_json::from_value(
        api.mcp_as(token, "tools/list", json!({})).await["result"]["tools"].take(),
    )
    .unwrap()
}

#[tokio::test]
async fn each_kind_of_message_gets_its_status_and_code() {
    let api = Api::new().await;
    let call = |rest: &str| format!(r#"{{"jsonrpc": "2.0", "id": 1, {rest}}}"#);
    for (body, expected) in [
        (PING.to_owned(), (200, None)),
        (" ".repeat(300 << 10), (413, Some(-32000))),
        ("{".to_owned(), (200, Some(-32700))),
        (format!("[{PING}]"), (400, Some(-32600))),
        ("7".to_owned(), (200, Some(-32600))),
        (PING.replace("2.0", "1.0"), (200, Some(-32600))),
        (r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#.to_owned(), (202, None)),
        (call(r#""result": {}"#), (202, None)),
        (call(r#""method": "prompts/list""#), (200, Some(-32601))),
        (call(r#""method": "tools/call", "params": []"#), (200, Some(-32602))),
        (
            call(r#""method": "tools/call", "params": {"name": "delete_monitor"}"#),
            (200, Some(-32602)),
        ),
        (
            call(r#""method": "resources/read", "params": {"uri": "belfry://monitor/9"}"#),
            (200, Some(-32002)),
        ),
    ] {
        assert_eq!(
            outcome(&api.send(&api.token, "POST /mcp", &[], body.clone()).await),
            expected,
            "{body:.90}"
        );
    }
}

#[tokio::test]
async fn the_gate_turns_away_other_methods_sites_tokens_and_versions() {
    let api = Api::new().await;
    let get = api.send(&api.token, "GET /mcp", &[], String::new()).await;
    assert_eq!((get.status, get.headers["allow"].to_str().unwrap()), (405, "POST"));
    let stranger = api.send("bf_wrong", "POST /mcp", &[], PING.into()).await;
    assert_eq!(outcome(&stranger), (401, Some(-32000)));
    assert!(stranger.headers.contains_key("www-authenticate"));
    for (header, status) in [
        (("origin", "https://elsewhere.example"), 403),
        (("referer", "https://elsewhere.example/page"), 403),
        (("mcp-protocol-version", "1999-01-01"), 400),
        (("accept", "text/html"), 200),
    ] {
        assert_eq!(
            api.send(&api.token, "POST /mcp", &[header], PING.into()).await.status,
            status,
            "{header:?}"
        );
    }
}

#[tokio::test]
async fn each_token_has_its_own_requests_a_minute() {
    let api = Api::new().await;
    let ping = async |token: &str| api.send(token, "POST /mcp", &[], PING.into()).await;
    for _ in 0..MCP_RATE_LIMIT {
        assert_eq!(ping(&api.token).await.status, 200);
    }
    api.clock.advance(MINUTE / 4);
    let refused = ping(&api.token).await;
    assert_eq!((refused.status, refused.headers["retry-after"].to_str().unwrap()), (429, "45"));
    assert_eq!(ping(&api.new_token(json!({ "scope": "read" })).await).await.status, 200);
    api.clock.advance(MINUTE);
    assert_eq!(ping(&api.token).await.status, 200);
}

#[tokio::test]
async fn the_handshake_echoes_a_known_version_and_otherwise_offers_the_newest() {
    let api = Api::new().await;
    for (asked, answered) in [("2024-11-05", "2024-11-05"), ("2099-01-01", "2025-11-25")] {
        let reply = api.mcp_as(&api.token, "initialize", json!({ "protocolVersion": asked })).await;
        assert_eq!(reply["result"]["protocolVersion"], answered);
    }
}

#[tokio::test]
async fn a_modern_request_must_agree_with_its_headers() {
    let api = Api::new().await;
    let send = async |version: &str, method: &str, name_header: &str| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({ "name": "list_monitors", "_meta": meta });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let headers =
            [("mcp-protocol-version", version), ("mcp-method", method), ("mcp-name", name_header)];
        api.send(&api.token, "POST /mcp", &headers, message.to_string()).await
    };
    let called = send(MODERN, "tools/call", "=?base64?bGlzdF9tb25pdG9ycw==?=").await.json;
    assert_eq!(
        (&called["result"]["resultType"], &called["result"]["isError"]),
        (&json!("complete"), &json!(false))
    );
    assert_eq!(send(MODERN, "server/discover", "").await.json["result"]["cacheScope"], "private");
    assert_eq!(outcome(&send(MODERN, "tools/call", "get_monitor").await), (400, Some(-32020)));
    assert_eq!(outcome(&send("2099-01-01", "tools/list", "").await), (400, Some(-32022)));
    assert_eq!(outcome(&send(MODERN, "ping", "").await), (404, Some(-32601)));
}

#[tokio::test]
async fn a_read_token_sees_and_calls_only_read_tools() {
    let api = Api::new().await;
    let reader = api.new_token(json!({ "scope": "read" })).await;
    let (for_reader, for_writer) = (tools(&api, &reader).await, tools(&api, &api.token).await);
    let has = |tools: &[Value], name: &str| tools.iter().any(|tool| tool["name"] == name);
    assert!(for_reader.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    for name in READ_TOOLS.split(' ') {
        assert!(has(&for_reader, name), "{name}");
    }
    for name in WRITE_TOOLS.split(' ') {
        assert!(has(&for_writer, name) && !has(&for_reader, name), "{name}");
    }
    let refused = api.tool_as(&reader, "create_monitor", shop()).await;
    assert_eq!(refused["isError"], true);
    assert!(refused["content"][0]["text"].as_str().unwrap().starts_with("Not allowed:"));
}

#[tokio::test]
async fn tools_have_flat_schemas_and_none_deletes_or_administers() {
    let api = Api::new().await;
    for tool in tools(&api, &api.token).await {
        let (name, text) = (tool["name"].as_str().unwrap(), tool.to_string());
        for word in ["delete", "user", "setting", "token", "channel", "backup", "config"] {
            assert!(!name.contains(word), "{name}");
        }
        for keyword in ["$ref", "$schema", "\"uint", "\"int32\"", "\"int64\""] {
            assert!(!text.contains(keyword), "{name} has {keyword}");
        }
        assert_eq!(
            (&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]),
            (&json!("object"), &json!("object")),
            "{name}"
        );
        assert_ne!(tool["description"], "", "{name}");
    }
}

#[tokio::test]
async fn a_result_is_both_text_and_structure_and_a_failure_says_what_to_do() {
    let api = Api::new().await;
    let made = api.tool_as(&api.token, "create_monitor", shop()).await;
    let text = made["content"][0]["text"].as_str().unwrap();
    assert_eq!(serde_json::from_str::<Value>(text).unwrap(), made["structuredContent"]);

    let failed = api.tool_as(&api.token, "get_monitor", json!({})).await;
    assert_eq!(
        failed["content"][0]["text"],
        "Invalid arguments: correct these and call again. [id: is required]"
    );
    let resource =
        api.mcp_as(&api.token, "resources/read", json!({ "uri": "belfry://monitor/1" })).await;
    assert_eq!(resource["result"]["contents"][0]["text"], text);
}

#[tokio::test]
async fn public_text_may_not_leak_a_monitor_nor_notify_without_the_grant() {
    let api = Api::new().await;
    api.rest("POST /monitors", shop()).await;
    api.rest("POST /status-pages", json!({ "slug": "acme", "title": "Acme" })).await;
    let notifier = api.new_token(json!({ "scope": "write", "may_notify": true })).await;
    for (token, body, notify, is_error) in [
        (&api.token, "10.0.0.5 is down.", false, true),
        (&api.token, "The key K3Y-k3y-k3y was refused.", false, true),
        (&api.token, "The shop is down.", true, true),
        (&api.token, "The shop is down.", false, false),
        (&notifier, "The shop is down.", true, false),
    ] {
        let incident =
            json!({ "status_page_id": 1, "title": "Outage", "body": body, "notify": notify });
        assert_eq!(
            api.tool_as(token, "create_incident", incident).await["isError"],
            is_error,
            "{body}"
        );
    }
}
