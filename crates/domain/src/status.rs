//! The status machine.
