//! Incidents and their timelines. A person who writes into the responder's incident takes it over.

mod aftermath;
mod dated;
mod read;
mod view;
mod write;

pub use self::aftermath::{OutlinePostmortem, RetractIncident, TakeOverIncident};
pub use self::dated::Dated;
pub use self::read::{GetIncident, IncidentOnPage, ListIncidents, ListPageIncidents, ListUpdates};
pub use self::view::{AffectedComponent, IncidentView, UpdateView};
pub use self::write::{
    AddUpdate, AffectedChoice, CreateIncident, DeleteIncident, DeleteUpdate, EditIncident,
    NewUpdate, UpdateIncident, severity_of,
};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListIncidents>(),
        Entry::query::<ListPageIncidents>(),
        Entry::query::<GetIncident>(),
        Entry::command::<CreateIncident>(),
        Entry::command::<UpdateIncident>(),
        Entry::command::<EditIncident>(),
        Entry::command::<DeleteIncident>(),
        Entry::query::<ListUpdates>(),
        Entry::command::<AddUpdate>(),
        Entry::command::<DeleteUpdate>(),
        Entry::command::<TakeOverIncident>(),
        Entry::command::<RetractIncident>(),
        Entry::query::<OutlinePostmortem>(),
    ]
}
