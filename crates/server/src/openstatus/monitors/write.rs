//! Adding and changing monitors. A new one gets OpenStatus's defaults, and a change keeps whatever
//! it leaves out or cannot say.

use belfry_domain::id::{LocationId, MonitorId};
use belfry_domain::secret::MASK;
use belfry_ops::monitors::{CreateMonitor, MonitorFields, MonitorView, UpdateMonitor};
use belfry_ops::{Error, Result, Writing};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::assertions::{Assertion, LISTS, RecordAssertion};
use super::read::{job_of, message};
use super::regions::{Atlas, Places};
use super::{Job, PERIODICITIES, setting};
use crate::openstatus::given;
use crate::openstatus::refusal::{refuse, renaming, required};

const TIMEOUT_SECONDS: u32 = 45;
const RETRIES: u32 = 3;
/// What passes without an assertion on the status. Belfry's own default takes redirects too.
const ACCEPTED: &str = "200-299";

#[derive(Deserialize)]
pub struct Request {
    id: Option<MonitorId>,
    #[serde(default)]
    monitor: Wanted,
}

/// The fields of all three messages.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wanted {
    name: Option<String>,
    description: Option<String>,
    #[serde(alias = "uri")]
    url: Option<String>,
    active: Option<bool>,
    periodicity: Option<String>,
    timeout: Option<u32>,
    degraded_at: Option<u32>,
    retry: Option<u32>,
    regions: Vec<String>,
    private_location_ids: Vec<LocationId>,
    method: Option<String>,
    body: Option<String>,
    follow_redirects: Option<bool>,
    headers: Vec<Header>,
    status_code_assertions: Vec<Assertion>,
    body_assertions: Vec<Assertion>,
    header_assertions: Vec<Assertion>,
    record_assertions: Vec<RecordAssertion>,
    public: bool,
    open_telemetry: Map<String, Value>,
}

#[derive(Deserialize)]
struct Header {
    key: String,
    #[serde(default)]
    value: String,
}

impl Wanted {
    fn fields(&self, old: Option<&MonitorView>, atlas: &Atlas) -> Result<Map<String, Value>> {
        refuse(&[
            ("public", self.public, "a monitor is shown only by a page's component"),
            ("openTelemetry", !self.open_telemetry.is_empty(), "figures are read from /metrics"),
        ])?;
        let interval = PERIODICITIES.iter().find(|it| Some(it.0) == self.periodicity.as_deref());
        let interval = interval.map(|(_, seconds)| *seconds);
        let usual_timeout = old.and_then(|it| it.rules.timeout_seconds).unwrap_or(TIMEOUT_SECONDS);
        let timeout = self.timeout.map(|millis| millis.div_ceil(1000));
        let record = RecordAssertion::own(&self.record_assertions)?;
        let mut fields = given(json!({
            "name": self.name,
            "description": self.description,
            "target": self.url,
            "active": self.active,
            "interval_seconds": interval,
            "timeout_seconds": timeout.or(interval.map(|interval| interval.min(usual_timeout))),
            "retries": self.retry,
            "locations": self.locations(old, atlas)?,
            "http_method": self.method,
            "http_body": self.body,
            "http_body_encoding": self.needs_raw_body(old).then_some("raw"),
            "http_headers": self.headers()?,
            "assertions": self.assertions(old),
            "dns_record_type": record.map(|it| it.0),
            "dns_expected": record.map(|it| it.1),
        }));

        // For these, null asks for Belfry's default.
        if let Some(millis) = self.degraded_at {
            fields.insert("degraded_after_ms".into(), json!((millis > 0).then_some(millis)));
        }
        let follows = old.is_none_or(|it| setting(it, "max_redirects") != 0);
        if self.follow_redirects.is_some_and(|wanted| wanted != follows) {
            fields.insert("max_redirects".into(), json!(follows.then_some(0)));
        }
        if !self.status_code_assertions.is_empty() {
            let codes = old.and_then(|it| it.settings.0.get("accepted_status_codes"));
            if codes.is_some_and(|codes| codes != ACCEPTED) {
                let reason = "would also have to agree with this monitor's accepted_status_codes, \
                              which this API cannot show; change those over REST or in the web app";
                return Err(Error::invalid("statusCodeAssertions", reason));
            }
            fields.insert("accepted_status_codes".into(), Value::Null);
        }
        Ok(fields)
    }

