//! A monitor's settings, masked.

use belfry_checks::MonitorType;
use belfry_domain::id::{ChannelId, LocationId, MonitorId, TagId};
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use belfry_ops::monitors::MonitorView;
use belfry_ops::{About, Error, Operation, Query, Reading, Result};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::assertions::{Assertion, LISTS, RecordAssertion};
use super::regions::Atlas;
use super::{Job, PERIODICITIES, State, job_type, setting, text};
use crate::openstatus::paging::{PageNumber, Paged, Part, PerPage, page_of};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Basics {
    id: MonitorId,
    name: String,
    url: String,
    job_type: String,
    active: bool,
    /// `30s`, `1m`, `5m`, `10m`, `30m`, `1h` or `other`.
    periodicity: &'static str,
    /// The locations that check it. `server` is Belfry itself.
    regions: Vec<String>,
}

impl From<&MonitorView> for Basics {
    fn from(it: &MonitorView) -> Self {
        let periodicity =
            PERIODICITIES.iter().find(|(_, every)| *every == it.rules.interval_seconds);
        Self {
            id: it.id,
            name: it.name.clone(),
            url: text(it, "target").to_owned(),
            job_type: job_type(text(it, "monitor_type")).to_owned(),
            active: it.active,
            periodicity: periodicity.map_or("other", |(word, _)| word),
            regions: it.links.locations.clone(),
        }
    }
}

/// Newest first.
async fn ids_of(cx: &mut Reading<'_>, is_listed: fn(&str) -> bool) -> Result<Vec<MonitorId>> {
    let types = MonitorType::ALL.iter().map(|it| it.as_str()).filter(|it| is_listed(it));
    let types = types.collect_vec();
    Ok(cx.db.monitors_of_types(&types).await?)
}

async fn newest_first(cx: &mut Reading<'_>, ids: &[MonitorId]) -> Result<Vec<MonitorView>> {
    Ok(MonitorView::load_all(&mut cx.db, cx.actor, ids).await?.into_iter().rev().collect())
}

/// List monitors, newest first.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListMonitors {
    page: PageNumber,
    per_page: PerPage<25, 50>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    #[serde(flatten)]
    basics: Basics,
    tags: Vec<String>,
    /// 1 while it is down, and otherwise 0.
    active_incident_count: u32,
}

impl Operation for ListMonitors {
    const ABOUT: About = About::viewer("list_monitors").tool();
    type Output = Paged<Listed>;
}

impl Query for ListMonitors {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let ids = ids_of(cx, |_| true).await?;
        let (ids, pagination) = page_of(&ids, self.page, self.per_page);
        let items = newest_first(cx, ids).await?.into_iter().map(|it| Listed {
            basics: Basics::from(&it),
            tags: it.links.tags.into_iter().map(|tag| tag.name).collect(),
            active_incident_count: (it.status == Status::Down).into(),
        });
        Ok(Paged { items: items.collect(), pagination })
    }
}

/// Get one monitor's settings. Secrets are masked.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMonitor {
    monitor_id: MonitorId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Monitor {
    #[serde(flatten)]
    basics: Basics,
    method: Option<String>,
    /// In milliseconds, as is `degradedAfter`.
    timeout: u64,
    degraded_after: Option<u32>,
    retry: u32,
    follow_redirects: bool,
    /// Always false.
    public: bool,
    tags: Vec<Tag>,
    notifications: Vec<Notification>,
    /// Always empty, since every location is among `regions`.
    private_location_ids: Vec<LocationId>,
}

#[derive(Serialize, JsonSchema)]
struct Tag {
    id: TagId,
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Notification {
    id: ChannelId,
    name: String,
    provider: String,
}

impl From<&MonitorView> for Monitor {
    fn from(it: &MonitorView) -> Self {
        let is_http = Job::of(text(it, "monitor_type")) == Some(Job::Http);
        let tags = it.links.tags.iter().map(|tag| Tag { id: tag.id, name: tag.name.clone() });
        Self {
            basics: it.into(),
            method: is_http.then(|| text(it, "http_method").to_owned()),
            timeout: it.rules.timeout().as_millis() as u64,
            degraded_after: it.rules.degraded_after_ms,
            retry: it.rules.retries,
            follow_redirects: is_http && setting(it, "max_redirects") != 0,
            public: false,
            tags: tags.collect(),
            notifications: Vec::new(),
            private_location_ids: Vec::new(),
        }
    }
}

impl Operation for GetMonitor {
    const ABOUT: About = About::viewer("get_monitor").tool();
    type Output = Monitor;
}

impl Query for GetMonitor {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Monitor> {
        let monitor = MonitorView::load(&mut cx.db, cx.actor, self.monitor_id).await?;
        let mut channels = cx.db.channels().await?;
        channels
            .retain(|it| monitor.links.notifications.iter().any(|link| link.channel_id == it.id));
        let notifications = channels.into_iter().map(|it| Notification {
            id: it.id,
            name: it.fields.name,
            provider: it.fields.kind,
        });
        Ok(Monitor { notifications: notifications.collect(), ..Monitor::from(&monitor) })
    }
}

/// The fields of all three of Connect's messages.
pub(super) fn message(it: &MonitorView, atlas: &Atlas) -> Value {
    let places = atlas.places(&it.links.locations);
    let headers = setting(it, "http_headers").as_object().into_iter().flatten();
    let expected = setting(it, "dns_expected").as_str();
    let record =
        expected.map(|expected| RecordAssertion::of(text(it, "dns_record_type"), expected));

    let mut message = json!(Monitor::from(it));
    message["uri"] = message["url"].clone();
    message["description"] = json!(it.description);
    message["degradedAt"] = json!(it.rules.degraded_after_ms);
    message["status"] = json!(State::of(it.status));
    message["regions"] = json!(places.regions);
    message["privateLocationIds"] = json!(places.private);
    message["body"] = setting(it, "http_body").clone();
    message["headers"] =
        headers.map(|(key, value)| json!({ "key": key, "value": value })).collect();
    message["recordAssertions"] = json!(record.as_slice());
    for (list, source) in LISTS {
        let own = setting(it, "assertions").as_array().into_iter().flatten();
        message[list] = json!(own.filter_map(|own| Assertion::of(own, source)).collect_vec());
    }
    message
}

pub(super) fn job_of(it: &MonitorView) -> Result<Job> {
    let monitor_type = text(it, "monitor_type");
    Job::of(monitor_type).ok_or_else(|| {
        let id = it.id;
        Error::Conflict(format!(
            "monitor {id} is of type {monitor_type}; use /api/v1/monitors/{id}"
        ))
    })
}

pub async fn get(cx: &mut Reading<'_>, id: MonitorId) -> Result<Value> {
    let monitor = MonitorView::load(&mut cx.db, cx.actor, id).await?;
    let atlas = Atlas::load(&mut cx.db).await?;
    Ok(json!({ "monitor": { job_of(&monitor)?.as_str(): message(&monitor, &atlas) } }))
}

pub async fn list(cx: &mut Reading<'_>, part: Part) -> Result<Value> {
    let ids = ids_of(cx, |monitor_type| Job::of(monitor_type).is_some()).await?;
    let monitors = newest_first(cx, part.of(&ids)).await?;
    let atlas = Atlas::load(&mut cx.db).await?;
    let mut reply = json!({ "totalSize": ids.len() });
    for &job in Job::ALL {
        let alike = monitors.iter().filter(|it| job_of(it).is_ok_and(|its| its == job));
        reply[format!("{job}Monitors")] = alike.map(|it| message(it, &atlas)).collect();
    }
    Ok(reply)
}
