//! The installation's own settings, single sign-on, and the audit log.

use askama::Template;
use axum::Router;
use axum::routing::get;
use belfry_ops::Ops;
use belfry_ops::audit::{AuditRow, ListAudit};
use belfry_ops::settings::{GetSettings, Settings, UpdateSettings};
use belfry_ops::sign_in::{GetOidc, Oidc, UpdateOidc};
use serde_json::json;

use super::show;
use crate::web::form::{Fields, Form};
use crate::web::guard::Outcome;
use crate::web::screens::form;
use crate::web::screens::pieces::Snippet;
use crate::web::show::{Moment, Sentence};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings", form(general))
        .route("/settings/oidc", form(oidc))
        .route("/settings/audit", get(audit))
}

#[derive(Template)]
#[template(path = "web/settings/form.html")]
struct Plain<'a> {
    form: &'a Form,
    snippet: Option<Snippet>,
}

async fn general(visit: Visit) -> Outcome {
    if !visit.is_admin() && visit.posted.is_none() {
        return Ok(visit.redirect("settings/assistants"));
    }
    let fields = Fields::of::<Settings>()
        .with("public_url", |it| it.like("https://belfry.example.com"))
        .with("trusted_proxies", |it| it.like("One on each line"));
    let mut form = Form::new(&visit, fields, &visit.query(GetSettings {}).await?, "Save");
    if form.submit::<UpdateSettings>(&visit, json!({})).await?.is_some() {
        return Ok(visit.done("settings", "Saved."));
    }
    show(&visit, Some(&form), Plain { form: &form, snippet: None }).await
}

async fn oidc(visit: Visit) -> Outcome {
    let fields = Fields::of::<Oidc>().with("allowed_domains", |it| it.like("One on each line"));
    let mut form = Form::new(&visit, fields, &visit.query(GetOidc {}).await?, "Save");
    if form.submit::<UpdateOidc>(&visit, json!({})).await?.is_some() {
        return Ok(visit.done("settings/oidc", "Saved."));
    }
    let text = format!("{}/oidc-callback", visit.home().await?);
    let snippet =
        Some(Snippet { heading: "Give your OpenID Connect provider this redirect URL", text });
    show(&visit, Some(&form), Plain { form: &form, snippet }).await
}

#[derive(Template)]
#[template(path = "web/settings/audit.html")]
struct Audit {
    rows: Vec<AuditRow>,
    more: Option<String>,
}

async fn audit(visit: Visit) -> Outcome {
    let log = ListAudit {
        operation: visit.parameter("operation"),
        cursor: visit.cursor(),
        ..ListAudit::default()
    };
    let log = visit.query(log).await?;
    show(&visit, None, Audit { more: visit.more(&log.next_cursor), rows: log.data }).await
}