    fn locations(&self, old: Option<&MonitorView>, atlas: &Atlas) -> Result<Option<Vec<String>>> {
        let (regions, private) = (self.regions.clone(), self.private_location_ids.clone());
        if regions.is_empty() && private.is_empty() {
            return Ok(None);
        }
        let old = old.map(|it| atlas.places(&it.links.locations)).unwrap_or_default();
        let regions = if regions.is_empty() { old.regions } else { regions };
        let private = if private.is_empty() { old.private } else { private };
        atlas.names(&Places { regions, private }).map(Some)
    }

    /// OpenStatus sends any text, while Belfry insists on JSON unless it is told otherwise.
    fn needs_raw_body(&self, old: Option<&MonitorView>) -> bool {
        let is_other = |body: &str| body != MASK && serde_json::from_str::<Value>(body).is_err();
        self.body.as_deref().is_some_and(is_other)
            && old.is_none_or(|it| setting(it, "http_body_encoding") == "json")
    }

    fn headers(&self) -> Result<Option<Map<String, Value>>> {
        if !self.headers.iter().map(|it| it.key.to_lowercase()).all_unique() {
            return Err(Error::invalid("headers", "must name each header only once"));
        }
        let headers = self.headers.iter().map(|it| (it.key.clone(), json!(it.value)));
        Ok((!self.headers.is_empty()).then(|| headers.collect()))
    }

    /// Each list that is given replaces the assertions that it showed.
    fn assertions(&self, old: Option<&MonitorView>) -> Option<Vec<Value>> {
        let old = old.and_then(|it| setting(it, "assertions").as_array());
        let mut all = old.cloned().unwrap_or_default();
        let lists = [&self.status_code_assertions, &self.body_assertions, &self.header_assertions];
        for (list, (_, source)) in lists.iter().zip(LISTS).filter(|(list, _)| !list.is_empty()) {
            all.retain(|own| Assertion::of(own, source).is_none());
            all.extend(list.iter().map(|it| it.own(source)));
        }
        lists.iter().any(|list| !list.is_empty()).then_some(all)
    }
}

fn names(job: Job) -> [(&'static str, &'static str); 10] {
    [
        ("target", if job == Job::Http { "url" } else { "uri" }),
        ("timeout_seconds", "timeout"),
        ("degraded_after_ms", "degradedAt"),
        ("retries", "retry"),
        ("locations", "regions"),
        ("http_method", "method"),
        ("http_body", "body"),
        ("http_headers", "headers"),
        ("dns_record_type", "recordAssertions"),
        ("dns_expected", "recordAssertions"),
    ]
}

pub async fn create(cx: &mut Writing<'_>, job: Job, request: Request) -> Result<Value> {
    required("periodicity", request.monitor.periodicity.as_ref())?;
    let atlas = Atlas::load(&mut cx.tx).await?;
    let mut fields = given(json!({
        "monitor_type": job,
        "active": false,
        "retries": RETRIES,
        "accepted_status_codes": (job == Job::Http).then_some(ACCEPTED),
    }));
    fields.extend(request.monitor.fields(None, &atlas)?);
    let write = CreateMonitor { fields: MonitorFields(fields) };
    let monitor = cx.perform(write).await.map_err(renaming(&names(job)))?;
    Ok(json!({ "monitor": message(&monitor, &atlas) }))
}

pub async fn update(cx: &mut Writing<'_>, job: Job, request: Request) -> Result<Value> {
    let id = required("id", request.id)?;
    let mut monitor = MonitorView::load(&mut cx.tx, cx.actor, id).await?;
    let its_job = job_of(&monitor)?;
    if its_job != job {
        return Err(Error::invalid("id", format!("monitor {id} is of type {its_job}, not {job}")));
    }
    let atlas = Atlas::load(&mut cx.tx).await?;
    let fields = request.monitor.fields(Some(&monitor), &atlas)?;
    if !fields.is_empty() {
        let write = UpdateMonitor { id, patch: fields.into() };
        monitor = cx.perform(write).await.map_err(renaming(&names(job)))?;
    }
    Ok(json!({ "monitor": message(&monitor, &atlas) }))
}
