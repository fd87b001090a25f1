//! Thin doors onto the operations.

mod connections;
pub mod public;
pub mod runtime;

pub use connections::serve;
