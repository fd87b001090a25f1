//! Every check, and totals over them.
//!
//! A check is first appended to the journal. After its hour has ended, one transaction moves it to
//! its monitor's pack for that hour and adds it to the hour's and the day's totals. So it is in
//! exactly one of the journal and the totals, and a snapshot that reads both counts it once.
//! Totals are kept for each location.

mod checks;
pub mod codec;
mod imported;
mod keys;
mod packing;
mod pruning;
mod totals;

pub use self::totals::Day;
