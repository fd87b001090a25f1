//! Thin doors onto the operations. Nothing here knows SQL, or decides who may do what.

mod bearer;
mod body;
mod connections;
mod describe;
pub mod inbound;
mod mcp;
mod openstatus;
pub mod public;
mod rest;
pub mod runtime;
mod sender;
pub mod web;

use std::sync::Arc;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::middleware::map_response;
use axum::response::Response;
use belfry_ops::Ops;
use tower_http::catch_panic::CatchPanicLayer;

pub use connections::serve;

/// MCP requests a minute for each token, unless the operator says otherwise.
pub const MCP_RATE_LIMIT: u32 = 120;

pub struct Options {
    /// Where the server listens. It starts links for as long as no public URL is set.
    pub origin: String,
    /// 0 for no limit.
    pub mcp_rate_limit: u32,
    /// The id of the model that words incidents, for the settings to show.
    pub model: Option<String>,
}

/// Every door of `belfry serve`.
pub fn router(ops: &Ops, options: Options) -> Router {
    let gate = Arc::new(mcp::Gate::new(ops.clone(), options.mcp_rate_limit));
    let app = Router::new()
        .merge(rest::router(ops))
        .merge(describe::router())
        .merge(mcp::router(gate.clone()))
        .nest("/openstatus", openstatus::router(gate))
        .merge(inbound::router(ops.clone()))
        .merge(runtime::router(ops.clone()))
        .merge(web::router(ops.clone(), options.model))
        .layer(map_response(no_sniffing))
        .layer(CatchPanicLayer::new());
    public::around(app, ops.clone(), options.origin)
}

async fn no_sniffing(mut response: Response) -> Response {
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
