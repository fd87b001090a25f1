//! Operations called by name with JSON, as the doors call them, on a real database.

mod alerts;
mod config;
mod fixture;
mod monitors;
