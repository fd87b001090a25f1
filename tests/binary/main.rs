//! Tests that drive the real binary.

mod alerts;
mod backup;
mod bridge;
mod check;
mod cluster;
mod config;
mod eval;
mod every_operation;
#[cfg(target_os = "linux")]
mod faults;
mod fixture;
mod import;
mod incidents;
mod page;
mod probes;
mod process;
mod protocols;
mod reliability;
mod respond;
mod status;
mod web;
