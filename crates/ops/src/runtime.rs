//! What operations ask of the running engine.

pub trait Runtime: Send + Sync {}

/// Stands in for the engine when a command works on the data with no server running.
pub struct Stopped;

impl Runtime for Stopped {}
