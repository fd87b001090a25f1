//! When to alert.
