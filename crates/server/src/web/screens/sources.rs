//! Other monitoring systems that send their alerts here.

use askama::Template;
use axum::Router;
use belfry_ops::Ops;
use belfry_ops::alerts::sources::{CreateSource, DeleteSource, ListSources, SourceView};
use serde_json::json;

use super::channels::tabs;
use super::form;
use super::pieces::Snippet;
use crate::web::buttons::button;
use crate::web::form::{Fields, Form};
use crate::web::guard::Outcome;
use crate::web::show::{Moment, Sentence};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/sources", form(sources))
        .route("/sources/{id}/delete", button::<DeleteSource>("The source is deleted."))
}

#[derive(Template)]
#[template(path = "web/sources.html")]
struct Sources<'a> {
    visit: &'a Visit,
    sources: Vec<SourceView>,
    form: &'a Form,
    made: Option<Snippet>,
}

async fn sources(visit: Visit) -> Outcome {
    let mut form = Form::new(&visit, Fields::of::<CreateSource>(), &(), "Add the source");
    let mut made = None;
    if form.is_submitted()
        && let Some(source) = form.submit::<CreateSource>(&visit, json!({})).await?
    {
        let url = source["url"].as_str().unwrap_or_default();
        let home = if url.starts_with('/') { visit.home().await? } else { String::new() };
        made = Some(Snippet {
            heading: "Send its webhooks here. This is shown only once",
            text: format!("{home}{url}"),
        });
    }
    let screen = Sources {
        visit: &visit,
        sources: visit.query(ListSources {}).await?.data,
        form: &form,
        made,
    };
    visit.show_form("Alert sources", &form, &screen).await
}
