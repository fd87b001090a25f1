//! Tests that drive the real binary.

mod alerts;
mod bridge;
mod check;
mod cluster;
mod config;
mod eval;
mod every_operation;
mod incidents;
mod page;
mod probes;
mod process;
mod protocols;
mod respond;
mod status;
mod web;
