//! Checks and their totals.
