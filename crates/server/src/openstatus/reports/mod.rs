//! Status reports, which are incidents.

mod impacts;
mod read;
mod write;

pub use self::read::{ListReports, get, in_full, list};
pub use self::write::{
    AddUpdate, CreateReport, ResolveReport, UpdateReport, add_update, create, delete, update,
};
