//! A configuration document: its variables, the lines of its mistakes, and each monitor's settings.

use belfry_checks::{Mode, Settings};
use belfry_domain::Time;
use belfry_domain::secret::reveal;
use belfry_domain::time::MINUTE;
use belfry_ops::config::{self, variables};
use serde_json::Value;

use crate::{Target, on_text, texts};

pub const TARGET: Target = Target {
    name: "config",
    start: || on_text(run),
    seeds: || {
        texts(&[
            "x-a: &a { target: 'https://ann:${KEY}@a.test/?k=$${B}' }\nmonitors:\n  - <<: *a\n    \
             accepted_status_codes: 200-299,404\n    proxy_url: socks5://b.test:1\n",
            "monitors: [{ monitor_type: push, cron: '*/5 2 L * 1-5', timezone: Europe/Berlin }]",
            "monitors: [{ monitor_type: postgres, target: 'postgres://a:b@[::1]:5/d?sslmode=require' }]",
            "monitors: [{ monitor_type: snmp, target: 'snmp://a.test/1.3.6.1' }, { target: '${' }]",
            r#"{"monitors":[{"monitor_type":"http_flow","target":"http://a.test","steps":[
               {"url":"/a","extract":[{"name":"t","source":"body","property":"(a)"}]},{"url":"/{{t}}"}]}]}"#,
        ])
    },
};

fn run(text: &str) {
    let Ok(mut document) = config::parse(text) else { return };
    let mut escaped = document.clone();
    variables::escape(&mut escaped);
    variables::fill(&mut escaped, None).unwrap();
    assert_eq!(escaped, document, "filling undoes escaping");

    let lookup: variables::Lookup = |name| (name == "KEY").then(|| "a${B}".into());
    if let Err(problems) = variables::fill(&mut document, Some(lookup)) {
        config::with_lines(problems, text);
    }
    let monitors =
        document["monitors"].as_array().into_iter().flatten().filter_map(Value::as_object);
    for settings in monitors.flat_map(|fields| Settings::parse(fields.clone())) {
        let stored = serde_json::from_value(reveal(&settings)).unwrap();
        assert!(Settings::parse(stored).is_ok(), "what is stored can be read again");
        if let Mode::Push(schedule) = settings.mode() {
            assert!(schedule.deadline(Time::EPOCH, MINUTE) > Time::EPOCH);
        }
    }
}
