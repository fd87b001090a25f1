//! The operations on responder.

use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![]
}
