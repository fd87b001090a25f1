//! The doors, through the router, on a real database.

mod api;
mod liveness;
mod public;
