//! Adding and editing a monitor. Its fields come from its type's schema.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::post;
use belfry_checks::{MonitorType, Settings};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Status};
use belfry_domain::secret;
use belfry_net::Endpoint;
use belfry_ops::alerts::channels::{ChannelView, ListChannels};
use belfry_ops::monitors::{
    CreateMonitor, GetMonitor, MonitorFields, MonitorView, ReplaceMonitor, TestMonitor, Trial,
};
use belfry_ops::{Error, Operation, Ops};
use serde_json::{Map, Value, json};
use url::Url;

use super::form;
use super::monitor_picker::MonitorPicker;
use super::pieces::Evidence;
use crate::web::buttons::refusal;
use crate::web::form::{Field, Fields, Form, FormScreen, Kind, object};
use crate::web::guard::Outcome;
use crate::web::show::{Sentence, State};
use crate::web::visit::Visit;

const TEST: &str = "show test";
const FIRST: [&str; 5] = ["monitor_type", "target", "name", "interval_seconds", "notifications"];
const ALERTING: [&str; 6] = [
    "escalation",
    "escalation_minutes",
    "resend_interval",
    "flap_detection",
    "expiry_notify",
    "expiry_days",
];
const TIMING: [&str; 5] =
    ["retries", "retry_interval_seconds", "timeout_seconds", "degraded_after_ms", "upside_down"];
const ORGANISATION: [&str; 6] =
    ["description", "parent_id", "depends_on", "tags", "sort_order", "active"];

/// The fields that matter for only one `auth_method`, by how their names start.
const CREDENTIALS: [(&str, &str); 3] =
    [("basic_auth_", "basic"), ("secret", "bearer"), ("oauth_", "oauth2")];

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/monitors/pasted", post(add_pasted))
        .route("/monitors/new", form(edit))
        .route("/monitors/{id}/edit", form(edit))
}

/// A URL, a host name or `host:port` is enough for a monitor.
async fn add_pasted(visit: Visit) -> Outcome {
    let pasted = visit.posted.as_ref().and_then(|it| it.last("target")).unwrap_or_default().trim();
    let fields = match Endpoint::parse(pasted, None) {
        Some(_) => json!({ "monitor_type": MonitorType::Tcp, "target": pasted }),
        None if pasted.contains("://") => json!({ "target": pasted }),
        None => json!({ "target": format!("https://{pasted}") }),
    };
    Ok(match visit.call(CreateMonitor::ABOUT, named(object(fields))).await {
        Ok(monitor) => visit.redirect(&format!("monitors/{}", monitor["id"])),
        Err(error) => visit.tell_back(refusal(error)?),
    })
}

/// A monitor without a name is called after its target's host, which holds no secret.
fn named(mut fields: Map<String, Value>) -> Map<String, Value> {
    let text = |name| fields.get(name).and_then(Value::as_str).unwrap_or_default();
    if text("name").is_empty() {
        let target = text("target");
        let url = Url::parse(target).ok().filter(Url::has_host);
        let url = url.or_else(|| Url::parse(&format!("host://{target}")).ok());
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned();
        fields.insert("name".into(), host.into());
    }
    fields
}

#[derive(Template)]
#[template(path = "web/trial.html")]
struct TrialResult(Trial);

impl TrialResult {
    fn tone(&self) -> Status {
        if self.0.passed { Status::Up } else { Status::Down }
    }
}

