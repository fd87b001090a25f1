//! Maintenance windows.

mod fields;
mod read;
mod section;
mod write;

pub use self::fields::{Purpose, WindowFields};
pub use self::read::{GetWindow, ListWindows, WindowView};
pub(crate) use self::section::Windows;
pub use self::write::{CreateWindow, DeleteWindow, EndMaintenance, StartMaintenance, UpdateWindow};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListWindows>(),
        Entry::query::<GetWindow>(),
        Entry::command::<CreateWindow>(),
        Entry::command::<UpdateWindow>(),
        Entry::command::<DeleteWindow>(),
        Entry::command::<StartMaintenance>(),
        Entry::command::<EndMaintenance>(),
    ]
}
