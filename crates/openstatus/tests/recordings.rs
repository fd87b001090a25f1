//! Holds the OpenStatus stand-in to exchanges recorded with a real server: each request is sent to
//! it in order, at its recorded time, and the replies must be the same.
//!
//! Three things are not compared, since Belfry reads none of them: a request's id and docs link in
//! an error, a log's headers, and the wording of a validation error beyond its tool and field.

use std::sync::{Arc, Mutex};
use std::{env, fs};

use belfry_domain::Time;
use belfry_net::{Chooser, Clock, Network, Policy};
use belfry_testkit::openstatus::{
    Component, Log, Monitor, OpenStatus, READ_KEY, WRITE_KEY, Workspace,
};
use serde_json::{Value, json};

/// The real server's tools that neither Belfry nor its model may call.
const UNUSED_TOOLS: [&str; 5] = [
    "create_maintenance",
    "list_notifications",
    "list_private_locations",
    "list_audit_logs",
    "get_audit_log",
];

/// Why a recording is not replayed: each is of a call that Belfry never makes.
fn out_of_scope(number: u32) -> Option<&'static str> {
    match number {
        10 => Some("the idle event stream of GET /mcp"),
        69 => Some("reading a report over REST"),
        78 | 79 => Some("listing reports over RPC"),
        71..=77 | 80..=82 | 84 | 86..=89 => Some("writing over RPC"),
        90..=93 => Some("RPC in binary"),
        _ => None,
    }
}

#[tokio::test]
async fn the_stand_in_answers_as_the_real_server_did() {
    let folder = env::var("RECORDINGS").expect("RECORDINGS names the folder of recordings");
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let now = Arc::new(Mutex::new(Time::EPOCH));
    let clock = Clock::new({
        let now = now.clone();
        move || *now.lock().unwrap()
    });
    let server = OpenStatus::start_with(recorded_workspace(), clock).await;
    let network = Network::new(Policy::default());
    let http = network.http(Chooser::Operator);

    let (mut replayed, mut different) = (0, Vec::new());
    for file in &files {
        let name = file.file_stem().unwrap().to_str().unwrap();
        if let Some(reason) = out_of_scope(name[..2].parse().unwrap()) {
            println!("out of scope: {name} ({reason})");
            continue;
        }
        let recording: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let (asked, answered) = (&recording["request"], &recording["response"]);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let date = httpdate::parse_http_date(&text(&answered["headers"]["date"])).unwrap();
        *now.lock().unwrap() = Time::EPOCH + date.duration_since(std::time::UNIX_EPOCH).unwrap();

        let url = format!("{}{}", server.url, text(&asked["path"]));
        let mut request = http.request(text(&asked["method"]).parse().unwrap(), &url);
        for (header, value) in asked["headers"].as_object().unwrap() {
            request = match header.as_str() {
                "host" | "connection" | "content-length" => request,
                "x-openstatus-key" => request.header(header, key_for(&text(value), &server)),
                _ => request.header(header, text(value)),
            };
        }
        let reply = http.send(request.body(text(&asked["body"]))).await.unwrap();

        let kind = |content_type: &str| content_type.split(';').next().unwrap().to_owned();
        let content_type = reply.headers.get("content-type").map_or("", |it| it.to_str().unwrap());
        let ours = (reply.status.as_u16(), kind(content_type), messages(&reply.text()));
        let real = (
            answered["status"].clone(),
            kind(&text(&answered["headers"]["content-type"])),
            messages(&text(&answered["body"])),
        );
        let (ours, real) = (json!(ours), json!(real));
        if !is_same(&ours, &real) {
            different.push(format!("{name}\n  real: {real}\n  ours: {ours}"));
        }
        replayed += 1;
    }
    println!("replayed {replayed} of {} recordings", files.len());
    assert!(replayed > 0 && different.is_empty(), "{}", different.join("\n"));
}

/// The recorded keys are a read key, a write key, and a key of a workspace on the free plan.
fn key_for(recorded: &str, server: &OpenStatus) -> String {
    let is = |letter: &str| recorded == format!("os_{}", letter.repeat(32));
    server.workspace().is_on_free_plan = is("c");
    let key = if is("b") {
        WRITE_KEY
    } else if is("a") || is("c") {
        READ_KEY
    } else {
        recorded
    };
    key.into()
}

