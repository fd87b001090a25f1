//! Maintenance windows.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_domain::id::WindowId;
use belfry_domain::maintenance::{Strategy, WindowState};
use belfry_ops::Ops;
use belfry_ops::maintenance::{
    CreateWindow, DeleteWindow, EndMaintenance, GetWindow, ListWindows, UpdateWindow, WindowFields,
    WindowView,
};
use belfry_ops::pages::ListPages;
use serde_json::json;

use super::monitor_picker::MonitorPicker;
use super::pieces::notify_field;
use super::{ALL, form};
use crate::web::buttons::{button, button_to};
use crate::web::form::{Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::show::{Count, Moment, State};
use crate::web::visit::Visit;

/// Each strategy, how it reads, and the fields of its schedule.
const STRATEGIES: [(Strategy, &str, &[&str]); 7] = [
    (Strategy::Manual, "From now until it is ended", &[]),
    (Strategy::Once, "Once", &["start_at", "end_at"]),
    (Strategy::Daily, "Every day", &["time_from", "time_to", "timezone"]),
    (Strategy::Weekly, "Every week", &["weekdays", "time_from", "time_to", "timezone"]),
    (
        Strategy::Interval,
        "Every few days",
        &["interval_days", "start_at", "time_from", "time_to", "timezone"],
    ),
    (Strategy::Monthly, "Every month", &["month_days", "time_from", "time_to", "timezone"]),
    (Strategy::Cron, "On a cron schedule", &["cron", "duration_minutes", "timezone"]),
];

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/maintenance", get(list))
        .route("/maintenance/new", form(edit))
        .route("/maintenance/{id}", form(edit))
        .route("/maintenance/{id}/end", button::<EndMaintenance>("The window is closed."))
        .route(
            "/maintenance/{id}/delete",
            button_to::<DeleteWindow>("maintenance", "The window is deleted."),
        )
}

fn described(strategy: &Strategy) -> (&'static str, &'static [&'static str]) {
    let found = STRATEGIES.iter().find(|(it, ..)| it == strategy);
    found.map(|(_, label, fields)| (*label, *fields)).unwrap_or_default()
}

#[derive(Template)]
#[template(path = "web/maintenance.html")]
struct Windows<'a> {
    visit: &'a Visit,
    windows: Vec<WindowView>,
}

async fn list(visit: Visit) -> Outcome {
    let mut windows = visit.query(ListWindows { limit: ALL, ..ListWindows::default() }).await?.data;
    windows.sort_by_key(|window| (window.state, window.opens_at, -window.id.0));
    visit.show("Maintenance", &Windows { visit: &visit, windows }).await
}

async fn edit(id: Option<Path<WindowId>>, visit: Visit) -> Outcome {
    visit.require::<CreateWindow>()?;
    let id = id.map(|Path(id)| id);
    let window = match id {
        Some(id) => Some(visit.query(GetWindow { id }).await?),
        None => None,
    };
    let chosen = window.as_ref().map(|it| it.monitor_ids.clone()).unwrap_or_default();
    let picker = MonitorPicker::load(&visit, chosen).await?;
    let mut initial = json!({ "strategy": Strategy::Once });
    if let Some(window) = window {
        initial = json!(window);
        initial["monitor_ids"] = picker.keys(&window.monitor_ids);
    }

    let strategy = visit.chosen("strategy", &initial).unwrap_or_default();
    let schedule = described(&strategy).1;
    let bounds = ["start_at", "end_at"]
        .into_iter()
        .filter(|it| strategy != Strategy::Manual && !schedule.contains(it));
    let folded: Vec<_> = bounds.chain(["description", "active"]).collect();
    let names =
        [&["title", "strategy"][..], schedule, &["monitor_ids", "status_page_ids"], &folded]
            .concat();
    let strategies =
        Kind::One(STRATEGIES.iter().map(|(it, label, _)| (json!(it), (*label).into())).collect());
    let pages = visit.query(ListPages { limit: ALL, cursor: None }).await?.data;
    let pages =
        Kind::Several(pages.into_iter().map(|it| (json!(it.id), it.settings.title)).collect());
    let fields = Fields::of::<WindowFields>()
        .only(&names)
        .with("strategy", |it| it.labelled("When").helped("").shown_as(strategies).redrawing())
        .with("start_at", |it| it.labelled("From").helped(""))
        .with("end_at", |it| it.labelled("Until").helped(""))
        .with("time_from", |it| it.labelled("Opens at").helped("").like("02:00"))
        .with("time_to", |it| it.labelled("Closes at").helped("").like("03:30"))
        .with("monitor_ids", |it| {
            picker.several(
                it.labelled("Monitors").helped("A group stands for its members too."),
                |_| true,
            )
        })
        .with("status_page_ids", |it| it.labelled("Announce it on").helped("").shown_as(pages))
        .with("active", |it| it.helped("Untick it to end a window, or to pause one that repeats."))
        .folding("More", |it| it.is_among(&folded))
        .and([notify_field()]);

    let mut form = Form::new(&visit, fields, &initial, "Save");
    let saved = match id {
        Some(id) => form.submit::<UpdateWindow>(&visit, json!({ "id": id })).await?,
        None => form.submit::<CreateWindow>(&visit, json!({})).await?,
    };
    if saved.is_some() {
        return Ok(visit.done("maintenance", "Saved."));
    }
    let title = if id.is_some() { "Edit the maintenance" } else { "Plan maintenance" };
    FormScreen::new(&form, title, ("Maintenance", "maintenance"))
        .lead("While it is open, its monitors raise no alerts and lose no uptime.")
        .deleting(id.map(|id| format!("maintenance/{id}/delete")), "Delete this window?")
        .show(&visit)
        .await
}
