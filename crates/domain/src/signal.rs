//! What the responder is told about a monitor.