async fn edit(id: Option<Path<MonitorId>>, visit: Visit) -> Outcome {
    visit.require::<CreateMonitor>()?;
    let id = id.map(|Path(id)| id);
    let picker = MonitorPicker::load(&visit).await?;
    let channels = visit.query(ListChannels::default()).await?.data;
    let initial = match id {
        Some(id) => values_of(&visit.query(GetMonitor { id }).await?, &picker),
        None => {
            let defaults = channels.iter().filter(|it| it.is_default).map(|it| json!(it.id));
            json!({ "notifications": defaults.collect::<Value>() })
        }
    };
    let monitor_type = visit.chosen("monitor_type", &initial).unwrap_or_default();
    let auth_method: String = visit.chosen("auth_method", &initial).unwrap_or_default();
    let fields = fields(monitor_type, &auth_method, id, &picker, &channels);
    let mut form =
        Form::new(&visit, fields, &initial, if id.is_some() { "Save" } else { "Add the monitor" });
    if is_polled(monitor_type) {
        form = form.with_button(TEST, "Test");
    }

    let mut trial = None;
    if form.was_sent_by(TEST) {
        let test = TestMonitor { id, fields: MonitorFields(input(&form)) };
        trial = form.keep(visit.ops.act(&visit.actor, test).await)?.map(TrialResult);
    } else if form.is_submitted()
        && let Some(saved) = form.keep(save(&visit, id, input(&form)).await)?
    {
        return Ok(visit.done(&format!("monitors/{}", saved["id"]), "Saved."));
    }

    let address = id.map(|id| format!("monitors/{id}"));
    let (title, back) = match &address {
        Some(address) => {
            ("Edit the monitor", (initial["name"].as_str().unwrap_or_default(), address.as_str()))
        }
        None => ("New monitor", ("Monitors", "./")),
    };
    let delete = address.as_ref().map(|address| format!("{address}/delete"));
    let screen = FormScreen::new(&form, title, back).beside(trial);
    screen.deleting(delete, "Delete this monitor, with all its history?").show(&visit).await
}

async fn save(
    visit: &Visit,
    id: Option<MonitorId>,
    mut input: Map<String, Value>,
) -> Result<Value, Error> {
    input.extend(id.map(|id| ("id".to_owned(), json!(id))));
    visit.call(if id.is_some() { ReplaceMonitor::ABOUT } else { CreateMonitor::ABOUT }, input).await
}

fn is_polled(monitor_type: MonitorType) -> bool {
    !matches!(monitor_type, MonitorType::Push | MonitorType::Group | MonitorType::External)
}

fn values_of(monitor: &MonitorView, picker: &MonitorPicker) -> Value {
    let channels = |escalation| {
        let links = monitor.links.notifications.iter().filter(|link| link.escalation == escalation);
        links.map(|link| json!(link.channel_id)).collect()
    };
    let mut values = secret::masked(monitor);
    values["notifications"] = channels(false);
    values["escalation"] = channels(true);
    values["depends_on"] = picker.keys(&monitor.links.depends_on);
    values["parent_id"] = picker.keys(monitor.parent_id.as_slice())[0].clone();
    // A timeout that was left to follow the interval goes on following it.
    if monitor.rules.timeout() == (Rules { timeout_seconds: None, ..monitor.rules }).timeout() {
        values["timeout_seconds"] = Value::Null;
    }
    values
}

/// The form's two lists of channels are one on the wire.
fn input(form: &Form) -> Map<String, Value> {
    let mut input = form.values.clone();
    let later = input.shift_remove("escalation").unwrap_or_default();
    if let (Some(Value::Array(channels)), Value::Array(later)) =
        (input.get_mut("notifications"), later)
    {
        channels.retain(|channel| !later.contains(channel));
        channels.extend(later.iter().map(|id| json!({ "channel_id": id, "escalation": true })));
    }
    named(input)
}