/// Times may be a second apart, since a recording's `Date` header can lag its write by that much.
fn is_same(ours: &Value, real: &Value) -> bool {
    let millis = |value: &Value| Some(value.as_str()?.parse::<Time>().ok()?.millis());
    match (ours, real) {
        (Value::Array(ours), Value::Array(real)) => {
            ours.len() == real.len() && ours.iter().zip(real).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(ours), Value::Object(real)) => {
            let has = |(name, field)| real.get(name).is_some_and(|real| is_same(field, real));
            ours.len() == real.len() && ours.iter().all(has)
        }
        _ => {
            ours == real
                || millis(ours).zip(millis(real)).is_some_and(|(a, b)| a.abs_diff(b) == 1000)
        }
    }
}

/// The JSON in a body, whether plain or in events, reduced to what is compared.
fn messages(body: &str) -> Vec<Value> {
    let lines = body.lines().filter(|line| !line.is_empty() && *line != "event: message");
    let parsed = lines.map(|line| serde_json::from_str(line.trim_start_matches("data: ")).unwrap());
    parsed.map(comparable).collect()
}

fn comparable(mut message: Value) -> Value {
    if let Some(fields) = message.as_object_mut() {
        fields.retain(|name, _| name != "docs" && name != "requestId");
    }
    if let Some(text) = message.pointer_mut("/result/content/0/text") {
        let written = text.as_str().unwrap().to_owned();
        *text = match written.split_once(": [").filter(|_| written.contains("validation error")) {
            Some((heading, issues)) => {
                let issues: Value = serde_json::from_str(&format!("[{issues}")).unwrap();
                json!([heading, issues[0]["path"]])
            }
            None => serde_json::from_str(&written).unwrap_or(json!(written)),
        };
    }
    for output in ["/result/structuredContent", "/result/content/0/text"] {
        message.pointer_mut(&format!("{output}/headers")).map(Value::take);
    }
    let Some(tools) = message.pointer_mut("/result/tools").and_then(Value::as_array_mut) else {
        return message;
    };
    tools.retain(|tool| !UNUSED_TOOLS.iter().any(|unused| tool["name"] == *unused));
    for tool in tools {
        let schema = &tool["inputSchema"];
        // The stand-in has no breakdown by region, which nothing asks for.
        let properties = schema["properties"].as_object().unwrap().iter();
        let properties = properties.filter(|(name, _)| *name != "regions");
        let types: Value = properties.map(|(name, it)| (name, it["type"].clone())).collect();
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        *tool = json!({ "name": tool["name"], "types": types, "required": required });
    }
    message
}

/// The workspace as it stood when the recordings were made.
fn recorded_workspace() -> Workspace {
    let mut workspace = Workspace::with_page([]);
    workspace.pages = [(1, "Acme Public", "acme"), (2, "Acme Partners", "acme-partners")]
        .map(|(id, title, slug)| (id, title.into(), slug.into()))
        .into();
    let names = ["API", "Web", "Auth"].map(String::from).into_iter();
    let names = names.chain((4..=25).map(|id| format!("svc{id}")));
    workspace.monitors = (1..).zip(names).map(|(id, name)| (id, Monitor::new(&name))).collect();
    let component =
        |id, name: &str, page, monitor| Component { id, name: name.into(), page, monitor };
    workspace.components = vec![
        component(1, "API", 1, Some(1)),
        component(5, "Partner Auth", 2, Some(3)),
        component(2, "Web", 1, Some(2)),
        component(3, "Auth", 1, Some(3)),
        component(4, "Billing", 1, None),
    ];
    let others = (4..=23).map(|id| component(id + 2, &format!("svc{id}"), 2, Some(id)));
    workspace.components.extend(others);
    workspace.monitor(24).unwrap().job_type = "tcp";

    let api = workspace.monitor(1).unwrap();
    api.states = [("ams", "error"), ("iad", "error"), ("syd", "active")].into();
    api.summary = [4310, 6, 4, 140, 165, 210, 260, 900];
    let tick = "2027-01-02T07:18:00Z".parse().unwrap();
    let log = |region, status, status_code, latency, message: Option<&str>| Log {
        region,
        status,
        status_code,
        latency,
        tick,
        message: message.map(Into::into),
    };
    api.logs = vec![
        log("ams", "error", Some(503), 2400, Some("Service Unavailable")),
        log("iad", "error", None, 45_000, Some("Timeout after 45000 ms")),
        log("syd", "success", Some(200), 140, None),
        log("ams", "success", Some(200), 140, None),
    ];
    workspace
}
