//! The web app: HTML rendered on the server from the same operations as the API.
//!
//! It holds no rule of its own. Every link, redirect and cookie is relative, so it works under any
//! sub-path, and every screen works without its script, which only keeps it fresh.

mod assets;
mod browser;
mod buttons;
mod charts;
pub mod form;
mod guard;
mod live;
mod notice;
mod screens;
mod show;
mod visit;

use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
use belfry_ops::Ops;

pub use self::browser::SESSION_COOKIE;

/// A request extension: a line above every screen.
#[derive(Clone)]
pub struct Banner(pub &'static str);

#[derive(Clone)]
struct Model(Option<String>);

pub fn router(ops: Ops, model: Option<String>) -> Router {
    screens::routes()
        .route_layer(Extension(Model(model)))
        .route_layer(from_fn_with_state(ops.clone(), guard::guard))
        .merge(assets::routes())
        .with_state(ops)
}
