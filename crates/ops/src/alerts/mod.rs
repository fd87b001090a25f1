//! The operations on alerts.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
