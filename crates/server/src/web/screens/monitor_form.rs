//! Adding, testing and editing a monitor.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::post;
use belfry_checks::MonitorType;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::{Rules, Status};
use belfry_domain::secret;
use belfry_net::Endpoint;
use belfry_ops::alerts::channels::ListChannels;
use belfry_ops::locations::ListLocations;
use belfry_ops::monitors::{
    CreateMonitor, GetMonitor, MonitorFields, MonitorView, ReplaceMonitor, TestMonitor, Trial,
};
use belfry_ops::{Error, Operation, Ops};
use serde_json::{Map, Value, json};
use url::Url;

use super::form;
use super::monitor_fields::fields;
use super::monitor_picker::MonitorPicker;
use super::pieces::Evidence;
use crate::web::buttons::refusal;
use crate::web::form::{Form, FormScreen, object};
use crate::web::guard::Outcome;
use crate::web::show::State;
use crate::web::visit::Visit;

const TEST: &str = "show test";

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
    let monitor = match id {
        Some(id) => Some(visit.query(GetMonitor { id }).await?),
        None => None,
    };
    let chosen = monitor.iter().flat_map(|it| it.links.depends_on.iter().chain(&it.parent_id));
    let picker = MonitorPicker::load(&visit, chosen.copied().collect()).await?;
    let channels = visit.query(ListChannels::default()).await?.data;
    let locations = visit.query(ListLocations {}).await?.data;
    let initial = match &monitor {
        Some(monitor) => values_of(monitor, &picker),
        None => {
            let defaults = channels.iter().filter(|it| it.is_default).map(|it| json!(it.id));
            json!({ "notifications": defaults.collect::<Value>() })
        }
    };
    let monitor_type = visit.chosen("monitor_type", &initial).unwrap_or_default();
    let auth_method: String = visit.chosen("auth_method", &initial).unwrap_or_default();
    let fields = fields(monitor_type, &auth_method, id, &picker, &channels, &locations);
    let mut form =
        Form::new(&visit, fields, &initial, if id.is_some() { "Save" } else { "Add the monitor" });
    if monitor_type.is_polled() {
        form = form
            .with_button(TEST, if locations.len() > 1 { "Test from the server" } else { "Test" });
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
