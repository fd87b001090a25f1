//! The operations on maintenance.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
