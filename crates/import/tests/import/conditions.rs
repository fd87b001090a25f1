//! Another tool's verdict on a reply, beside that of a real check by the monitor that its condition became.

use std::collections::HashMap;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use belfry_checks::{Checker, Settings};
use belfry_domain::Time;
use belfry_domain::check::Outcome;
use belfry_import::{Fate, Import, Section};
use belfry_net::{Network, Policy};
use serde_json::json;
use url::Url;

/// A condition, the bodies that pass it in Gatus, and those that fail it. Digits before a `|` are
/// the status.
#[rustfmt::skip]
const CASES: &[(&str, &[&str], &[&str])] = &[
    ("[STATUS] == 200", &["200|"], &["201|", "500|"]),
    ("[STATUS] != 200", &["500|"], &["200|"]),
    ("300 > [status]", &["204|"], &["404|"]),
    ("[STATUS] == any(200, 429)", &["200|", "429|"], &["201|"]),
    ("[STATUS] == pat(2*)", &["299|"], &["420|"]),
    ("[CONNECTED] == true", &["500|"], &[]),
    ("[RESPONSE_TIME] < 1m", &[""], &[]),
    ("[RESPONSE_TIME] > 1m", &[], &[""]),
    ("[BODY] == OK", &["OK", " OK\n"], &["NOT OK", "ok"]),
    ("[BODY] != a.b", &["axb"], &["a.b"]),
    ("[BODY] == pat(*<h1>Hi</h1>*)", &["a\n<h1>Hi</h1>/"], &["<h1>hi</h1>"]),
    ("[BODY] != pat(*error*)", &["fine"], &["an error"]),
    ("[BODY] == pat(v?.[0-4]*end)", &["v1.3 to\nthe/end\n"], &["v1.5 end", "v1x3 end", "v1.3 ends"]),
    ("[BODY] > 5", &["6\n"], &["5", "5.5"]),
    ("[BODY].status == UP", &[r#"{"status":"UP"}"#], &[r#"{"status":"up"}"#, "{}", "UP"]),
    ("[BODY].a-b[1].ok == true", &[r#"{"a-b":[1,{"ok":true}]}"#], &[r#"{"a-b":[{"ok":true}]}"#]),
    ("[BODY][0].id == 1", &[r#"[{"id":1}]"#, r#"[{"id":"1"}]"#], &[r#"[{"id":2}]"#]),
    ("[BODY].s != DOWN", &[r#"{"s":"UP"}"#, "{}", r#"{"s":null}"#, r#"{"s":1}"#], &[r#"{"s":"DOWN"}"#]),
    ("[BODY].id == any(1, b)", &[r#"{"id":1}"#, r#"{"id":"b"}"#], &[r#"{"id":11}"#, "{}"]),
    ("[BODY].id != any(1, 2)", &[r#"{"id":3}"#], &[r#"{"id":2}"#]),
    ("[BODY].name == pat(john*)", &[r#"{"name":"john.doe"}"#], &[r#"{"name":"a john"}"#]),
    ("[BODY].load <= 2", &[r#"{"load":2.9}"#], &[r#"{"load":3}"#]),
    ("[BODY].n[*].up == true", &[r#"{"n":[{"up":true}]}"#], &[r#"{"n":[]}"#, r#"{"n":[{"up":true},{}]}"#]),
    ("[BODY].n[*].s != bad", &[r#"{"n":[{"s":"ok"},{}]}"#], &[r#"{"n":[]}"#, r#"{"n":[{},{"s":"bad"}]}"#]),
    ("len([BODY].data) < 2", &[r#"{"data":[]}"#, r#"{"data":["long"]}"#], &[r#"{"data":[1,2]}"#]),
    ("len([BODY].name) == 3", &[r#"{"name":"bob"}"#], &[r#"{"name":"john"}"#, "{}"]),
    ("len([BODY].o) == 7", &[r#"{"o": { "a": 1 }}"#], &[r#"{"o":{}}"#]),
    ("len([BODY]) > 2", &["abc", "[1,2,3]"], &["ab", "[100,200]"]),
    ("has([BODY].users) == true", &[r#"{"users":[]}"#], &["{}", r#"{"users":null}"#]),
    ("has([BODY].errors) == false", &["{}", r#"{"a":1}"#, r#"{"errors":null}"#], &[r#"{"errors":[]}"#]),
    ("has([BODY]) != true", &[" "], &["x"]),
];

async fn reply(Query(asked): Query<HashMap<String, String>>) -> (StatusCode, String) {
    let (status, body) = asked["reply"].split_once('|').unwrap_or(("200", &asked["reply"]));
    (status.parse().unwrap(), body.into())
}

#[tokio::test]
async fn a_monitor_passes_and_fails_where_gatus_would() {
    let address = belfry_testkit::serve(Router::new().fallback(reply)).await;
    let checker = Checker::new(Network::new(Policy::default()));
    for (condition, passing, failing) in CASES {
        for reply in passing.iter().chain(*failing) {
            let url =
                Url::parse_with_params(&format!("http://{address}/"), [("reply", reply)]).unwrap();
            let endpoint = json!({ "name": "It", "url": url.as_str(), "conditions": [condition] });
            let import = crate::read(&json!({ "endpoints": [endpoint] }).to_string());
            let notes = import.document.notes();
            assert!(notes.iter().all(|it| it.fate == Fate::Changed), "{condition}: {notes:?}");

            let (has_passed, message) = check(&checker, &import).await;
            assert_eq!(has_passed, passing.contains(reply), "{condition} on {reply}: {message}");
        }
    }
}

/// A Kuma monitor's type, keyword, inversion, JSONata and expected value, and bodies as above.
#[rustfmt::skip]
const KUMA_CASES: &[(&str, &[&str], &[&str])] = &[
    ("'keyword', 'Störung', 1, NULL, NULL", &["{}", r"<script>'St\u00f6rung'"], &["Störung", r#"{"a":"St\u00F6rung"}"#]),
    (r#"'keyword', '"ok","b"', 0, NULL, NULL"#, &[r#"["ok", "b"]"#, r#"["ok","b"]"#], &[r#"["ok", "c"]"#]),
    (r#"'keyword', '{"db":"ok"', 0, NULL, NULL"#, &[r#"{ "db": "ok" }"#], &[r#"{"db":"no"}"#]),
    ("'keyword', 'a/b 👍', 0, NULL, NULL", &["a/b 👍", r#"["a\/b \ud83d\udc4d"]"#], &["a/b"]),
    ("'json-query', NULL, 0, '$count(errors)', '0'", &["{}", r#"{"errors":[]}"#], &[r#"{"errors":[1]}"#, "oops"]),
];

#[tokio::test]
async fn a_monitor_passes_and_fails_where_kuma_would() {
    let address = belfry_testkit::serve(Router::new().fallback(reply)).await;
    let checker = Checker::new(Network::new(Policy::default()));
    for (row, passing, failing) in KUMA_CASES {
        for reply in passing.iter().chain(*failing) {
            let url =
                Url::parse_with_params(&format!("http://{address}/"), [("reply", reply)]).unwrap();
            let import = crate::kuma::import_of(&format!(
                "INSERT INTO monitor (name, url, type, keyword, invert_keyword, json_path, expected_value)
                 VALUES ('It', '{url}', {row})"
            ));
            let (has_passed, message) = check(&checker, &import).await;
            assert_eq!(has_passed, passing.contains(reply), "{row} on {reply}: {message}");
        }
    }
}

/// Whether the first monitor passes, and its message.
async fn check(checker: &Checker, import: &Import) -> (bool, String) {
    let monitors = import.document.section(Section::Monitors);
    let mut fields = monitors[0].as_object().unwrap().clone();
    fields.retain(|name, _| Settings::defaults().contains_key(name));
    let settings = Settings::parse(fields).unwrap();
    let check = checker.run(&settings, Duration::from_secs(20), Time::EPOCH).await;
    (check.outcome == Outcome::Passed, check.message)
}
