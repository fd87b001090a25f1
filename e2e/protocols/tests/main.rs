//! Each monitor type against its real server. `e2e/protocols/run` runs these.

mod brokers;
mod browser;
mod databases;
mod datagrams;
mod logins;
mod monitor;
mod server;
mod web;
