//! Tests that drive the real binary.

mod check;
mod eval;
mod process;
mod respond;
