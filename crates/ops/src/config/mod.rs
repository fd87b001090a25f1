//! The operations on config.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
