//! How a page takes subscribers, and who they are.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use belfry_domain::id::PageId;
use belfry_domain::monitor::Status;
use belfry_ops::alerts::channels::ListChannels;
use belfry_ops::pages::{GetPage, PageView};
use belfry_ops::subscribers::{
    ApproveSubscriber, DeleteSubscriber, GetSubscription, ListSubscribers, SetSubscription,
    SubscriberKind, SubscriberView, SubscriptionView,
};
use belfry_ops::{Limit, Ops};
use serde_json::{Value, json};

use super::form;
use super::pages::{public_address, tabs};
use crate::web::buttons::button;
use crate::web::form::{Fields, Form, Kind};
use crate::web::guard::Outcome;
use crate::web::show::{Count, Moment, state};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    let one = Router::new()
        .route("/approve", button::<ApproveSubscriber>("Approved."))
        .route("/delete", button::<DeleteSubscriber>("The subscriber is removed."));
    Router::new()
        .route("/pages/{id}/subscribers", form(subscribers))
        .nest("/pages/{status_page_id}/subscribers/{subscriber_id}", one)
}

#[derive(Template)]
#[template(path = "web/subscribers.html")]
struct Subscribers<'a> {
    visit: &'a Visit,
    page: PageView,
    form: &'a Form,
    subscribers: Vec<SubscriberView>,
    more: Option<String>,
}

async fn subscribers(Path(id): Path<PageId>, visit: Visit) -> Outcome {
    let channels = visit.query(ListChannels::default()).await?.data.into_iter();
    let channels = channels
        .filter(|it| it.kind == belfry_notify::Kind::Email)
        .map(|it| (json!(it.id), it.name));
    let channels =
        Kind::One([(Value::Null, "No email".to_owned())].into_iter().chain(channels).collect());
    let fields = Fields::of::<SubscriptionView>()
        .with("enabled", |it| it.labelled("Take subscribers"))
        .with("channel_id", |it| {
            it.labelled("Send email through")
                .helped("One of your email channels.")
                .shown_as(channels)
        });
    let mut form = Form::new(&visit, fields, &visit.query(GetSubscription { id }).await?, "Save");
    if form.submit::<SetSubscription>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(&format!("pages/{id}/subscribers"), "Saved."));
    }
    let list =
        ListSubscribers { status_page_id: id, limit: Limit::default(), cursor: visit.cursor() };
    let (page, list) = (visit.query(GetPage { id }).await?, visit.query(list).await?);
    let more = visit.more(&list.next_cursor);
    let screen = Subscribers { visit: &visit, page, form: &form, subscribers: list.data, more };
    visit.show_form("Subscribers", &form, &screen).await
}
