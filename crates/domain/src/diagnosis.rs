//! The account of an outage.
