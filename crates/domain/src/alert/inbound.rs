//! Other monitoring systems' alerts, and which `external` monitors each one is about.

use std::collections::{BTreeMap, HashMap};

use crate::check::Outcome;
use crate::id::MonitorId;
use crate::monitor::Status;
use crate::{Cause, Check, Time, word_enum};

/// The label that every alert has, and that a target without `=` is compared with.
pub const NAME: &str = "name";

word_enum! {
    /// Whose webhooks a source reads.
    pub enum SourceKind {
        OpenStatus = "openstatus",
        Alertmanager = "alertmanager",
        Grafana = "grafana",
        UptimeKuma = "uptime_kuma",
        Gatus = "gatus",
        VigilantVole = "vigilant_vole",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Incoming {
    /// The same each time that its source speaks of the same thing.
    pub fingerprint: String,
    pub labels: BTreeMap<String, String>,
    /// `Down`, `Degraded` or `Up`.
    pub status: Status,
    /// By the sender's clock, from a sender whose messages can pass each other.
    pub at: Option<Time>,
    pub message: String,
}

/// External monitors' targets, filed so that matching an alert costs only its own labels.
#[derive(Debug, Default)]
pub struct Selectors<'a>(HashMap<Label<'a>, Vec<(MonitorId, Vec<Label<'a>>)>>);

type Label<'a> = (&'a str, &'a str);

/// What an alert must have. `target` is `label=value,label=value`, or an alert's name, or empty for
/// the monitor's name.
pub fn wanted_labels<'a>(name: &'a str, target: &'a str) -> Vec<Label<'a>> {
    let pair =
        |pair: &'a str| pair.split_once('=').map(|(key, value)| (key.trim(), unquoted(value)));
    match target.split(',').map(pair).collect() {
        Some(labels) => labels,
        None if target.is_empty() => vec![(NAME, name)],
        None => vec![(NAME, target)],
    }
}

impl<'a> Selectors<'a> {
    pub fn add(&mut self, monitor: MonitorId, name: &'a str, target: &'a str) {
        let wanted = wanted_labels(name, target);
        // The last label is usually the most telling: `alertname=Down,instance=web-1`.
        self.0.entry(wanted[wanted.len() - 1]).or_default().push((monitor, wanted));
    }

    pub fn matching(&self, alert: &'a Incoming) -> impl Iterator<Item = MonitorId> {
        let has = |&(key, value): &Label| alert.labels.get(key).is_some_and(|it| it == value);
        let filed = alert.labels.iter().filter_map(|(key, value)| self.0.get(&(key, value)));
        filed.flatten().filter(move |(_, wanted)| wanted.iter().all(has)).map(|(id, _)| *id)
    }
}

fn unquoted(value: &str) -> &str {
    value.trim().trim_matches('"')
}

/// What the latest word of each of a monitor's alerts adds up to: the worst of them.
pub fn verdict(alerts: &[(Status, String)], now: Time) -> Check {
    let worst = [(Status::Down, Cause::Reported), (Status::Degraded, Cause::Slow)];
    for (status, cause) in worst {
        let mut firing = alerts.iter().filter(|(it, _)| *it == status);
        if let Some((_, first)) = firing.next() {
            let message = match firing.count() {
                0 => first.clone(),
                more => format!("{first} (and {more} more)"),
            };
            return Check::new(now, Outcome::Failed(cause), message);
        }
    }
    Check::new(now, Outcome::Passed, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_labels_that_must_all_match_or_else_a_name() {
        let labels = [(NAME, "Down, again"), ("instance", "web-1"), ("env", "prod")];
        let alert = Incoming {
            fingerprint: String::new(),
            labels: labels.map(|(key, value)| (key.into(), value.into())).into(),
            status: Status::Down,
            at: None,
            message: String::new(),
        };
        for (name, target, matches) in [
            ("Down, again", "", true),
            ("Down, again", "Other", false),
            ("Web", "", false),
            ("Web", "Down, again", true),
            ("Web", "env=prod, instance=\"web-1\"", true),
            ("Web", "env=test,instance=web-1", false),
        ] {
            let mut selectors = Selectors::default();
            selectors.add(MonitorId(1), name, target);
            assert_eq!(selectors.matching(&alert).count(), usize::from(matches), "{target}");
        }
    }
}
