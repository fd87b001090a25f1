//! Belfry's types and rules. Nothing here does I/O, awaits or reads the clock: time is an argument.

pub mod access;
pub mod alert;
pub mod cause;
pub mod check;
pub mod diagnosis;
pub mod document;
pub mod history;
pub mod id;
pub mod incident;
pub mod jump;
pub mod location;
pub mod maintenance;
pub mod monitor;
pub mod page;
pub mod past;
pub mod problem;
pub mod relay;
pub mod secret;
pub mod signal;
pub mod status;
pub mod text;
pub mod time;
pub mod uptime;
pub mod word;

pub use cause::Cause;
pub use check::Check;
pub use problem::Problems;
pub use secret::{Address, Secret};
pub use time::Time;
