//! Totals over checks.
