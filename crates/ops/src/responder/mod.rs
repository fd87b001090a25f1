//! The responder on Belfry's own pages: its drafts, its runs, and handing an incident over to it.

mod drafts;
mod hand_over;
pub mod platform;
mod runs;

pub use self::drafts::{ApproveDraft, DiscardDraft, DraftView, GetDraft, ListDrafts};
pub use self::hand_over::HandOverIncident;
pub use self::runs::{GetRun, ListRuns, RunView};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListDrafts>(),
        Entry::query::<GetDraft>(),
        Entry::command::<ApproveDraft>(),
        Entry::command::<DiscardDraft>(),
        Entry::command::<HandOverIncident>(),
        Entry::query::<ListRuns>(),
        Entry::query::<GetRun>(),
    ]
}
