//! The configuration as a document. Importing shows the plan first, and applies only what was planned.

use askama::Template;
use axum::Router;
use axum::routing::get;
use belfry_net::random;
use belfry_ops::config::{ApplyConfig, Deed, ExportConfig, Format, Plan};
use belfry_ops::{Error, Operation, Ops};
use serde_json::json;

use super::show;
use crate::web::form::{Field, Fields, Form, Kind};
use crate::web::guard::Outcome;
use crate::web::screens::form;
use crate::web::screens::reports::download;
use crate::web::show::{Count, Sentence};
use crate::web::visit::Visit;

const APPLY: &str = "apply";
const MOST_CHANGES_SHOWN: usize = 200;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings/configuration", form(import))
        .route("/settings/configuration/export", get(export))
}

#[derive(Template)]
#[template(path = "web/settings/configuration.html")]
struct Configuration<'a> {
    form: &'a Form,
    plan: Option<Plan>,
}

async fn import(visit: Visit) -> Outcome {
    visit.require::<ApplyConfig>()?;
    let fields = Fields::of::<ApplyConfig>()
        .only(&["document", "mode"])
        .with("document", |it| it.shown_as(Kind::LongText).like("version: 1"))
        .and([Field::new("planned", "", Kind::Hidden)]);
    let mut form = Form::new(&visit, fields, &(), "Show the plan");
    let mut plan = None;
    if visit.posted.is_some() {
        plan = apply(&visit, &mut form, false).await?;
        let changes = json!(plan.as_ref().map(|plan| &plan.changes)).to_string();
        let planned = hex::encode(random::digest([form.text("document"), &changes].concat()));
        if form.was_sent_by(APPLY) && plan.is_some() {
            if form.text("planned") != planned {
                let reason = "nothing was applied, since the plan has changed; here is the new one";
                form.keep::<()>(Err(Error::Conflict(reason.into())))?;
            } else if let Some(plan) = apply(&visit, &mut form, true).await? {
                return Ok(visit.done("settings/configuration", format!("Applied: {plan}.")));
            }
        }
        form.values["planned"] = planned.into();
    }
    if plan.as_ref().is_some_and(|plan| !plan.changes.is_empty()) {
        form = form.with_button(APPLY, "Apply the plan");
    }
    show(&visit, Some(&form), Configuration { form: &form, plan }).await
}

async fn apply(visit: &Visit, form: &mut Form, in_earnest: bool) -> Outcome<Option<Plan>> {
    let input = form.parse(json!({ "dry_run": !in_earnest, "confirm": in_earnest }));
    form.keep(async { visit.ops.command::<ApplyConfig>(&visit.actor, input?).await }.await)
}

async fn export(visit: Visit) -> Outcome {
    let export =
        visit.query(ExportConfig { format: Format::Yaml, secrets: false, download: true }).await?;
    Ok(download(ExportConfig::file(&export)))
}
