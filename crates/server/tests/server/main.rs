//! The doors, through the router, on a real database.

mod api;
mod connections;
mod liveness;
mod public;
