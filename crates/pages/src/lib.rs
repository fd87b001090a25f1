//! Status pages: one public [`Snapshot`] in, every format out.
//!
//! This crate sees nothing but the snapshot, so no format can show a target, a raw error or a
//! monitor that the page does not list. Users' text stays text in every one of them.

mod badge;
mod calendar;
mod document;
mod feed;
mod html;
mod json;
mod letter;
mod markdown;
pub mod prose;
pub mod snapshot;
mod statuspage;
mod verdict;
mod words;

pub use badge::Badge;
pub use document::{Document, Month, Placement, Rendered};
pub use html::{CONTENT_SECURITY_POLICY, Dialog};
pub use letter::{Announcement, Message};
pub use snapshot::Snapshot;
pub use statuspage::Endpoint;
pub use verdict::Verdict;
