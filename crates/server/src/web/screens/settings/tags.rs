//! Renaming and deleting tags. They are made by putting them on monitors.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_domain::id::TagId;
use belfry_ops::Ops;
use belfry_ops::tags::{DeleteTag, GetTag, ListTags, UpdateTag};
use belfry_store::tags::Tag;
use serde_json::json;

use super::show;
use crate::web::buttons::button_to;
use crate::web::form::{Fields, Form, FormScreen};
use crate::web::guard::Outcome;
use crate::web::screens::{ALL, form};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new().route("/settings/tags", get(list)).route("/settings/tags/{id}", form(edit)).route(
        "/settings/tags/{id}/delete",
        button_to::<DeleteTag>("settings/tags", "The tag is deleted."),
    )
}

#[derive(Template)]
#[template(path = "web/settings/tags.html")]
struct Tags {
    tags: Vec<Tag>,
}

async fn list(visit: Visit) -> Outcome {
    visit.require::<UpdateTag>()?;
    show(
        &visit,
        None,
        Tags { tags: visit.query(ListTags { limit: ALL, cursor: None }).await?.data },
    )
    .await
}

async fn edit(Path(id): Path<TagId>, visit: Visit) -> Outcome {
    let tag = visit.query(GetTag { id }).await?;
    let mut form = Form::new(&visit, Fields::of::<UpdateTag>().only(&["name"]), &tag, "Rename");
    if form.submit::<UpdateTag>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done("settings/tags", "Saved."));
    }
    FormScreen::new(&form, &tag.name, ("Tags", "settings/tags"))
        .deleting(Some(format!("settings/tags/{id}/delete")), "Take this tag off every monitor?")
        .show(&visit)
        .await
}
