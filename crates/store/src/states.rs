//! Statuses and outages.
