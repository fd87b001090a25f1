//! All monitors at a glance, now and by the month.

mod overview;
mod problems;
mod report;

pub use self::overview::{GetOverview, Overview, Row, Slot};
pub use self::problems::{Problem, Sufferer};
pub use self::report::{GetReport, GetReportCsv, Report};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![Entry::query::<GetOverview>(), Entry::query::<GetReport>(), Entry::query::<GetReportCsv>()]
}
