//! Thin doors onto the operations.

mod connections;
pub mod runtime;

pub use connections::serve;
