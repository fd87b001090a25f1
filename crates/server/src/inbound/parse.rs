//! Each source's webhook, read into alerts. Unknown fields are ignored, since senders keep adding
//! them. A sender's test, and news that is not a status, give no alert.

use std::collections::BTreeMap;

use belfry_domain::alert::inbound::{Incoming, NAME, SourceKind};
use belfry_domain::monitor::Status;
use belfry_domain::secret::scrub;
use belfry_domain::text::{one_line, shorten};
use belfry_domain::{Problems, Time, problem, word_enum};
use belfry_net::random::digest;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const LONGEST_MESSAGE: usize = 500;
const MOST_ALERTS: usize = 10_000;

pub fn parse(kind: SourceKind, body: &[u8]) -> Result<Vec<Incoming>, Problems> {
    Ok(match kind {
        SourceKind::Alertmanager | SourceKind::Grafana => json::<Group>(body)?.alerts()?,
        SourceKind::OpenStatus => json::<OpenStatus>(body)?.alert().into_iter().collect(),
        SourceKind::UptimeKuma => json::<Kuma>(body)?.alert().into_iter().collect(),
        SourceKind::VigilantVole => json::<Vole>(body)?.alert().into_iter().collect(),
        SourceKind::Gatus => vec![gatus(&String::from_utf8_lossy(body))?],
    })
}

fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problems> {
    problem::parse(&mut serde_json::Deserializer::from_slice(body))
}

/// `identity` is whatever stays the same from a failure to its recovery.
fn incoming(identity: &str, labels: &[(&str, &str)], status: Status, message: &str) -> Incoming {
    let line = one_line(&scrub(message, &[]));
    let label = |&(name, value): &(&str, &str)| (name.to_owned(), scrub(value, &[]));
    Incoming {
        fingerprint: hex::encode(digest(identity)),
        labels: labels.iter().map(label).collect(),
        status,
        at: None,
        message: shorten(&line, LONGEST_MESSAGE).into(),
    }
}

/// Alertmanager's and Grafana's. Each sends a group's messages one at a time, so they need no time.
#[derive(Deserialize)]
struct Group {
    alerts: Vec<GroupAlert>,
}

#[derive(Deserialize)]
struct GroupAlert {
    status: GroupStatus,
    labels: BTreeMap<String, String>,
    annotations: Option<BTreeMap<String, String>>,
}

word_enum! {
    enum GroupStatus {
        Firing = "firing",
        Resolved = "resolved",
    }
}

impl Group {
    fn alerts(self) -> Result<Vec<Incoming>, Problems> {
        if self.alerts.len() > MOST_ALERTS {
            return Err(Problems::one("alerts", format!("must be at most {MOST_ALERTS}")));
        }
        Ok(self.alerts.iter().filter_map(GroupAlert::alert).collect())
    }
}

