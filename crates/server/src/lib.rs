//! Thin doors onto the operations.

mod connections;

pub use connections::serve;
