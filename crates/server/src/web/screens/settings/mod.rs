//! Settings, under one side menu that lists what the role may open.

mod access;
mod assistants;
mod configuration;
mod general;
mod import;
mod locations;
mod tags;

use askama::Template;
use axum::Router;
use belfry_domain::access::Role;
use belfry_ops::Ops;

use super::pieces::Tabs;
use crate::web::form::Form;
use crate::web::guard::Outcome;
use crate::web::visit::Visit;

const PARTS: [(&str, &str, Role); 11] = [
    ("General", "settings", Role::Admin),
    ("Users", "settings/users", Role::Admin),
    ("Single sign-on", "settings/oidc", Role::Admin),
    ("API tokens", "settings/tokens", Role::Admin),
    ("MCP and AI assistants", "settings/assistants", Role::Viewer),
    ("Model", "settings/model", Role::Viewer),
    ("Locations", "settings/locations", Role::Viewer),
    ("Tags", "settings/tags", Role::Editor),
    ("Configuration", "settings/configuration", Role::Admin),
    ("Import", "settings/import", Role::Admin),
    ("Audit log", "settings/audit", Role::Admin),
];

pub fn routes() -> Router<Ops> {
    Router::new()
        .merge(general::routes())
        .merge(access::routes())
        .merge(assistants::routes())
        .merge(locations::routes())
        .merge(tags::routes())
        .merge(configuration::routes())
        .merge(import::routes())
}

#[derive(Template)]
#[template(path = "web/settings/frame.html")]
struct Settings<'a> {
    menu: Tabs,
    title: &'a str,
    content: String,
}

/// Shows `content` beside the menu. `form` is the one that it holds, if any.
async fn show(visit: &Visit, form: Option<&Form>, content: impl Template) -> Outcome {
    let here = &visit.uri.path()[1..];
    let title = PARTS.iter().find(|(_, to, _)| *to == here).map_or("Settings", |(title, ..)| title);
    let open = PARTS.into_iter().filter(|(.., role)| *role <= visit.actor.role);
    let menu = Tabs::new(visit, open.map(|(label, to, _)| (label, to)));
    let screen = Settings { menu, title, content: content.to_string() };
    match form {
        Some(form) => visit.show_form(title, form, &screen).await,
        None => visit.show(title, &screen).await,
    }
}
