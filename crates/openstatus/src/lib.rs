//! OpenStatus's wire types, and its client as a platform for the responder.
//!
//! It investigates and writes over MCP, always with `notify: false`. MCP gives neither a report's
//! components nor its timeline, so those are read over Connect RPC. OpenStatus's "status report"
//! is Belfry's incident, and its "region" a location.

mod client;
mod platform;
pub mod rpc;
mod symptom;
pub mod webhook;
mod wire;

pub use client::{Client, Credentials, InvalidSetting};
