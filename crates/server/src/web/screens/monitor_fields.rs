//! A monitor's fields, from its type's schema: the few that every monitor needs and those that set
//! its type apart come first, and the rest are folded away.

use belfry_checks::{MonitorType, Settings};
use belfry_domain::id::MonitorId;
use belfry_ops::alerts::channels::ChannelView;
use belfry_ops::locations::LocationView;
use belfry_ops::monitors::MonitorFields;
use serde_json::json;

use super::monitor_picker::MonitorPicker;
use super::pieces::location_choices;
use crate::web::form::{Field, Fields, Kind};
use crate::web::show::Sentence;

const FIRST: [&str; 7] =
    ["monitor_type", "target", "name", "interval_seconds", "locations", "quorum", "notifications"];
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

pub fn fields(
    monitor_type: MonitorType,
    auth_method: &str,
    id: Option<MonitorId>,
    picker: &MonitorPicker,
    channels: &[ChannelView],
    locations: &[LocationView],
) -> Fields {
    let own = monitor_type.fields();
    let has_auth_method = own.iter().any(|name| name == "auth_method");
    let applies = |name: &String| match name.as_str() {
        "monitor_type" => true,
        "target" => !matches!(monitor_type, MonitorType::Push | MonitorType::Group),
        "timeout_seconds" | "retry_interval_seconds" | "expiry_notify" | "expiry_days" => {
            monitor_type.is_polled()
        }
        "locations" | "quorum" => monitor_type.is_polled() && locations.len() > 1,
        "interval_seconds" => monitor_type.is_polled() || monitor_type == MonitorType::Push,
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
        None => (FIRST.len() - 1, 1),
    };
    fields.0.sort_by_key(place);
    fields
        .with("monitor_type", |it| it.labelled("Type").helped("").redrawing())
        .with("target", |it| it.shown_as(Kind::Text).helped(&target_help(monitor_type)).required())
        .with("name", |it| {
            Field { is_required: false, ..it }.helped("The target's host, when empty.")
        })
        .with("interval_seconds", |it| it.helped(""))
        .with("locations", |it| {
            it.labelled("Check from")
                .helped("")
                .shown_as(Kind::Several(location_choices(locations)))
        })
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
