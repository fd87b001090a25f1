//! The operations on health.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
