//! Maintenances, which are windows. A window covers monitors, and so the components that show them.

mod read;
mod write;

pub use self::read::{ListMaintenances, get, list, of_page};
pub use self::write::{CreateMaintenance, create, update};