impl GroupAlert {
    fn alert(&self) -> Option<Incoming> {
        let label = |name| self.labels.get(name).map(String::as_str);
        let rule = label("alertname").unwrap_or_default();
        let is_test = rule == "TestAlert" && label("instance") == Some("Grafana");
        // These two are about Grafana's query, not about the service.
        if is_test || matches!(rule, "DatasourceNoData" | "DatasourceError") {
            return None;
        }
        let status = match (self.status, label("severity")) {
            (GroupStatus::Resolved, _) => Status::Up,
            (GroupStatus::Firing, Some("warning" | "info")) => Status::Degraded,
            (GroupStatus::Firing, _) => Status::Down,
        };
        let note = |name| self.annotations.as_ref()?.get(name).map(String::as_str);
        let message = note("summary").or(note("description")).unwrap_or(rule);
        let own = self.labels.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let name = (NAME, label("belfry_monitor").unwrap_or(rule));
        // An alert is its labels; the sender's `fingerprint` is only a hash of them.
        let identity = serde_json::to_string(&self.labels).ok()?;
        Some(incoming(&identity, &own.chain([name]).collect_vec(), status, message))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenStatus {
    monitor: RemoteMonitor,
    cron_timestamp: i64,
    status: OpenStatusStatus,
    status_code: Option<u16>,
    latency: Option<f64>,
    error_message: Option<String>,
}

word_enum! {
    enum OpenStatusStatus {
        Error = "error",
        Degraded = "degraded",
        Recovered = "recovered",
    }
}

#[derive(Deserialize)]
struct RemoteMonitor {
    id: i64,
    name: String,
    url: Option<String>,
}

impl RemoteMonitor {
    fn alert(&self, status: Status, at: Option<Time>, message: &str) -> Incoming {
        let id = self.id.to_string();
        let labels =
            [(NAME, &*self.name), ("id", &id), ("url", self.url.as_deref().unwrap_or_default())];
        Incoming { at, ..incoming(&id, &labels, status, message) }
    }
}

impl OpenStatus {
    fn alert(self) -> Option<Incoming> {
        let RemoteMonitor { id, name, url } = &self.monitor;
        if (*id, &**name, url.as_deref()) == (1, "test", Some("http://openstat.us")) {
            return None;
        }
        let (status, detail) = match self.status {
            OpenStatusStatus::Error => {
                (Status::Down, self.status_code.map(|it| format!("HTTP {it}")))
            }
            OpenStatusStatus::Degraded => {
                (Status::Degraded, self.latency.map(|it| format!("Took {it} ms")))
            }
            OpenStatusStatus::Recovered => (Status::Up, None),
        };
        let message = self.error_message.or(detail).unwrap_or_default();
        Some(self.monitor.alert(status, Some(Time::from_millis(self.cron_timestamp)), &message))
    }
}

#[derive(Deserialize)]
struct Kuma {
    /// Null in a test and in a certificate's notice, but never missing.
    #[serde(deserialize_with = "Option::deserialize")]
    heartbeat: Option<KumaHeartbeat>,
    monitor: Option<RemoteMonitor>,
}

#[derive(Deserialize)]
struct KumaHeartbeat {
    status: u8,
    /// UTC, with no zone.
    time: Option<String>,
    msg: Option<String>,
}

impl Kuma {
    fn alert(self) -> Option<Incoming> {
        let heartbeat = self.heartbeat?;
        let status = *[Status::Down, Status::Up].get(usize::from(heartbeat.status))?;
        let at = heartbeat.time.and_then(|time| format!("{time}Z").parse().ok());
        Some(self.monitor?.alert(status, at, &heartbeat.msg.unwrap_or_default()))
    }
}

#[derive(Deserialize)]
struct Vole {
    monitor: String,
    monitor_id: Option<i64>,
    target: Option<String>,
    status: String,
    message: Option<String>,
    occurred_at: Option<Time>,
}

impl Vole {
    fn alert(self) -> Option<Incoming> {
        let status = self.status.parse().ok();
        let status =
            status.filter(|it| matches!(it, Status::Down | Status::Degraded | Status::Up))?;
        let monitor = RemoteMonitor { id: self.monitor_id?, name: self.monitor, url: self.target };
        Some(monitor.alert(status, self.occurred_at, &self.message.unwrap_or_default()))
    }
}

/// Gatus has no payload of its own and escapes nothing that it fills in, so it is asked for plain
/// lines: the state, the group, the name, and then any text.
fn gatus(body: &str) -> Result<Incoming, Problems> {
    let mut lines = body.splitn(4, '\n').map(str::trim);
    let (status, group, name) = match lines.next_tuple() {
        Some(("TRIGGERED", group, name)) if !name.is_empty() => (Status::Down, group, name),
        Some(("RESOLVED", group, name)) if !name.is_empty() => (Status::Up, group, name),
        _ => {
            let expected = "the body must be the lines [ALERT_TRIGGERED_OR_RESOLVED], \
                            [ENDPOINT_GROUP] and [ENDPOINT_NAME], and then any text";
            return Err(Problems::one("", expected));
        }
    };
    let labels = [(NAME, name), ("group", group)];
    Ok(incoming(&format!("{group}\n{name}"), &labels, status, lines.next().unwrap_or_default()))
}
