//! The operations on subscribers.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
