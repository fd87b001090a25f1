//! Every operation, once: its input, output, permission, validation and audit.
//!
//! REST, MCP, the command line and the responder all come through [`Ops`], and the door
//! decides only three things: MCP is shown no push token, forms name monitors by key, and the
//! responder is no person. [`catalogue`] lists them all.

pub mod alerts;
pub mod audit;
pub mod config;
pub mod dashboard;
pub mod health;
pub mod import;
pub mod incidents;
pub mod locations;
pub mod maintenance;
pub mod monitors;
pub mod pages;
pub mod probes;
pub mod public;
pub mod responder;
pub mod runtime;
pub mod settings;
pub mod sign_in;
pub mod subscribers;
pub mod tags;
pub mod tokens;
pub mod users;

mod actor;
mod error;
mod list;
mod operation;
mod patch;
mod public_text;
mod reference;

use std::sync::{Arc, LazyLock};

use belfry_net::{Clock, Network};
use belfry_store::Store;

pub use actor::Actor;
pub use error::{Error, Found, Result};
pub use list::{Cursor, Limit, List};
pub use operation::{
    About, Action, Body, Command, Composite, Done, Entry, File, Method, Operation, Query, Reading,
    Reply, Route, Tool, Writing,
};
pub use patch::Patch;
pub use reference::{Directory, Reference};
pub use runtime::Runtime;

#[derive(Clone)]
pub struct Ops {
    pub store: Store,
    pub clock: Clock,
    pub network: Network,
    pub runtime: Arc<dyn Runtime>,
}

/// Every operation, under the heading of its subject.
pub fn catalogue() -> &'static [(&'static str, Vec<Entry>)] {
    static CATALOGUE: LazyLock<Vec<(&str, Vec<Entry>)>> = LazyLock::new(|| {
        vec![
            ("Monitors", monitors::operations()),
            ("Status and history", health::operations()),
            ("Overview and reports", dashboard::operations()),
            ("Locations", locations::operations()),
            ("Tags", tags::operations()),
            ("Alerts", alerts::operations()),
            ("Status pages", pages::operations()),
            ("Incidents", incidents::operations()),
            ("Responder", responder::operations()),
            ("Maintenance", maintenance::operations()),
            ("Subscribers", subscribers::operations()),
            ("Users", users::operations()),
            ("Sign-in", sign_in::operations()),
            ("Tokens", tokens::operations()),
            ("Settings", settings::operations()),
            ("Configuration", config::operations()),
            ("Audit log", audit::operations()),
        ]
    });
    &CATALOGUE
}

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    catalogue().iter().flat_map(|(_, entries)| entries)
}
