//! Thin doors onto the operations.
