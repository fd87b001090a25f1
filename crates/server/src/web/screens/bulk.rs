//! One action on the monitors that are ticked, or one edit of all that a filter finds.

use axum::Router;
use axum::routing::post;
use belfry_domain::id::MonitorId;
use belfry_ops::alerts::channels::ListChannels;
use belfry_ops::dashboard::GetOverview;
use belfry_ops::locations::ListLocations;
use belfry_ops::monitors::{BulkEdit, DeleteMonitor, PauseMonitor, ResumeMonitor};
use belfry_ops::{Error, Limit, Operation, Ops};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::form;
use super::pieces::location_choices;
use crate::web::browser::link;
use crate::web::buttons::refusal;
use crate::web::form::{Field, Fields, Form, FormScreen, Kind, object};
use crate::web::guard::Outcome;
use crate::web::notice::Notice;
use crate::web::show::Count;
use crate::web::visit::Visit;

const TIMING: [&str; 4] =
    ["interval_seconds", "retry_interval_seconds", "timeout_seconds", "retries"];

pub fn routes() -> Router<Ops> {
    Router::new().route("/monitors/ticked", post(ticked)).route("/monitors/bulk", form(edit))
}

async fn ticked(visit: Visit) -> Outcome {
    visit.require::<BulkEdit>()?;
    let posted = visit.posted.clone().unwrap_or_default();
    let ids = ids_in(posted.all("id").iter().map(String::as_str));
    Ok(match posted.last("action").unwrap_or_default() {
        _ if ids.is_empty() => visit.tell_back(Notice::bad("Tick some monitors first.")),
        "edit" => visit.redirect(&link("monitors/bulk", &[("ids", &ids.iter().join(","))])),
        action => visit.tell_back(match apply(&visit, action, &ids).await {
            Ok(done) => Notice::good(format!("{done} {}.", ids.len().of("monitor"))),
            Err(error) => refusal(error)?,
        }),
    })
}

fn ids_in<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<MonitorId> {
    texts.filter_map(|text| text.parse().ok()).map(MonitorId).collect()
}

/// All or nothing. Returns what it did.
async fn apply(visit: &Visit, action: &str, ids: &[MonitorId]) -> Result<&'static str, Error> {
    let mut cx = visit.ops.begin(&visit.actor).await?;
    let mut done = "";
    for &id in ids {
        done = match action {
            "pause" => cx.perform(PauseMonitor { id }).await.map(|_| "Paused")?,
            "resume" => cx.perform(ResumeMonitor { id }).await.map(|_| "Resumed")?,
            "delete" => cx.perform(DeleteMonitor { id }).await.map(|()| "Deleted")?,
            _ => return Err(Error::BadRequest("there is no such action".into())),
        };
    }
    cx.commit().await.map(|()| done)
}

async fn edit(visit: Visit) -> Outcome {
    visit.require::<BulkEdit>()?;
    let (mut input, count) = selection(&visit).await?;
    let channels = visit.query(ListChannels::default()).await?.data;
    let channels = Kind::Several(channels.into_iter().map(|it| (json!(it.id), it.name)).collect());
    let change = Fields::of::<BulkEdit>().0.into_iter().find_map(|field| match field.kind {
        Kind::Object(fields) if field.name == "set" => Some(fields),
        _ => None,
    });
    let fields = change.unwrap_or_default().only(&TIMING).and([
        Field::new("add_tags", "Add tags", Kind::Lines).helped("One on each line."),
        Field::new("remove_tags", "Remove tags", Kind::Lines),
        Field::new("add_channels", "Also alert", channels.clone()),
        Field::new("remove_channels", "No longer alert", channels),
    ]);
    let locations = location_choices(&visit.query(ListLocations {}).await?.data);
    let moves =
        [("add_locations", "Also check from"), ("remove_locations", "No longer check from")];
    let moves =
        moves.map(|(name, label)| Field::new(name, label, Kind::Several(locations.clone())));
    let fields = fields.and(moves.into_iter().filter(|_| locations.len() > 1));
    let mut form = Form::new(&visit, fields, &(), "Change them");
    if form.is_submitted() {
        let mut set = form.values.clone();
        for subject in ["tags", "channels", "locations"] {
            let [add, remove] =
                ["add", "remove"].map(|verb| set.shift_remove(&format!("{verb}_{subject}")));
            let is_wanted = [&add, &remove].into_iter().flatten().any(|it| *it != json!([]));
            let change = json!({ "add": add, "remove": remove });
            set.extend(is_wanted.then(|| (subject.to_owned(), change)));
        }
        input.insert("set".into(), set.into());
        if let Some(result) = form.keep(visit.call(BulkEdit::ABOUT, input).await)? {
            let updated = result["updated"].as_u64().unwrap_or(0).of("monitor");
            return Ok(visit.done(
                "",
                match result["skipped"].as_array().map_or(0, Vec::len) {
                    0 => format!("Changed {updated}."),
                    skipped => {
                        format!("Changed {updated}, and left {skipped} that it does not suit.")
                    }
                },
            ));
        }
        form.relocate("set.", "");
    }
    let title = format!("Edit {}", count.of("monitor"));
    FormScreen::new(&form, &title, ("Monitors", "./"))
        .lead("What you leave empty stays as it is.")
        .show(&visit)
        .await
}

/// The part of the input that picks the monitors, and how many it picks.
async fn selection(visit: &Visit) -> Result<(Map<String, Value>, usize), Error> {
    if let Some(ids) = visit.query.last("ids") {
        let ids = ids_in(ids.split(','));
        return Ok((object(json!({ "ids": ids })), ids.len()));
    }
    let filters = ["q", "status", "type", "tag"].into_iter();
    let filter: Value =
        filters.filter_map(|name| Some((name, visit.parameter::<String>(name)?))).collect();
    let ask = GetOverview { limit: Limit(1), ..belfry_domain::problem::parse(&filter)? };
    Ok((object(json!({ "filter": filter })), visit.query(ask).await?.matching))
}
