//! Turns outages into incidents.

pub mod facts;
pub mod words;
pub mod writer;
