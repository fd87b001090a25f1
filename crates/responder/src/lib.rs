//! Turns outages into incidents.
