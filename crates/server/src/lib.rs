//! Thin doors onto the operations. Nothing here knows SQL, or decides who may do what.

mod bearer;
mod body;
mod connections;
mod describe;
mod mcp;
pub mod public;
mod rest;
pub mod runtime;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::middleware::map_response;
use axum::response::Response;
use belfry_ops::Ops;
use tower_http::catch_panic::CatchPanicLayer;

pub use connections::serve;

pub struct Options {
    /// MCP requests a minute for each token; 0 for no limit.
    pub mcp_rate_limit: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { mcp_rate_limit: 120 }
    }
}

/// Every door of `belfry serve`.
pub fn router(ops: &Ops, options: &Options) -> Router {
    Router::new()
        .merge(rest::router(ops))
        .merge(describe::router())
        .merge(mcp::router(ops, options.mcp_rate_limit))
        .merge(runtime::router(ops.clone()))
        .merge(public::router(ops.clone()))
        .layer(map_response(no_sniffing))
        .layer(CatchPanicLayer::new())
}

async fn no_sniffing(mut response: Response) -> Response {
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
