//! Each tool's arguments, from which come both its schema and its refusals.

use belfry_domain::Time;
use serde_json::{Map, Value, json};

use self::Kind::{Date, Flag, Impacts, Integers, Number, OneOf, Text, UpTo};

#[derive(Clone, Copy)]
enum Kind {
    Number,
    UpTo(i64),
    Text(usize),
    OneOf(&'static [&'static str]),
    Flag,
    Date,
    Integers,
    Impacts,
}

/// A name that ends in `?` is optional.
type Arguments = &'static [(&'static str, Kind)];

const STATUSES: [&str; 4] = ["investigating", "identified", "monitoring", "resolved"];
const STATUS: (&str, Kind) = ("status", OneOf(&STATUSES));
const MESSAGE: (&str, Kind) = ("message", Text(usize::MAX));
const MONITOR: (&str, Kind) = ("monitorId", Number);
const REPORT: (&str, Kind) = ("statusReportId", Number);
const PAGE: (&str, Kind) = ("page?", Number);
const RANGE: (&str, Kind) = ("timeRange?", OneOf(&["1d", "7d", "14d"]));
const IMPACTS: (&str, Kind) = ("componentImpacts?", Impacts);
const DATE: (&str, Kind) = ("date?", Date);
const NOTIFY: (&str, Kind) = ("notify", Flag);

#[rustfmt::skip]
const TOOLS: &[(&str, Arguments)] = &[
    ("list_status_pages", &[]),
    ("list_page_components", &[("pageId?", Number)]),
    ("list_status_reports", &[("filter?", OneOf(&["active", "all"])), ("pageId?", Number), PAGE, ("perPage?", UpTo(200))]),
    ("create_status_report", &[("title", Text(256)), STATUS, MESSAGE, ("pageId", Number), ("pageComponentIds?", Integers), IMPACTS, DATE, NOTIFY]),
    ("add_status_report_update", &[REPORT, STATUS, MESSAGE, IMPACTS, DATE, NOTIFY]),
    ("update_status_report", &[REPORT, ("title?", Text(256)), ("status?", OneOf(STATUSES.split_at(3).0)), ("pageComponentIds?", Integers)]),
    ("resolve_status_report", &[REPORT, MESSAGE, DATE, NOTIFY]),
    ("list_maintenances", &[("pageId?", Number), PAGE, ("perPage?", UpTo(200))]),
    ("list_monitors", &[PAGE, ("perPage?", UpTo(50))]),
    ("get_monitor", &[MONITOR]),
    ("get_monitor_status", &[MONITOR]),
    ("get_monitor_summary", &[MONITOR, RANGE]),
    ("list_response_logs", &[MONITOR, RANGE, ("limit?", UpTo(100)), ("offset?", Number)]),
    ("get_response_log", &[MONITOR, ("logId", Text(usize::MAX))]),
];

pub(super) fn is_write(tool: &str) -> bool {
    !tool.starts_with("list_") && !tool.starts_with("get_")
}

/// A read key does not even see the tools that write.
fn offered(may_write: bool) -> impl Iterator<Item = (&'static str, Arguments)> {
    TOOLS.iter().copied().filter(move |(name, _)| may_write || !is_write(name))
}

pub(super) fn descriptions(may_write: bool) -> Value {
    let describe = |(name, arguments): (&str, Arguments)| {
        let properties = arguments.iter().map(|(name, it)| (name.replace('?', ""), it.schema()));
        let required = arguments.iter().map(|(name, _)| *name).filter(|name| !name.ends_with('?'));
        let schema = json!({
            "type": "object",
            "properties": properties.collect::<Map<_, _>>(),
            "required": required.collect::<Value>(),
        });
        json!({ "name": name, "inputSchema": schema })
    };
    offered(may_write).map(describe).collect()
}

/// Unknown arguments pass, and a null does not.
pub(super) fn check(tool: &str, arguments: &Value, may_write: bool) -> Result<(), String> {
    let known = offered(may_write).find(|(name, _)| *name == tool);
    let (_, expected) = known.ok_or_else(|| format!("MCP error -32602: Tool {tool} not found"))?;
    let faulty = expected.iter().find(|(name, kind)| match arguments.get(name.replace('?', "")) {
        Some(value) => !kind.accepts(value),
        None => !name.ends_with('?'),
    });
    let path = match faulty {
        _ if !arguments.is_object() => json!([]),
        Some((name, _)) => json!([name.replace('?', "")]),
        None => return Ok(()),
    };
    let issues = json!([{ "path": path }]);
    Err(format!(
        "MCP error -32602: Input validation error: Invalid arguments for tool {tool}: {issues}"
    ))
}

impl Kind {
    fn accepts(self, value: &Value) -> bool {
        let each =
            |test: fn(&Value) -> bool| value.as_array().is_some_and(|it| it.iter().all(test));
        match self {
            Number => value.is_i64(),
            UpTo(most) => value.as_i64().is_some_and(|number| (1..=most).contains(&number)),
            Text(most) => {
                value.as_str().is_some_and(|it| (1..=most).contains(&it.encode_utf16().count()))
            }
            OneOf(words) => words.iter().any(|word| value == word),
            Flag => value.is_boolean(),
            Date => {
                value.as_str().is_some_and(|it| it.ends_with('Z') && it.parse::<Time>().is_ok())
            }
            Integers => each(Value::is_i64),
            Impacts => each(|it| {
                let impacts =
                    &["operational", "degraded_performance", "partial_outage", "major_outage"];
                it["pageComponentId"].is_i64() && OneOf(impacts).accepts(&it["impact"])
            }),
        }
    }

    fn schema(self) -> Value {
        match self {
            Number => json!({ "type": "integer" }),
            UpTo(most) => json!({ "type": "integer", "maximum": most }),
            Text(_) | Date | OneOf(_) => json!({ "type": "string" }),
            Flag => json!({ "type": "boolean" }),
            Integers | Impacts => json!({ "type": "array" }),
        }
    }
}
