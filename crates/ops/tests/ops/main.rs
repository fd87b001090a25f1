//! Operations called by name with JSON, as the doors call them, on a real database.

mod acme;
mod alerts;
mod config;
mod dashboard;
mod fixture;
mod import;
mod location_history;
mod locations;
mod maintenance;
mod monitors;
mod pages;
mod public;
mod sign_in;
mod subscribers;
