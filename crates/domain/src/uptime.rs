//! Uptime, from outages.
