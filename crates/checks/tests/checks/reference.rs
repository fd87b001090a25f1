//! The reference of monitor settings, made from their schemas.

use belfry_checks::{MonitorType, Settings};
use belfry_domain::word::Word;
use itertools::Itertools;
use serde_json::Value;

const OPENING: &str = "# Monitor settings

The fields that each monitor type takes besides `monitor_type` and `target`. [Monitors](monitors.md) explains the types.
This page is generated: `UPDATE_DOCS=1 cargo test -p belfry-checks reference` rewrites it.
";

fn row(name: &str, schema: &Value) -> String {
    let choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut values = choices.map(|choice| format!("`{choice}`")).join(", ");
    if values.is_empty() {
        values = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap().to_owned();
    }
    if let Some(most) = schema.get("maximum") {
        values += &format!(", up to {most}");
    }
    let default = match &schema["default"] {
        Value::Null => String::new(),
        default => format!("`{}`", default.to_string().trim_matches('"')),
    };
    format!("| `{name}` | {values} | {default} | {} |\n", schema["description"].as_str().unwrap())
}

#[test]
fn the_reference_is_current() {
    let types_with = |name: &String| {
        let types = MonitorType::ALL.iter().filter(|it| it.fields().contains(name));
        types.map(|it| format!("`{it}`")).join(", ")
    };
    let mut page = OPENING.to_owned();
    let fields = Settings::properties().iter().chunk_by(|(name, _)| types_with(name));
    for (types, fields) in fields.into_iter().filter(|(types, _)| !types.is_empty()) {
        page +=
            &format!("\n## {types}\n\n| Field | Values | Default | Meaning |\n|---|---|---|---|\n");
        page.extend(fields.map(|(name, schema)| row(name, schema)));
    }
    belfry_testkit::assert_current("docs/monitor-settings.md", &page);
}
