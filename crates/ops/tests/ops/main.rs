//! Operations called by name with JSON, as the doors call them, on a real database.

mod fixture;
mod monitors;