fn fields(
    monitor_type: MonitorType,
    auth_method: &str,
    id: Option<MonitorId>,
    picker: &MonitorPicker,
    channels: &[ChannelView],
) -> Fields {
    let own = monitor_type.fields();
    let has_auth_method = own.iter().any(|name| name == "auth_method");
    let applies = |name: &String| match name.as_str() {
        "monitor_type" => true,
        "target" => !matches!(monitor_type, MonitorType::Push | MonitorType::Group),
        "timeout_seconds" | "retry_interval_seconds" | "expiry_notify" | "expiry_days" => {
            is_polled(monitor_type)
        }
        "interval_seconds" => is_polled(monitor_type) || monitor_type == MonitorType::Push,
        _ if has_auth_method
            && let Some((_, method)) =
                CREDENTIALS.iter().find(|(start, _)| name.starts_with(start)) =>
        {
            own.contains(name) && *method == auth_method
        }
        _ => own.contains(name) || !Settings::defaults().contains_key(name),
    };
    let channels =
        Kind::Several(channels.iter().map(|it| (json!(it.id), it.name.clone())).collect());
    let escalation = Field::new("escalation", "Escalate to", channels.clone());
    let tag = Fields(vec![
        Field::new("name", "Name", Kind::Text),
        Field::new("value", "Value", Kind::Text),
    ]);

    let mut fields = Fields::of::<MonitorFields>().and([escalation]);
    fields.0.retain(|field| applies(&field.name));
    let order = [&FIRST[..], &TIMING, &ALERTING, &ORGANISATION].concat();
    let place = |field: &Field| match order.iter().position(|name| *name == field.name) {
        Some(place) => (place, 0),
        None if is_special(&field.name)
            || field.name.starts_with("basic_auth_") && !has_auth_method =>
        {
            (2, 1)
        }
        None => (4, 1),
    };
    fields.0.sort_by_key(place);
    fields
        .with("monitor_type", |it| it.labelled("Type").helped("").redrawing())
        .with("target", |it| it.shown_as(Kind::Text).helped(&target_help(monitor_type)).required())
        .with("name", |it| {
            Field { is_required: false, ..it }.helped("The target's host, when empty.")
        })
        .with("interval_seconds", |it| it.helped(""))
        .with("query", |it| it.shown_as(Kind::LongText))
        .with("payload", |it| it.shown_as(Kind::LongText))
        .with("auth_method", |it| it.labelled("Method").redrawing())
        .with("notifications", |it| it.labelled("Alert").helped("").shown_as(channels))
        .with("tags", |it| it.helped("").shown_as(Kind::Rows(tag, "tag".into())))
        .with("parent_id", |it| {
            picker
                .one(it.labelled("Group").helped(""), "None", |it| it.is_group && Some(it.id) != id)
        })
        .with("depends_on", |it| {
            let it =
                it.helped("While one of these is down, its alert speaks for this monitor too.");
            picker.several(it, |it| Some(it.id) != id)
        })
        .with("active", |it| it.helped("Untick it to pause the monitor."))
        .folding("Retries and timing", |it| it.is_among(&TIMING))
        .folding("Alerting", |it| it.is_among(&ALERTING))
        .folding("Tags, group and dependencies", |it| it.is_among(&ORGANISATION))
        .folding("Authentication", |it| {
            has_auth_method
                && (it.name == "auth_method"
                    || CREDENTIALS.iter().any(|(start, _)| it.name.starts_with(start)))
        })
        .folding("TLS and network", |it| {
            it.name.starts_with("tls_") || it.is_among(&["ignore_tls", "ip_family", "proxy_url"])
        })
        .folding("Request and assertions", |it| {
            !is_special(&it.name) && !it.name.starts_with("basic_auth_")
        })
        .with("basic_auth_user", |it| it.labelled("User").helped(""))
        .with("basic_auth_pass", |it| it.labelled("Password").helped(""))
        .with("secret", |it| it.labelled("Token").helped(""))
}

/// A field that sets its type apart from a plain HTTP check, and so is shown first.
fn is_special(name: &String) -> bool {
    !MonitorType::Http.fields().contains(name)
}

/// The target's description has a clause for each kind of target, which names its types.
fn target_help(monitor_type: MonitorType) -> String {
    let description = Settings::properties()["target"]["description"].as_str().unwrap_or_default();
    let clauses = description.split([';', '.']).filter_map(|clause| clause.rsplit_once(" for "));
    let mut fitting = clauses
        .filter(|(_, types)| types.contains(&format!("`{monitor_type}`")) || !types.contains('`'));
    fitting
        .next()
        .map(|(target, _)| target.trim().trim_end_matches(" also").sentence())
        .unwrap_or_default()
}
