//! The whole engine on a real database, checking a service on loopback.

mod checking;
mod history;
mod rig;
