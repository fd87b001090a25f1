//! The screens. Each module has the routes, the queries and the templates' data of one subject.

mod account;
mod bulk;
mod channels;
mod dashboard;
mod drafts;
mod entrance;
mod first_steps;
mod incident_forms;
mod incidents;
mod maintenance;
mod monitor;
mod monitor_fields;
mod monitor_form;
mod monitor_locations;
mod monitor_picker;
mod pages;
mod pieces;
mod reports;
mod settings;
mod sources;
mod subscribers;

use axum::Router;
use axum::handler::Handler;
use axum::routing::{MethodRouter, get};
use belfry_ops::{Limit, Ops};

/// For lists that a screen shows whole, such as the pages in a menu.
const ALL: Limit = Limit(u32::MAX - 1);

pub fn routes() -> Router<Ops> {
    Router::new()
        .merge(entrance::routes())
        .merge(account::routes())
        .merge(dashboard::routes())
        .merge(bulk::routes())
        .merge(monitor::routes())
        .merge(monitor_form::routes())
        .merge(incidents::routes())
        .merge(incident_forms::routes())
        .merge(drafts::routes())
        .merge(pages::routes())
        .merge(subscribers::routes())
        .merge(channels::routes())
        .merge(sources::routes())
        .merge(maintenance::routes())
        .merge(reports::routes())
        .merge(settings::routes())
}

/// One handler draws a form and takes it back.
fn form<H: Handler<T, Ops>, T: 'static>(handler: H) -> MethodRouter<Ops> {
    get(handler.clone()).post(handler)
}
